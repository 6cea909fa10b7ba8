"""Importing landmarks, curves and correspondences."""
