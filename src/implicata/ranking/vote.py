"""Quality, and the Top-N vote of the best candidates."""

from typing import NamedTuple

import numpy as np

from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.scores import Scored
from implicata.retrieval.examples import Floats, Ints

_POSITION_BITS, _QUALITY_BITS = 22, 34


class Voters(NamedTuple):
    """Best first."""

    candidates: Ints
    weights: Floats
    """They add up to 1."""
    votes: Floats
    """The weight behind each ballot."""


def row_quality(scored: Scored, mixes: Floats) -> Floats:
    """α·similarity + β·relevance + γ·confidence of each row, for one (α, β, γ) or many."""
    return np.asarray(np.einsum("...i,ij->...j", mixes, scored.scores))


def ranked(scored: Scored, mixes: Floats, top_n: int) -> Ints:
    """The best `top_n` candidates, each by its best row. Ties go to the earlier candidate."""
    quality = row_quality(scored, mixes)
    if quality.shape[-1] > len(scored.first_rows):
        quality = np.maximum.reduceat(quality, scored.first_rows, axis=-1)
    # Sorting whole numbers that hold the ballot, the quality and the position is both stable and fast.
    keys = np.rint((2 - quality) * 2.0 ** (_QUALITY_BITS - 2)).astype(np.int64) << _POSITION_BITS
    keys |= np.arange(quality.shape[-1])
    if scored.most_per_ballot:
        grouped = np.sort(scored.ballots)
        allowed = np.arange(len(grouped)) - grouped.searchsorted(grouped) < scored.most_per_ballot
        below_ballot = _POSITION_BITS + _QUALITY_BITS
        keys = np.sort(keys | scored.ballots << below_ballot)[..., allowed] & 2**below_ballot - 1
    return np.asarray(np.sort(keys)[..., :top_n] & 2**_POSITION_BITS - 1)


def rank_weights(count: int) -> Floats:
    return 1 / np.log(np.arange(count) + 2)


def vote(scored: Scored, mix: Floats, top_n: int) -> Voters:
    candidates = ranked(scored, mix, top_n)
    ballots = scored.ballots[candidates]
    weights = rank_weights(len(candidates))
    if scored.fit is not None:
        weights *= scored.fit[ballots] / np.bincount(ballots)[ballots]
    weights /= weights.sum()
    return Voters(candidates, weights, np.asarray(np.bincount(ballots, weights, len(BALLOT_SENSES)), float))
