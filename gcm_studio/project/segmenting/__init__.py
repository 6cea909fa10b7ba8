"""From clicks on an image to the mask of one object, with SAM."""
