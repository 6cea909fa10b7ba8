"""Setting the side of the body that each specimen is from."""
