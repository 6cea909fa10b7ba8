"""A project folder on disk. The only package that knows HDF5."""
