"""The list of box classes as a whole: merging, loading, and instructions with examples."""
