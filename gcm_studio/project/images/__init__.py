"""Items' images: their paths, their scales, and relinking those that moved."""
