"""Sets α, β, γ, N and the priors on labelled pairs. Each pair is searched for and encoded once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from implicata.errors import InputError
from implicata.evaluation.labels import at_level
from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.head import vectors_of
from implicata.inference.learned import Learned
from implicata.inference.neural import fits
from implicata.ranking.fitting import Labelled, counted_priors, fit_head, fit_tally, path_of
from implicata.ranking.tally import Tally
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats, Ints
from implicata.revote import GridPoint, Revote, Score, aim_of
from implicata.settings import Settings
from implicata.types import Example, Pair

if TYPE_CHECKING:
    from implicata.classifier import Classifier

Metric = Literal["mean", "accuracy", "macro-f1"]
EVENNESS = {"accuracy": 0.0, "mean": 0.35, "macro-f1": 0.7}
"""How far rare senses are weighted up when aiming at each metric."""
_PRIOR_SPREAD, _EXPONENT_SPREAD = 0.2, 0.02
_ALONE = {"similarity": (1.0, 0.0, 0.0), "relevance": (0.0, 1.0, 0.0), "confidence": (0.0, 0.0, 1.0)}


@dataclass(frozen=True)
class Tuning:
    """Scores are on the pairs that were tuned on, at the classifier's level."""

    settings: Settings
    before: Score
    after: Score
    alone: dict[str, Score]
    """With all the weight on one of the three scores, at its best N."""
    grid: list[GridPoint]
    """At level 1, where α, β, γ and N are chosen."""
    n: int
    supervised: bool


def tune(classifier: Classifier, pairs: Sequence[Pair], senses: Sequence[Sequence[str]]) -> Tuning:
    metric, start = classifier.metric, classifier.active_settings
    if metric not in EVENNESS:
        raise InputError(f"metric is {metric!r}. Choose from {', '.join(EVENNESS)}.")
    if len(pairs) != len(senses):
        raise InputError(f"There are {len(pairs)} pairs and {len(senses)} labels. Give one label for each pair.")
    if classifier.learn and not classifier.encoder:
        raise InputError("--learn adapts the neural method. Leave out --method lexical.")
    n = sum(bool(at_level(each, classifier.level, classifier.inventory)) for each in senses)
    if not n:
        raise InputError(f"No pair has a sense at level {classifier.level}, so there is nothing to tune on.")
    revote = Revote(
        classifier, [pair for pair, each in zip(pairs, senses, strict=True) if each], list(filter(None, senses))
    )

    first = _with_priors(start, revote.labelled(start), EVENNESS[metric])
    points = revote.points(Tally.of(first))

    def best_of(points: Sequence[GridPoint]) -> Settings:
        best = max(points, key=lambda point: aim_of(point, metric))
        return replace(first, alpha=best.alpha, beta=best.beta, gamma=best.gamma, top_n=best.top_n)

    if classifier.learn:
        # A few hundred labels cannot tell the grid's points apart, and the head gains more from them.
        settings, after = _learn(classifier, revote, first)
    else:
        chosen = best_of(points)
        labelled = revote.labelled(chosen)
        refitted = (_with_priors(replace(chosen, priors=start.priors), labelled, each) for each in EVENNESS.values())
        scored = [(each, revote.score(each)) for each in (start, chosen, *refitted)]
        settings, after = max(scored, key=lambda each: aim_of(each[1], metric))
    alone = {
        name: revote.score(best_of([point for point in points if point[:3] == mix])) for name, mix in _ALONE.items()
    }
    return Tuning(settings, revote.score(start), after, alone, points, n, classifier.learn)


def _with_priors(settings: Settings, labelled: Labelled, evenness: float) -> Settings:
    tally, labelled = Tally.of(settings), labelled.evened(evenness)
    if settings.method == "lexical":
        return counted_priors(tally, labelled).stored_in(settings)
    spreads = np.full(tally.log_priors.shape, _PRIOR_SPREAD), (tally.powers != 0) * _EXPONENT_SPREAD
    return fit_tally(tally, labelled, *spreads).stored_in(settings)


def _learn(classifier: Classifier, revote: Revote, settings: Settings) -> tuple[Settings, Score]:
    assert classifier.encoder
    states = np.array([each.state for each in revote.kept])
    labelled = revote.labelled(settings)
    change = fit_head(Tally.of(settings), labelled.evened(EVENNESS[classifier.metric]), states)
    vectors = vectors_of(classifier.encoder.head.logits(states))
    cues = _likeliest_cues([revote.senses[row][0] for row in revote.answered.tolist()], fits(vectors))
    pairs = [
        Example(each.pair.arg1, CUES[cue], each.pair.arg2, "") for each, cue in zip(revote.kept, cues, strict=True)
    ]
    votes = labelled.votes * np.exp(change.logits(states))
    learned = Learned(change, pairs, vectors).packed(classifier.encoder.fingerprint)
    return replace(settings, learned=learned), revote.score(settings, votes / votes.sum(1, keepdims=True))


def _likeliest_cues(senses: Sequence[str], fit: Floats) -> Ints:
    """For each pair, the cue that fits best among those that agree with most levels of its gold sense."""
    paths = [set(path_of(sense)) for sense in BALLOT_SENSES[: len(CUES)]]
    agreement = {sense: [len(path.intersection(path_of(sense))) for path in paths] for sense in set(senses)}
    return np.asarray((2 * np.array([agreement[sense] for sense in senses]) + fit[:, : len(CUES)]).argmax(1))
