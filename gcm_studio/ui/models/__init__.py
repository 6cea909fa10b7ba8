"""The optional pretrained models: their settings, and the question before a download."""
