"""Image files: their pixels, sizes and names."""
