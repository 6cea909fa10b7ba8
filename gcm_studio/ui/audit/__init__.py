"""The pages of Evaluate that audit a detector, and the cases behind their counts."""
