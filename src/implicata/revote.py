"""Labelled pairs that are searched for and encoded once, and then voted on under many settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from implicata.errors import ImplicataError, InputError
from implicata.evaluation import metrics
from implicata.evaluation.labels import at_level, classes_of
from implicata.pipeline import Case
from implicata.progress import progress
from implicata.ranking.fitting import TOP, Labelled
from implicata.ranking.grid import Grid, Ranking
from implicata.ranking.tally import Tally
from implicata.ranking.verdict import Judge
from implicata.retrieval.examples import Floats
from implicata.retrieval.queries import Queries
from implicata.retrieval.source import Hits
from implicata.senses import LEVEL1
from implicata.settings import Settings
from implicata.text.form import FORMS
from implicata.types import Pair

if TYPE_CHECKING:
    from implicata.classifier import Classifier

PAIRS_AT_ONCE = 128


class Score(NamedTuple):
    accuracy: float
    macro_f1: float


class GridPoint(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    top_n: int
    accuracy: float
    macro_f1: float


def aim_of(score: Score | GridPoint, metric: str) -> float:
    mean = (score.accuracy + score.macro_f1) / 2
    return {"accuracy": score.accuracy, "macro-f1": score.macro_f1, "mean": mean}[metric]


class Lesson(NamedTuple):
    """What `--learn` needs to search for a pair again without encoding or sending anything."""

    state: Floats
    queries: Queries
    remote: Sequence[Hits]


class Kept(NamedTuple):
    """What is kept of a pair that has candidates."""

    pair: Pair
    form: int
    ranking: Ranking
    lesson: Lesson | None


class Revote:
    """Labelled pairs whose candidates are ranked already, so that any settings on the grid are cheap to score."""

    def __init__(self, classifier: Classifier, pairs: Sequence[Pair], senses: Sequence[Sequence[str]]) -> None:
        self.level, self.inventory, self._learn = classifier.level, classifier.inventory, classifier.learn
        self.grid = Grid.around(classifier.active_settings)
        found, pipeline = [], classifier.pipeline
        with progress(f"Finding examples for {len(pairs):,} pairs", len(pairs), classifier.progress) as advance:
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
        if not (case.queries and (found := case.findings) and found.scored):
            return None
        ranking = self.grid.ranking(found.scored)
        lesson = Lesson(found.state, case.queries, found.remote) if self._learn and found.state is not None else None
        return Kept(case.pair, FORMS.index(case.form), ranking, lesson)

    def labelled(self, settings: Settings) -> Labelled:
        size = self.grid.sizes.index(settings.top_n)
        votes = np.concatenate([self.grid.votes(block, settings.mix)[size] for block, _ in self._blocks()])
        return Labelled.of(votes, self.forms, [self.senses[row] for row in self.answered.tolist()])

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
                self.grid.sizes, metrics.accuracy(counts).tolist(), metrics.macro_f1(counts).tolist(), strict=True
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
        rows = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(self.kept), PAIRS_AT_ONCE))
        return [([each.ranking for each in self.kept[block]], block) for block in rows]
