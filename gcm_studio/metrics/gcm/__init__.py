"""gcm, and the older measures of a correspondence's quality."""
