"""Reviewing annotators' marks: corrections, conflicts and outliers."""
