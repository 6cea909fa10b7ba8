"""Items in the window: the subset, the table of fields, and renaming and removing."""
