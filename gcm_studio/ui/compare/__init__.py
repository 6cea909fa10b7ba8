"""The Compare tab, which scores runs against the ground truth."""
