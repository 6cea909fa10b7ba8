"""The main window, and the page that composes a project's views."""
