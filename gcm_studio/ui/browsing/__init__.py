"""Browsing a data set of boxes: the order of the list, the counts, and the crops of a class."""
