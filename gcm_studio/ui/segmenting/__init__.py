"""Click to outline and click to box: one tool, which the Outline and Mark tabs share."""
