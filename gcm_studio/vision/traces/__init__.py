"""From pixels and landmarks to the curves between them."""
