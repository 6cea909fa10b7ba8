"""A detector that is learnt from the boxes on a few images."""
