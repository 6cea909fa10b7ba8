"""Puts storage through kills, bad disks, damage and crowds. See docs/storage.md."""
