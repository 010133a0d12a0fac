"""The three scores of a pair's candidates, as arrays."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.connectives import CONNECTIVES, STATED
from implicata.retrieval.examples import Examples, Floats, Ints
from implicata.retrieval.source import Hits
from implicata.senses import LEVEL1, cut

Similarity = Literal["jaccard", "boolean", "tfidf"]

COMMONEST = np.array([STATED.index(connective.senses[0]) for connective in CONNECTIVES.values()])
"""Each connective's commonest sense, as a position in `STATED`."""
TOP_LEVEL = np.array([LEVEL1.index(cut(sense, 1)) for sense in STATED])


@dataclass(frozen=True, slots=True)
class Scored:
    """All that the vote needs. Tuning re-votes on these without searching or encoding again.

    A candidate found by several queries may have a row for each; it votes once, with its best quality.
    """

    examples: Examples
    stated: Ints
    """Each candidate's sense, as a position in `STATED`."""
    voice: Floats
    """What each candidate's vote is multiplied by, to undo the mix of senses in its source."""
    scores: Floats
    """Similarity, relevance and confidence, scaled within the pair: 3 × rows."""
    first_rows: Ints
    """Where each candidate's rows start."""


def relevance(hits: Hits) -> Floats:
    """For each match, T(b1)/S(b1) × T(b2)/S(b2): how often queries with the same phrases found anything."""
    found = np.zeros(hits.asked.shape, bool)
    found[hits.left, hits.right] = True
    left, right = (found.sum(axis) / np.maximum(1, hits.asked.sum(axis)) for axis in (1, 0))
    return np.asarray(left[hits.left] * right[hits.right])


def without(hits: Hits, dropped: NDArray[np.bool_]) -> Hits:
    """The hits as if the dropped examples had never been found."""
    kept = np.flatnonzero(~dropped)
    matches = ~dropped[hits.example]
    return replace(
        hits,
        examples=hits.examples.take(kept),
        example=kept.searchsorted(hits.example[matches]),
        left=hits.left[matches],
        right=hits.right[matches],
    )
