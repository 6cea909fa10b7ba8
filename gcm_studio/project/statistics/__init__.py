"""Observer error: how well the annotators agree, on landmarks and on boxes."""
