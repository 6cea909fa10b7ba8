"""Pure functions on arrays: consensus, gcm and average precision."""
