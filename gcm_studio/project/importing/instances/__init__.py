"""Importing files with several specimens on an image, or with keypoints in boxes."""
