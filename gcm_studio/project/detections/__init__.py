"""A detector's run against the ground truth: its matches and its mAP."""
