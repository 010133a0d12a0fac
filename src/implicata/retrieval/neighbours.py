"""Exact search for the examples whose relation vectors are nearest to a pair's, cue by cue."""

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.examples import Ints

_BLOCK = 4096
"""Examples compared at once, so that the products stay in the CPU's cache."""


class Neighbours:
    def __init__(self, vectors: NDArray[np.uint8], groups: Ints) -> None:
        members = (np.flatnonzero(groups == group) for group in np.unique(groups))
        self._groups = [(rows, vectors[rows]) for rows in members]

    def nearest(self, vectors: NDArray[np.uint8], count: int) -> Ints:
        """For each vector, the rows with the `count` largest products in each group. Ties go to the earlier row."""
        # Sums of products of these bytes stay below 2**24, so single precision is exact.
        asking = vectors.astype(np.float32)
        found = [np.empty((len(asking), 0), np.intp)]
        for rows, members in self._groups:
            places, products = np.empty((len(asking), 0), np.intp), np.empty((len(asking), 0), np.float32)
            for start in range(0, len(rows), _BLOCK):
                block = asking @ members[start : start + _BLOCK].T.astype(np.float32)
                more_places, more_products = _largest(block, count)
                places, products = (np.hstack([places, start + more_places]), np.hstack([products, more_products]))
            found.append(rows[np.take_along_axis(places, _largest(products, count)[0], 1) if start else places])
        return np.hstack(found)


def _largest(products: NDArray[np.float32], count: int) -> tuple[Ints, NDArray[np.float32]]:
    """Places and values, by taking out the largest again and again: for a few, this beats a partial sort."""
    each = np.arange(len(products))
    places = np.empty((len(products), min(count, products.shape[1])), np.intp)
    values = np.empty(places.shape, np.float32)
    for turn in range(places.shape[1]):
        best = places[:, turn] = products.argmax(1)
        values[:, turn] = products[each, best]
        products[each, best] = -1
    return places, values
