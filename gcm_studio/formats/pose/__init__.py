"""The formats of pose estimation programs."""
