"""Dialogs. They ask; the project does."""
