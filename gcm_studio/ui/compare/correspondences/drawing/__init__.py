"""How corresponding shapes and their errors are drawn."""
