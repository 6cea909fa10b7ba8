"""A detector's live mAP, and the detections behind it."""
