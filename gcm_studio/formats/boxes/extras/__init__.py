"""The extras of boxes and images in another format than their own, or left out of it."""
