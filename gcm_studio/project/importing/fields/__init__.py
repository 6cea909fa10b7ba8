"""Importing the fields of items, and the splits of data sets."""
