"""From pixels to curves, landmarks and boxes: pure functions on arrays."""
