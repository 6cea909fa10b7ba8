"""Speed and accuracy, as ratios from one run. Start each with `python -m benchmarks.NAME`."""
