"""Importing image files, and finding those that other files name."""
