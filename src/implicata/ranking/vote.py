"""Quality, and the Top-N vote of the best candidates."""

from typing import NamedTuple

import numpy as np

from implicata.inference.scores import Scored
from implicata.retrieval.connectives import STATED
from implicata.retrieval.examples import Floats, Ints


class Voters(NamedTuple):
    """Best first."""

    candidates: Ints
    weights: Floats
    """They add up to 1."""
    votes: Floats
    """The weight behind each sense of `STATED`."""


def row_quality(scored: Scored, mixes: Floats) -> Floats:
    """α·similarity + β·relevance + γ·confidence of each row, for one (α, β, γ) or many."""
    return np.asarray(sum(mixes[..., part, None] * scored.scores[part] for part in range(3)))


def ranked(scored: Scored, mixes: Floats, top_n: int) -> Ints:
    """The best `top_n` candidates, each by its best row. Ties go to the earlier candidate."""
    quality = row_quality(scored, mixes)
    if quality.shape[-1] > len(scored.first_rows):
        quality = np.maximum.reduceat(quality, scored.first_rows, axis=-1)
    # One sort of whole numbers that hold the quality above the position is both stable and fast.
    keys = np.rint(quality * -(2.0**38)).astype(np.int64) << 24 | np.arange(quality.shape[-1])
    keys.sort(axis=-1)
    return keys[..., :top_n] & 2**24 - 1


def raw_weights(scored: Scored, candidates: Ints) -> Floats:
    """1 / log(rank + 1), times the candidate's voice."""
    return scored.voice[candidates] / np.log(np.arange(candidates.shape[-1]) + 2)


def vote(scored: Scored, mix: Floats, top_n: int) -> Voters:
    candidates = ranked(scored, mix, top_n)
    weights = raw_weights(scored, candidates)
    weights /= weights.sum()
    return Voters(candidates, weights, np.bincount(scored.stated[candidates], weights, len(STATED)))
