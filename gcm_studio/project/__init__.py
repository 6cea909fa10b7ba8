"""The open project: edits, undo, import, export and live scores."""
