"""Any number of runs side by side, with an interval for each difference."""
