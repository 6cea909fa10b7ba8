"""Outlines from a few seeds, and their review."""
