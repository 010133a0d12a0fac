"""Fits a tally, or a change to the head, to labelled votes: greatest likelihood, held near where it started."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize

from implicata.inference.head import Head
from implicata.ranking.tally import UNDER, Tally, family_sum, given_parent
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats, Ints
from implicata.senses import AS_PDTB2, LEVEL1, WHOLE_SENSES
from implicata.settings import Settings
from implicata.text.form import FORMS

Loss = Callable[[Floats], tuple[float, Floats]]
"""Gives the loss and its slopes."""
TOP = slice(len(LEVEL1))
_PRIOR_SPREAD, _EXPONENT_SPREAD = 0.2, 0.02
_HEAD_SPREADS = (0.005, 0.015, 0.03, 0.06)
"""Standard deviations to try for each weight of a change to the head, for standardised states."""
_NEIGHBOURING_PAIRS = 10
"""Neighbours in a file often share a sentence, so they are held out together."""
_FROM_PDTB2 = {
    **{old: new for new, old in AS_PDTB2.items() if old not in WHOLE_SENSES},
    "Expansion.Restatement": "Expansion.Level-of-detail",
    "Expansion.List": "Expansion.Conjunction",
}


def path_of(sense: str) -> list[str]:
    """The sense and its ancestors, as far as the vote knows them."""
    levels = sense.split(".")
    names = (".".join(levels[:depth]) for depth in range(1, len(levels) + 1))
    return [known for name in names if (known := _FROM_PDTB2.get(name, name)) in WHOLE_SENSES]


@dataclass(frozen=True)
class Labelled:
    votes: Floats
    forms: Ints
    targets: Floats
    """Pairs × whole senses: the weight of each gold sense and its ancestors."""

    @classmethod
    def of(cls, votes: Floats, forms: Ints, senses: Sequence[Sequence[str]]) -> Self:
        """A pair with several senses gives each an equal part."""
        targets = np.zeros((len(senses), len(WHOLE_SENSES)))
        for row, golds in enumerate(senses):
            for gold in golds:
                targets[row, [WHOLE_SENSES.index(name) for name in path_of(gold)]] += 1 / len(golds)
        return cls(votes, forms, targets)

    def take(self, rows: Ints) -> Self:
        return replace(self, votes=self.votes[rows], forms=self.forms[rows], targets=self.targets[rows])

    def evened(self, evenness: float) -> Self:
        """With rare top-level senses weighted up: not at all at 0, until all weigh the same at 1."""
        top = self.targets[:, TOP]
        weights = top @ (top.sum(0) + 1) ** -evenness
        targets = self.targets.copy()
        targets[:, TOP] *= (weights / weights.mean())[:, None]
        return replace(self, targets=targets)

    def loss(self, logits: Floats) -> tuple[float, Floats]:
        """The negative log-likelihood, and its slope for each logit."""
        chances = given_parent(logits)
        return -(self.targets * np.log(chances + 1e-300)).sum(), chances * family_sum(self.targets) - self.targets


def with_priors(settings: Settings, labelled: Labelled, evenness: float) -> Settings:
    """The neural method's priors and exponents move only as far as the labels warrant."""
    tally, labelled = Tally.of(settings), labelled.evened(evenness)
    if settings.method == "lexical":
        return counted_priors(tally, labelled).stored_in(settings)
    spreads = np.full(tally.log_priors.shape, _PRIOR_SPREAD), (tally.powers != 0) * _EXPONENT_SPREAD
    return fit_tally(tally, labelled, *spreads).stored_in(settings)


def counted_priors(tally: Tally, labelled: Labelled) -> Tally:
    """The published prior: each sense's share of the pairs, whatever their form."""
    return replace(tally, log_priors=np.tile(np.log(labelled.targets.sum(0) + 0.5), (len(FORMS), 1)))


def fit_tally(start: Tally, labelled: Labelled, prior_spreads: Floats, power_spreads: Floats) -> Tally:
    """The spreads are the standard deviations by which each number may move: 0 keeps it as it is."""
    own = start.own * np.log(start.sense_votes(labelled.votes))
    inputs = np.hstack([np.eye(len(FORMS))[labelled.forms], start.leads(labelled.votes)])

    def loss(numbers: Floats) -> tuple[float, Floats]:
        value, slopes = labelled.loss(own + inputs @ numbers)
        return value, inputs.T @ slopes

    best = _most_likely(loss, np.vstack([start.log_priors, start.powers]), np.vstack([prior_spreads, power_spreads]))
    return replace(start, log_priors=best[: len(FORMS)], powers=best[len(FORMS) :])


def fit_head(tally: Tally, labelled: Labelled, states: Floats) -> Head:
    """The change to the head's logits that makes the same voters give the gold senses.

    It is allowed to grow for as long as held-out pairs gain, so labels that agree with the head leave it nearly alone.
    """
    centre, scale = states.mean(0), states.std(0) + 0.01
    inputs = ((states - centre) / scale).astype(np.float32)
    origin = np.zeros((states.shape[1], len(UNDER)))

    def fitted(rows: Ints, spread: float) -> Floats:
        return _most_likely(_head_loss(tally, labelled.take(rows), inputs[rows]), origin, np.full(origin.shape, spread))

    rows = np.arange(len(states))
    halves = [rows[rows // _NEIGHBOURING_PAIRS % 2 == half] for half in (0, 1)]
    chosen, least = _HEAD_SPREADS[0], np.inf
    for spread in _HEAD_SPREADS:
        loss = sum(
            _head_loss(tally, labelled.take(held), inputs[held])(fitted(kept, spread))[0]
            for held, kept in (halves, halves[::-1])
        )
        if loss >= least:
            break
        chosen, least = spread, loss
    weight = fitted(rows, chosen).T / scale
    return Head(weight, -weight @ centre)


def _head_loss(tally: Tally, labelled: Labelled, inputs: Floats) -> Loss:
    def loss(weights: Floats) -> tuple[float, Floats]:
        votes = labelled.votes * np.exp(np.clip(inputs @ weights.astype(np.float32), -30, 30))
        votes /= votes.sum(1, keepdims=True)
        value, slopes = labelled.loss(tally.logits(votes, labelled.forms))
        through_own = votes * ((slopes * tally.own / tally.sense_votes(votes)) @ UNDER.T)
        back = through_own - votes * through_own.sum(1, keepdims=True)
        back[:, : len(CUES)] += tally.leads.slopes(votes, slopes @ tally.powers.T)
        return value, inputs.T @ back.astype(np.float32)

    return loss


def _most_likely(loss: Loss, origin: Floats, spread: Floats) -> Floats:
    """The minimum of the loss under a normal prior. Steps are measured in standard deviations."""
    free = spread > 0

    def numbers(steps: Floats) -> Floats:
        moved = origin.copy()
        moved[free] += steps * spread[free]
        return moved

    def penalised(steps: Floats) -> tuple[float, Floats]:
        value, slopes = loss(numbers(steps))
        return value + float(steps @ steps) / 2, slopes[free] * spread[free] + steps

    found = minimize(penalised, np.zeros(free.sum()), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return numbers(found.x)
