"""COCO JSON: data sets and lists of results."""
