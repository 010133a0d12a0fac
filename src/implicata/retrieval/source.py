"""The interface between the classifier and anything that holds examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.examples import Examples, Ints
from implicata.retrieval.queries import Queries

HITS_PER_QUERY = 20
"""A query keeps its first hits, in the source's fixed order, as a page of search results would."""


@dataclass(frozen=True, slots=True)
class Hits:
    """What one pair's queries found. `example`, `left` and `right` have an entry for each match."""

    examples: Examples
    """Each once, in an order that depends only on the pair and the source. Ties in quality go to the first."""
    example: Ints
    left: Ints
    right: Ints
    asked: NDArray[np.bool_]
    """Which of the left × right queries were put to the source."""


@dataclass(frozen=True, slots=True)
class FailedSearch:
    """A search that gave no complete answer. It is never the same as finding nothing."""

    reason: str


class Source(Protocol):
    def search(self, batch: Sequence[Queries]) -> Sequence[Hits | FailedSearch]:
        """One result for each pair. Raises `ImplicataError` when the whole run should stop."""

    def signature(self) -> str:
        """A short name and digest of whatever has decided the results so far."""


def merged(results: Sequence[Hits]) -> Hits:
    """One pair's hits from several sources. A passage that more than one holds is kept once."""
    if len(results) == 1:
        return results[0]
    examples = Examples.joined([hits.examples for hits in results])
    first_with: dict[tuple[int, bytes], int] = {}
    same_as = np.array(
        [
            first_with.setdefault((connective, examples.words[start:end].tobytes()), row)
            for row, (connective, start, end) in enumerate(
                zip(examples.connectives, examples.bounds[:-1:2], examples.bounds[2::2], strict=True)
            )
        ],
        np.intp,
    )
    kept = np.unique(same_as)
    firsts = np.cumsum([0, *(len(hits.examples) for hits in results)])
    matches = [(first + hits.example, hits.left, hits.right) for first, hits in zip(firsts, results, strict=False)]
    rows, left, right = np.concatenate(matches, axis=1)
    rows, left, right = np.unique([kept.searchsorted(same_as[rows]), left, right], axis=1)
    return Hits(examples.take(kept), rows, left, right, np.any([hits.asked for hits in results], axis=0))
