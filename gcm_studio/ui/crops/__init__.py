"""Grids of crops from many images, and the sheet of one landmark across all specimens."""
