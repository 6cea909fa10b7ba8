"""A study as numpy arrays with their names, out and in, for the Python API."""
