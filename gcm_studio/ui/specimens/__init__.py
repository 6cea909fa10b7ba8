"""Making a specimen of each box."""
