"""Making curves from pictures, and changing them."""
