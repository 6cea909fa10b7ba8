"""Boxes on all images, learnt from a few finished ones."""
