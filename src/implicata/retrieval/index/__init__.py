"""The local index. `build.py`, which writes one, is not imported here, so that classifying starts fast."""

from implicata.retrieval.index.builtin import builtin_index
from implicata.retrieval.index.local import LocalIndex

__all__ = ["LocalIndex", "builtin_index"]
