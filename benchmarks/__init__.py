"""Measures speed and accuracy: `python -m benchmarks --help`."""
