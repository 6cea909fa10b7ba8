"""Inter-observer and intra-observer error, for landmarks and for boxes."""
