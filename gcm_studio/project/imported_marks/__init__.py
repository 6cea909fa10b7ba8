"""Correcting imported marks in Mark: whose are shown, and their originals."""
