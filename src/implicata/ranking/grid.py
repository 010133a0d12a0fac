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
    fit: Floats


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
        mixes.append((settings.alpha, settings.beta, settings.gamma))
        return cls(list(dict.fromkeys(mixes)), sorted({*SIZES[settings.method], settings.top_n}))

    def ranking(self, scored: Scored) -> Ranking:
        ballots = np.full((len(self.mixes), self.sizes[-1]), _NOBODY, np.uint8)
        best = scored.ballots[ranked(scored, np.array(self.mixes), self.sizes[-1])]
        ballots[:, : best.shape[1]] = best
        return Ranking(ballots, np.ones(_NOBODY) if scored.fit is None else scored.fit)

    def votes(self, rankings: Sequence[Ranking], mix: tuple[float, float, float]) -> Floats:
        """Sizes × pairs × ballots."""
        at = self.mixes.index(mix)
        ballots = np.array([ranking.ballots[at] for ranking in rankings])
        shape = (len(self.sizes), len(rankings), _NOBODY + 1)
        joins_at = np.searchsorted(self.sizes, np.arange(self.sizes[-1]), side="right")
        cells = (joins_at * shape[1] + np.arange(shape[1])[:, None]) * shape[2] + ballots
        weights = np.tile(rank_weights(self.sizes[-1]), shape[1])
        votes = np.asarray(np.bincount(cells.ravel(), weights, np.prod(shape)), float).reshape(shape)
        votes[..., :-1] *= [ranking.fit for ranking in rankings]
        votes[..., -1] = 0
        for size in range(1, shape[0]):
            votes[size] += votes[size - 1]
        return np.asarray(votes[..., :-1] / (votes @ np.ones(shape[2]))[..., None])
