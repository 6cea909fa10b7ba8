"""Packs: work that is sent out as one file for each annotator, and comes back as one."""
