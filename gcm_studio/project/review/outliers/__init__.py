"""Finds the outliers and disagreements that a reviewer should look at."""
