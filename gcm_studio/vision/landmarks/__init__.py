"""Finds landmarks on photographs, from a few marked ones: the seeds."""
