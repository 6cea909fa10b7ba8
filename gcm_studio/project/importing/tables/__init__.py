"""Importing tables: the use made of each column, and their first rows for a preview."""
