"""The consensus of several annotators' landmarks, and their observer error."""
