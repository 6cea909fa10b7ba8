"""Edits and runs as HDF5 tables, and the validation of each file that is read."""
