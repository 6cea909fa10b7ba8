"""From pixels to curves. The pixel in column i covers x from i to i + 1, as on the canvas."""
