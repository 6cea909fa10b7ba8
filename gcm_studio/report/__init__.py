"""The report: one HTML file, its figures and its tables, with no display needed."""
