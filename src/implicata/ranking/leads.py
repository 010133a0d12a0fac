"""How far each cue's vote is above its usual one, against the other cues."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats
from implicata.settings import Settings

_OFFSET_PENALTY = 1e-9
"""The offset that all cues share is free. This trace only keeps a pair without any cue solvable."""


@dataclass(frozen=True)
class Leads:
    """A cue without voters is estimated from those that have some, so that a gap in the evidence is not a signal."""

    log_usual: Floats
    factors: Floats
    """Cues × patterns in which they rise and fall together. The first is the shared offset."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(
            np.log([settings.usual_votes.get(cue, 1) for cue in CUES]),
            np.array([[1, *(factor.get(cue, 0) for factor in settings.factors)] for cue in CUES], float),
        )

    def __call__(self, votes: Floats) -> Floats:
        voted = votes[..., : len(CUES)] > 0
        seen = (np.log(np.where(voted, votes[..., : len(CUES)], 1)) - self.log_usual) * voted
        leads = np.where(voted, seen, self._estimate(seen, voted))
        return np.asarray(leads - leads.mean(-1, keepdims=True))

    def slopes(self, votes: Floats, lead_slopes: Floats) -> Floats:
        """Carries the slopes of a loss back from the leads to the logarithms of the cues' votes."""
        voted = votes[..., : len(CUES)] > 0
        centred = lead_slopes - lead_slopes.mean(-1, keepdims=True)
        return np.asarray((centred + self._estimate(centred * ~voted, voted)) * voted)

    def _estimate(self, values: Floats, voted: NDArray[np.bool_]) -> Floats:
        """A ridge regression on the factors, over the cues with voters. Pairs that lack no cue need none."""
        estimate, gaps, size = np.zeros(values.shape), ~voted.all(-1), self.factors.shape[1]
        if not gaps.any():
            return estimate
        products = np.einsum("ci,cj->cij", self.factors, self.factors).reshape(len(CUES), -1)
        moments = (voted[gaps] @ products).reshape(-1, size, size) + np.diag([_OFFSET_PENALTY] + [1] * (size - 1))
        estimate[gaps] = np.linalg.solve(moments, (values[gaps] @ self.factors)[..., None])[..., 0] @ self.factors.T
        return estimate
