"""Boxes from a few finished images, and their review."""
