"""Items' images: loading, thumbnails, contrast, scale and relinking."""
