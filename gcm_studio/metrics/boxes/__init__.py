"""The consensus and the agreement of several annotators' boxes."""
