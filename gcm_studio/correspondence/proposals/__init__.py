"""Proposes landmarks on unmarked curves from a few marked ones, the seeds."""
