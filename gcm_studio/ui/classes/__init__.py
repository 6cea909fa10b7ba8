"""Merging and loading box classes, and their instructions and examples."""
