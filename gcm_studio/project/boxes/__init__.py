"""Drawing boxes: their classes, their edits and their ground truth."""
