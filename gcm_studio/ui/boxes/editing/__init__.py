"""Aids to editing boxes: their list, copying, finding a class, and attributes."""
