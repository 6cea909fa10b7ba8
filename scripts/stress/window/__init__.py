"""A seeded random user in the real window, while a second process edits the project."""
