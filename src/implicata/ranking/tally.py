"""Turns votes into the probability of each sense, level by level."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from implicata.inference.ballots import BALLOT_SENSES
from implicata.ranking.leads import Leads
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats, Ints
from implicata.senses import WHOLE_SENSES
from implicata.settings import Settings
from implicata.text.form import ANY_FORM, FORMS

SMOOTHING = 1e-12
"""ε, added to each sense's vote: a trace, which only keeps its logarithm finite."""

UNDER = np.array([[f"{own}.".startswith(f"{sense}.") for sense in WHOLE_SENSES] for own in BALLOT_SENSES], float)
"""Which whole senses each ballot is a vote for."""
PARENTS = [sense.rpartition(".")[0] for sense in WHOLE_SENSES]
_FIRST_CHILD = np.array([at for at, parent in enumerate(PARENTS) if PARENTS.index(parent) == at])
_FAMILY = _FIRST_CHILD.searchsorted(np.arange(len(PARENTS)), side="right") - 1
_LEAST_PRIOR = 1e-4


def family_sum(values: Floats) -> Floats:
    """For each whole sense, the sum over the senses with the same parent."""
    return np.asarray(np.add.reduceat(values, _FIRST_CHILD, axis=-1)[..., _FAMILY])


def given_parent(logits: Floats) -> Floats:
    """A softmax within each family of senses."""
    raised = np.exp(logits - np.maximum.reduceat(logits, _FIRST_CHILD, axis=-1)[..., _FAMILY])
    return raised / family_sum(raised)


@dataclass(frozen=True)
class Tally:
    """log p(sense | its parent) = log prior(sense | form) + own × log(vote + ε) + Σ power × lead(cue) + const."""

    log_priors: Floats
    """Forms × whole senses."""
    own: float
    powers: Floats
    """Cues × whole senses."""
    leads: Leads

    @classmethod
    def of(cls, settings: Settings) -> Self:
        rows = [settings.exponents.get(sense, {}) for sense in WHOLE_SENSES]
        return cls(
            np.log([_priors(settings.priors, form) for form in FORMS]),
            settings.vote_exponent,
            np.array([[row.get(cue, 0) for row in rows] for cue in CUES], float),
            Leads.of(settings),
        )

    def stored_in(self, settings: Settings) -> Settings:
        """The settings with this tally's priors and exponents, rounded to be read."""
        priors = {
            form: {sense: float(f"{share:.3g}") for sense, share in zip(WHOLE_SENSES, row, strict=True) if share < 1}
            for form, row in zip(FORMS, given_parent(self.log_priors).tolist(), strict=True)
        }
        if all(row == priors[FORMS[0]] for row in priors.values()):
            priors = {ANY_FORM: priors[FORMS[0]]}
        exponents = {
            sense: {cue: at for cue, at in zip(CUES, row, strict=True) if at}
            for sense, row in zip(WHOLE_SENSES, self.powers.T.round(2).tolist(), strict=True)
        }
        return replace(settings, priors=priors, exponents={sense: row for sense, row in exponents.items() if row})

    def sense_votes(self, votes: Floats, senses: slice = slice(None)) -> Floats:
        return np.asarray(votes @ UNDER[:, senses] + SMOOTHING)

    def logits(self, votes: Floats, forms: Ints | int, senses: slice = slice(None)) -> Floats:
        logits = self.log_priors[forms][..., senses] + self.own * np.log(self.sense_votes(votes, senses))
        return np.asarray(logits + self.leads(votes) @ self.powers[:, senses] if self.powers.any() else logits)

    def probabilities(self, votes: Floats, forms: Ints | int) -> Floats:
        """For each of `WHOLE_SENSES`, given its parent."""
        return given_parent(self.logits(votes, forms))


def _priors(table: dict[str, dict[str, float]], form: str) -> list[float]:
    """A family takes its priors from the form's own row if that names any of it, else from the shared row."""
    row_of = {sense.rpartition(".")[0]: row for row in (table.get(ANY_FORM, {}), table.get(form, {})) for sense in row}
    return [
        max(row_of[parent].get(sense, 0), _LEAST_PRIOR) if parent in row_of else 1
        for sense, parent in zip(WHOLE_SENSES, PARENTS, strict=True)
    ]
