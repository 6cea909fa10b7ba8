"""The shape space: its page in Analyse, and its small plot in Mark."""
