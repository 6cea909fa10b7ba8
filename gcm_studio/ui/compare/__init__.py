"""The pages and pictures of the Compare view."""
