"""A detector's errors by kind, its confusion matrix and thresholds, and the cases behind them."""
