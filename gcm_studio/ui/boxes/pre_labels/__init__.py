"""Pre-labels: choosing a run of detections to start from, and running a detector."""
