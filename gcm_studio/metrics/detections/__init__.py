"""Average precision, and a detector's errors by kind."""
