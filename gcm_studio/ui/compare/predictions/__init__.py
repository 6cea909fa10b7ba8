"""Comparing predicted landmarks with the ground truth, and with the annotators."""
