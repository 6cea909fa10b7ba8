"""From a few marked specimens to proposals on the rest. Any thread may call it."""
