"""How corresponding specimens and their errors are drawn."""
