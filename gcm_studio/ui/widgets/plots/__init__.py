"""Plots and tables of figures, in the window's colours."""
