"""Importing predicted landmarks as a run."""
