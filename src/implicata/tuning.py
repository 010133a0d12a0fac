"""Sets α, β, γ, N and the priors on labelled pairs. Each pair is searched for and encoded once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from implicata.errors import InputError
from implicata.evaluation.labels import at_level
from implicata.learning import learn
from implicata.methods import Neural
from implicata.ranking.fitting import with_priors
from implicata.ranking.tally import Tally
from implicata.revote import GridPoint, Revote, Score, aim_of
from implicata.settings import Settings
from implicata.types import Pair

if TYPE_CHECKING:
    from implicata.classifier import Classifier

Metric = Literal["mean", "accuracy", "macro-f1"]
EVENNESS = {"accuracy": 0.0, "mean": 0.35, "macro-f1": 0.7}
"""How far rare senses are weighted up when aiming at each metric."""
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
    coverage: float
    """The share of the pairs that had any example. Only those can be tuned on; the others count as wrong."""
    supervised: bool


def tune(classifier: Classifier, pairs: Sequence[Pair], senses: Sequence[Sequence[str]]) -> Tuning:
    metric, start = classifier.metric, classifier.active_settings
    if metric not in EVENNESS:
        raise InputError(f"metric is {metric!r}. Choose from {', '.join(EVENNESS)}.")
    if len(pairs) != len(senses):
        raise InputError(f"There are {len(pairs)} pairs and {len(senses)} labels. Give one label for each pair.")
    if classifier.learn and not classifier.encoder:
        raise InputError("--learn adapts the neural method. Leave out --method lexical.")
    scored = np.array([bool(at_level(each, classifier.level, classifier.inventory)) for each in senses if each])
    if not (n := int(scored.sum())):
        raise InputError(f"No pair has a sense at level {classifier.level}, so there is nothing to tune on.")
    revote = Revote(
        classifier, [pair for pair, each in zip(pairs, senses, strict=True) if each], list(filter(None, senses))
    )

    first = with_priors(start, revote.labelled(start), EVENNESS[metric])
    points = revote.points(Tally.of(first))

    def best_of(points: Sequence[GridPoint]) -> Settings:
        best = max(points, key=lambda point: aim_of(point, metric))
        return replace(first, alpha=best.alpha, beta=best.beta, gamma=best.gamma, top_n=best.top_n)

    if classifier.learn and isinstance(method := classifier.pipeline.method, Neural):
        settings, after = learn(method, revote, start, EVENNESS[metric])
    else:
        chosen = best_of(_contenders(points, start, metric, len(revote.kept)))
        labelled = revote.labelled(chosen)
        refitted = (with_priors(replace(chosen, priors=start.priors), labelled, each) for each in EVENNESS.values())
        tried = [(each, revote.score(each)) for each in (start, chosen, *refitted)]
        settings, after = max(tried, key=lambda each: aim_of(each[1], metric))
    alone = {
        name: revote.score(best_of([point for point in points if point[:3] == mix])) for name, mix in _ALONE.items()
    }
    coverage = float(scored[revote.answered].sum() / n)
    return Tuning(settings, revote.score(start), after, alone, points, n, coverage, classifier.learn)


def _contenders(points: list[GridPoint], start: Settings, metric: str, pairs: int) -> list[GridPoint]:
    """The neural method's α, β, γ and N stay unless the grid has better: of 500 points, one always leads by luck."""
    current = next(point for point in points if point[:4] == (*start.mix, start.top_n))
    lead = max(aim_of(point, metric) for point in points) - aim_of(current, metric)
    return points if start.method == "lexical" or lead > 1 / pairs**0.5 + 2 / pairs else [current]
