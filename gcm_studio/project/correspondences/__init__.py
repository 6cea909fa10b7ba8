"""Running correspondence methods on a study, and preparing their runs for display."""
