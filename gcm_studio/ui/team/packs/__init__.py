"""Making packs, opening them, and merging what comes back."""
