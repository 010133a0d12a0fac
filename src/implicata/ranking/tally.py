"""Turns votes into the probability of each sense, level by level."""

import numpy as np

from implicata.retrieval.connectives import STATED
from implicata.retrieval.examples import Floats, Ints
from implicata.senses import LEVEL1, WHOLE_SENSES
from implicata.settings import Settings
from implicata.text.form import ANY_FORM, FORMS

SMOOTHING = {"neural": 0.02, "lexical": 1e-12}
"""ε, added to each vote. The published vote has none; a trace keeps its logarithm finite."""

UNDER = np.array(
    [[f"{stated}.".startswith(f"{sense}.") for sense in WHOLE_SENSES] for stated in STATED], float
)
"""Which whole senses each stated sense is a vote for."""
PARENTS = [sense.rpartition(".")[0] for sense in WHOLE_SENSES]
FIRST_CHILD = np.array([at for at, parent in enumerate(PARENTS) if PARENTS.index(parent) == at])
FAMILY = FIRST_CHILD.searchsorted(np.arange(len(PARENTS)), side="right") - 1
TOP = slice(len(LEVEL1))
_LEAST_PRIOR = 1e-6


def log_votes(votes: Floats, method: str) -> Floats:
    """log(vote + ε) for every whole sense."""
    return np.log(np.einsum("...i,ij->...j", votes, UNDER) + SMOOTHING[method])


def given_parent(logits: Floats) -> Floats:
    """A softmax within each family of senses."""
    raised = np.exp(logits - np.maximum.reduceat(logits, FIRST_CHILD, axis=-1)[..., FAMILY])
    return np.asarray(raised / np.add.reduceat(raised, FIRST_CHILD, axis=-1)[..., FAMILY])


class Tally:
    """p(sense | its parent) ∝ prior(sense | form) × Π (vote(other) + ε) ^ exponent(sense, other)."""

    def __init__(self, settings: Settings) -> None:
        self.method = settings.method
        self.exponents = np.array(
            [
                [settings.exponents.get(sense, {sense: 1}).get(other, 0) for sense in WHOLE_SENSES]
                for other in WHOLE_SENSES
            ],
            float,
        )
        self.log_priors = np.log([_priors(settings.priors, form) for form in FORMS])

    def logits(self, votes: Floats, forms: Ints | int) -> Floats:
        powers = np.einsum("...i,ij->...j", log_votes(votes, self.method), self.exponents)
        return np.asarray(self.log_priors[forms] + powers)

    def probabilities(self, votes: Floats, forms: Ints | int) -> Floats:
        """For each of `WHOLE_SENSES`, given its parent."""
        return given_parent(self.logits(votes, forms))


def _priors(table: dict[str, dict[str, float]], form: str) -> list[float]:
    """A family takes its priors from the form's own row if that names any of it, else from the shared row."""
    rows = [table.get(form, {}), table.get(ANY_FORM, {})]
    named = [{sense.rpartition(".")[0] for sense in row} for row in rows]
    return [
        next(
            (
                max(row.get(sense, 0), _LEAST_PRIOR)
                for row, has in zip(rows, named, strict=True)
                if parent in has
            ),
            1,
        )
        for sense, parent in zip(WHOLE_SENSES, PARENTS, strict=True)
    ]
