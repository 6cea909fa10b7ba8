"""The gcm scores of a study's correspondences, and the human baseline."""
