"""Sets α, β, γ, N and the priors on labelled pairs. Each pair is searched for and encoded once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from implicata.errors import ImplicataError, InputError
from implicata.evaluation import metrics
from implicata.evaluation.labels import at_level, classes_of
from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.head import vectors_of
from implicata.inference.learned import Learned
from implicata.inference.neural import fits
from implicata.pipeline import Case
from implicata.progress import progress
from implicata.ranking.fitting import TOP, Labelled, counted_priors, fit_head, fit_tally, path_of
from implicata.ranking.grid import Grid, Ranking
from implicata.ranking.tally import Tally
from implicata.ranking.verdict import Judge
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats, Ints
from implicata.senses import LEVEL1
from implicata.settings import Settings
from implicata.text.form import FORMS
from implicata.types import Example, Pair

if TYPE_CHECKING:
    from implicata.classifier import Classifier

Metric = Literal["mean", "accuracy", "macro-f1"]
EVENNESS = {"accuracy": 0.0, "mean": 0.35, "macro-f1": 0.7}
"""How far rare senses are weighted up when aiming at each metric."""
_PRIOR_SPREAD, _EXPONENT_SPREAD = 0.4, 0.05
_ALONE = {"similarity": (1.0, 0.0, 0.0), "relevance": (0.0, 1.0, 0.0), "confidence": (0.0, 0.0, 1.0)}
_PAIRS_AT_ONCE = 128


class Score(NamedTuple):
    accuracy: float
    macro_f1: float

    def aim(self, metric: Metric) -> float:
        return {"accuracy": self.accuracy, "macro-f1": self.macro_f1, "mean": sum(self) / 2}[metric]


class GridPoint(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    top_n: int
    accuracy: float
    macro_f1: float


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


class Kept(NamedTuple):
    """What is kept of a pair that has candidates."""

    pair: Pair
    form: int
    ranking: Ranking
    state: Floats | None


class Revote:
    """Labelled pairs whose candidates are ranked already, so that any settings on the grid are cheap to score."""

    def __init__(
        self, classifier: Classifier, pairs: Sequence[Pair], senses: Sequence[Sequence[str]]
    ) -> None:
        self.level, self.inventory = classifier.level, classifier.inventory
        self.grid = Grid.around(classifier.active_settings)
        found, pipeline = [], classifier.pipeline
        with progress(
            f"Finding examples for {len(pairs):,} pairs", len(pairs), classifier.progress
        ) as advance:
            for each in pipeline.run(pairs, self._kept, assume_implicit=True):
                found.append(each)
                advance(1)
        self.senses = senses
        self.answered = np.flatnonzero([each is not None for each in found])
        self.kept = [each for each in found if each]
        if not self.kept:
            raise InputError("No pair has any example, so there is nothing to tune. Use a larger index.")
        self.forms = np.array([each.form for each in self.kept])

    def _kept(self, case: Case) -> Kept | None:
        if case.prediction and case.prediction.failed:
            raise ImplicataError(f"Tuning needs every search to succeed. A {case.prediction.note}")
        if not (case.queries and case.findings and case.findings.scored):
            return None
        ranking = self.grid.ranking(case.findings.scored)
        return Kept(case.queries.pair, FORMS.index(case.form), ranking, case.findings.state)

    def labelled(self, settings: Settings) -> Labelled:
        mix, size = (settings.alpha, settings.beta, settings.gamma), self.grid.sizes.index(settings.top_n)
        votes = np.concatenate([self.grid.votes(block, mix)[size] for block, _ in self._blocks()])
        return Labelled.of(votes, self.forms, [self.senses[row] for row in self.answered])

    def points(self, tally: Tally) -> list[GridPoint]:
        gold = metrics.Gold.of([at_level(each, 1, self.inventory) for each in self.senses], LEVEL1)
        points = []
        for mix in self.grid.mixes:
            predicted = np.full((len(self.grid.sizes), len(self.senses)), metrics.NO_ANSWER)
            for block, rows in self._blocks():
                logits = tally.logits(self.grid.votes(block, mix), self.forms[rows], TOP)
                predicted[:, self.answered[rows]] = logits.argmax(-1)
            counts = gold.confusion(predicted)
            scores = zip(
                self.grid.sizes,
                metrics.accuracy(counts).tolist(),
                metrics.macro_f1(counts).tolist(),
                strict=True,
            )
            points += [GridPoint(*mix, *each) for each in scores]
        return points

    def score(self, settings: Settings, votes: Floats | None = None) -> Score:
        classes = classes_of(self.level, self.inventory)
        golds = [at_level(each, self.level, self.inventory) for each in self.senses]
        judge = Judge(settings, self.level, self.inventory)
        labels = judge.labels(self.labelled(settings).votes if votes is None else votes, self.forms)
        predicted = np.full(len(golds), metrics.NO_ANSWER)
        predicted[self.answered] = [classes.index(label) for label in labels]
        scored = [row for row, gold in enumerate(golds) if gold]
        counts = metrics.Gold.of([golds[row] for row in scored], classes).confusion(predicted[scored])
        return Score(float(metrics.accuracy(counts)), float(metrics.macro_f1(counts)))

    def _blocks(self) -> list[tuple[list[Ranking], slice]]:
        rows = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(self.kept), _PAIRS_AT_ONCE))
        return [([each.ranking for each in self.kept[block]], block) for block in rows]


def tune(classifier: Classifier, pairs: Sequence[Pair], senses: Sequence[Sequence[str]]) -> Tuning:
    metric, start = classifier.metric, classifier.active_settings
    if metric not in EVENNESS:
        raise InputError(f"metric is {metric!r}. Choose from {', '.join(EVENNESS)}.")
    if len(pairs) != len(senses):
        raise InputError(
            f"There are {len(pairs)} pairs and {len(senses)} labels. Give one label for each pair."
        )
    if classifier.learn and not classifier.encoder:
        raise InputError("--learn adapts the neural method. Leave out --method lexical.")
    n = sum(bool(at_level(each, classifier.level, classifier.inventory)) for each in senses)
    if not n:
        raise InputError(f"No pair has a sense at level {classifier.level}, so there is nothing to tune on.")
    revote = Revote(
        classifier,
        [pair for pair, each in zip(pairs, senses, strict=True) if each],
        list(filter(None, senses)),
    )

    first = _with_priors(start, revote.labelled(start), EVENNESS[metric])
    points = revote.points(Tally.of(first))

    def best_of(points: Sequence[GridPoint]) -> Settings:
        best = max(points, key=lambda point: Score(*point[-2:]).aim(metric))
        return replace(first, alpha=best.alpha, beta=best.beta, gamma=best.gamma, top_n=best.top_n)

    if classifier.learn:
        # A few hundred labels cannot tell the grid's points apart, and the head gains more from them.
        settings, after = _learn(classifier, revote, first)
    else:
        chosen = best_of(points)
        labelled = revote.labelled(chosen)
        refitted = (
            _with_priors(replace(chosen, priors=start.priors), labelled, each) for each in EVENNESS.values()
        )
        scored = [(each, revote.score(each)) for each in (start, chosen, *refitted)]
        settings, after = max(scored, key=lambda each: each[1].aim(metric))
    alone = {
        name: revote.score(best_of([point for point in points if point[:3] == mix]))
        for name, mix in _ALONE.items()
    }
    return Tuning(settings, revote.score(start), after, alone, points, n, classifier.learn)


def _with_priors(settings: Settings, labelled: Labelled, evenness: float) -> Settings:
    tally, labelled = Tally.of(settings), labelled.evened(evenness)
    if settings.method == "lexical":
        return counted_priors(tally, labelled).stored_in(settings)
    spreads = replace(
        tally,
        log_priors=np.full(tally.log_priors.shape, _PRIOR_SPREAD),
        own=np.full(tally.own.shape, _EXPONENT_SPREAD),
        powers=(tally.powers != 0) * _EXPONENT_SPREAD,
    )
    return fit_tally(tally, labelled, spreads).stored_in(settings)


def _learn(classifier: Classifier, revote: Revote, settings: Settings) -> tuple[Settings, Score]:
    assert classifier.encoder
    states = np.array([each.state for each in revote.kept])
    labelled = revote.labelled(settings)
    change = fit_head(Tally.of(settings), labelled.evened(EVENNESS[classifier.metric]), states)
    vectors = vectors_of(classifier.encoder.head.logits(states))
    cues = _likeliest_cues([revote.senses[row][0] for row in revote.answered], fits(vectors))
    pairs = [
        Example(each.pair.arg1, CUES[cue], each.pair.arg2, "")
        for each, cue in zip(revote.kept, cues, strict=True)
    ]
    votes = labelled.votes * np.exp(change.logits(states))
    learned = Learned(change, pairs, vectors).packed(classifier.encoder.fingerprint)
    return replace(settings, learned=learned), revote.score(settings, votes / votes.sum(1, keepdims=True))


def _likeliest_cues(senses: Sequence[str], fit: Floats) -> Ints:
    """For each pair, the cue that fits best among those that agree with most levels of its gold sense."""
    paths = [set(path_of(sense)) for sense in BALLOT_SENSES[: len(CUES)]]
    agreement = {sense: [len(path.intersection(path_of(sense))) for path in paths] for sense in set(senses)}
    return np.asarray((2 * np.array([agreement[sense] for sense in senses]) + fit[:, : len(CUES)]).argmax(1))
