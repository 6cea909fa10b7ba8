"""The choice, in Mark, between correcting imported marks and marking afresh."""
