"""CSV and other tables of landmarks, curves and boxes."""
