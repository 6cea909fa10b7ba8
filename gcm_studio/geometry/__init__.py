"""Curves, boxes and Procrustes alignment, in numpy alone."""
