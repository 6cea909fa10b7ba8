"""Pretrained models, which run in a worker process so that no other process imports torch."""
