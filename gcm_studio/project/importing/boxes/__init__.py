"""Importing true boxes and detections."""
