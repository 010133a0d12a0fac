"""Exact search for the examples whose relation vectors are nearest to a pair's."""

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.examples import Ints


class Neighbours:
    def __init__(self, vectors: NDArray[np.uint8]) -> None:
        # Sums of products of these bytes stay below 2**24, so single precision is exact.
        self._columns = np.ascontiguousarray(vectors.T, dtype=np.float32)

    def nearest(self, vectors: NDArray[np.uint8], count: int) -> list[Ints]:
        """For each vector, the rows with the `count` largest products. Ties go to the earlier row."""
        found = []
        for vector in vectors.astype(np.float32):
            products = vector @ self._columns
            least = np.partition(products, -count)[-count] if len(products) > count else 0
            rows = np.flatnonzero(products >= least)
            found.append(rows[(-products[rows]).argsort(kind="stable")[:count]])
        return found
