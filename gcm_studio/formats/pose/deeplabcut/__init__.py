"""DeepLabCut's labels and predictions, as CSV and HDF5."""
