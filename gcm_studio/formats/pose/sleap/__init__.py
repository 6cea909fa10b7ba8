"""SLEAP's labels and predictions: `.slp` files, and analysis files as HDF5 and CSV."""
