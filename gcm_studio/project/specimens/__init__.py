"""Several specimens on one image, each in its own box."""
