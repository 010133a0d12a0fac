"""Rebuilds everything in `src/implicata/data` from a folder of raw text: `python -m training --help`."""
