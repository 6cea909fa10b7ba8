"""Reviewing every annotator's boxes beside their consensus."""
