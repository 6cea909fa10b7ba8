"""The code that imports torch and transformers. Only the worker process imports it."""
