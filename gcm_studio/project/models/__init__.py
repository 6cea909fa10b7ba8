"""The optional pretrained models: whether they are there, and their results on items."""
