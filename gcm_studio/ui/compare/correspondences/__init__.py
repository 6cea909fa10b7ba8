"""Running correspondence methods, and the pages that compare their runs."""
