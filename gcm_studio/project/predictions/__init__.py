"""Predicted landmarks against the ground truth."""
