"""Centroid size and the protocol's measurements: defining them, and their values."""
