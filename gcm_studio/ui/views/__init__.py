"""Views: each joins a tool, layers and panels for one kind of work."""
