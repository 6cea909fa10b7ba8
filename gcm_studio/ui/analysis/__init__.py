"""The Analyse tab: observer error and the report."""
