"""Immutable records, the edits that carry them, and the study that they add up to."""
