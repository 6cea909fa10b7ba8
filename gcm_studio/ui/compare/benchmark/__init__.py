"""The Benchmark dialog, which ranks correspondence methods."""
