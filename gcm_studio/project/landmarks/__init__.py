"""Marking landmarks: the protocol, the marks and their ground truth."""
