"""Browsing a data set of boxes: its counts, its worst images, and corrections in bulk."""
