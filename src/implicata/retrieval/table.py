"""Examples with their phrase postings. All of a pair's queries are answered by one sparse join."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.examples import Examples, Ints, phrase_keys, spread, word_hashes
from implicata.retrieval.queries import Queries
from implicata.retrieval.source import HITS_PER_QUERY, Hits


@dataclass(frozen=True, slots=True)
class Postings:
    """For each phrase and side, the examples that hold it, in rising order."""

    keys: NDArray[np.uint64]
    """Sorted phrase keys whose lowest bit is the side: 0 for Arg1, 1 for Arg2."""
    rows: NDArray[np.uint32]

    @classmethod
    def of(cls, examples: Examples, size: int) -> Self:
        keys, arguments = examples.phrases(size)
        keys = keys & ~np.uint64(1) | (arguments & 1).astype(np.uint64)
        order = keys.argsort(kind="stable")
        keys, rows = keys[order], (arguments[order] >> 1).astype(np.uint32)
        first = np.ones(len(keys), bool)
        first[1:] = (keys[1:] != keys[:-1]) | (rows[1:] != rows[:-1])
        return cls(keys[first], rows[first])

    def holding(self, phrases: Sequence[str], size: int, side: int) -> tuple[Ints, Ints]:
        """Every (example, phrase) where the example holds the phrase on this side."""
        hashes = word_hashes(" ".join(phrases).split()).reshape(-1, size)
        keys = phrase_keys(hashes, size)[:, 0] & ~np.uint64(1) | np.uint64(side)
        starts = self.keys.searchsorted(keys)
        lengths = self.keys.searchsorted(keys, side="right") - starts
        return self.rows[spread(starts, lengths)].astype(np.intp), np.repeat(np.arange(len(keys)), lengths)


@dataclass(frozen=True)
class Table:
    examples: Examples
    postings: dict[int, Postings] = field(default_factory=dict)
    """By phrase size. Missing ones are built on first use."""

    def matches(self, queries: Queries, asked: NDArray[np.bool_] | None = None) -> tuple[Ints, Ints, Ints]:
        """The row, left phrase and right phrase of each query's first hits."""
        if queries.size not in self.postings:
            self.postings[queries.size] = Postings.of(self.examples, queries.size)
        postings = self.postings[queries.size]
        left_rows, left = postings.holding(queries.left, queries.size, 0)
        right_rows, right = postings.holding(queries.right, queries.size, 1)

        has_left = np.zeros(len(self.examples), bool)
        has_left[left_rows] = True
        joined = np.flatnonzero(has_left[right_rows])
        joined = joined[right_rows[joined].argsort(kind="stable")]
        right_rows, right = right_rows[joined], right[joined]
        starts = right_rows.searchsorted(left_rows)
        lengths = right_rows.searchsorted(left_rows, side="right") - starts
        rows, left, right = (
            np.repeat(left_rows, lengths),
            np.repeat(left, lengths),
            right[spread(starts, lengths)],
        )

        query = left * len(queries.right) + right
        order = query.argsort(kind="stable")
        in_order = query[order]
        kept = order[np.arange(len(order)) - in_order.searchsorted(in_order) < HITS_PER_QUERY]
        if asked is not None:
            kept = kept[asked.ravel()[query[kept]]]
        return rows[kept], left[kept], right[kept]

    def hits(
        self, queries: Queries, asked: NDArray[np.bool_] | None = None, also: Ints | None = None
    ) -> Hits:
        """What the `asked` queries find (all, by default). The rows in `also` join them, matched or not."""
        rows, left, right = self.matches(queries, asked)
        found = np.unique(rows if also is None else np.concatenate([rows, also]))
        if asked is None:
            asked = np.ones((len(queries.left), len(queries.right)), bool)
        return Hits(self.examples.take(found), found.searchsorted(rows), left, right, asked)
