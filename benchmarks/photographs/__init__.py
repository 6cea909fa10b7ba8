"""Proposals on photographs: their speed and accuracy. Run `python -m benchmarks.photographs`."""
