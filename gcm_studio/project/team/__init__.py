"""The annotators, their assignments and their progress."""
