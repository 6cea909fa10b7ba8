"""A detector's errors by kind, and the label corrections that follow from them."""
