"""Exports that are ready to train on: splits, images under one root, and their layouts."""
