"""Pack files, returned files, and the project that an opened pack becomes."""
