"""Votes for every α, β, γ and N at once, from one ranking of each pair's candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.scores import Scored
from implicata.ranking.vote import rank_weights, ranked
from implicata.retrieval.examples import Floats
from implicata.settings import Settings

STEPS = 10
SIZES = {"lexical": range(1, 31), "neural": (10, 20, 30, 45, 60, 80, 100, 120)}
_NOBODY = len(BALLOT_SENSES)


class Ranking(NamedTuple):
    """What is kept of a pair."""

    ballots: NDArray[np.uint8]
    """Mixes × ranks."""
    fit: Floats | None


@dataclass(frozen=True)
class Grid:
    mixes: list[tuple[float, float, float]]
    sizes: list[int]

    @classmethod
    def around(cls, settings: Settings) -> Self:
        """The usual grid, and the point that these settings are at."""
        mixes = [
            (alpha / STEPS, beta / STEPS, (STEPS - alpha - beta) / STEPS)
            for alpha in range(STEPS, -1, -1)
            for beta in range(STEPS - alpha + 1)
        ]
        mixes.append(settings.mix)
        return cls(list(dict.fromkeys(mixes)), sorted({*SIZES[settings.method], settings.top_n}))

    def ranking(self, scored: Scored) -> Ranking:
        ballots = np.full((len(self.mixes), self.sizes[-1]), _NOBODY, np.uint8)
        best = scored.ballots[ranked(scored, np.array(self.mixes), self.sizes[-1])]
        ballots[:, : best.shape[1]] = best
        return Ranking(ballots, scored.fit)

    def votes(self, rankings: Sequence[Ranking], mix: tuple[float, float, float]) -> Floats:
        """Sizes × pairs × ballots."""
        at = self.mixes.index(mix)
        ballots = np.array([ranking.ballots[at] for ranking in rankings])
        shape = (len(self.sizes), len(rankings), _NOBODY + 1)
        joins_at = np.searchsorted(self.sizes, np.arange(self.sizes[-1]), side="right")
        cells = (joins_at * shape[1] + np.arange(shape[1])[:, None]) * shape[2] + ballots

        def summed(weights: Floats | None) -> Floats:
            sums = np.asarray(np.bincount(cells.ravel(), weights, np.prod(shape)), float).reshape(shape)
            for size in range(1, shape[0]):
                sums[size] += sums[size - 1]
            return sums[..., :-1]

        votes = summed(np.tile(rank_weights(self.sizes[-1]), shape[1]))
        if rankings[0].fit is not None:
            votes *= np.array([ranking.fit for ranking in rankings]) / np.maximum(summed(None), 1)
        return np.asarray(votes / (votes @ np.ones(_NOBODY))[..., None])
