"""What an export does to landmarks and curves: whose, which way round, and in what unit."""
