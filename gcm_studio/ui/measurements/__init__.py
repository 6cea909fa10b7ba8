"""Measurements in the window: their page in Analyse, their dialog, and their layer in Mark."""
