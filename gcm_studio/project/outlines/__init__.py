"""Making curves from images, and changing them."""
