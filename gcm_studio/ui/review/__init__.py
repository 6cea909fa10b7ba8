"""The Review tab: outliers, disagreements and corrections."""
