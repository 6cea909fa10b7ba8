"""Packs: work that is sent out as one file a person, and comes back as one."""
