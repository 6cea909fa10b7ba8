"""The Mark tab for boxes, and what every view of boxes shares."""
