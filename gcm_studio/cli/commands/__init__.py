"""One module for each command of `gcm-studio`."""
