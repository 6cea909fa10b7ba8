"""Landmarks and semilandmarks as arrays: the same points on every specimen."""
