"""Reviewing every annotator's landmarks beside their consensus."""
