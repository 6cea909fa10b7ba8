"""From a few marked shapes to proposals on the rest. Any thread may call it; it writes nothing."""
