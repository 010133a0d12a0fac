"""What each part of the vote is worth: `python -m benchmarks.ablation DATA [INDEX...]`.

On GDTB train and dev. Each variant is calibrated afresh in each fold of a cross-validation by document.
Each INDEX is scored with the shipped settings as they are.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import cell, dataset, learned
from implicata import Classifier, Settings
from implicata.evaluation.answers import Answer
from implicata.evaluation.dataset import Dataset
from implicata.evaluation.scoring import Scorer
from implicata.inference.scores import Scored
from implicata.methods import Neural
from implicata.ranking.fitting import Labelled
from implicata.ranking.verdict import Judge
from implicata.ranking.vote import vote
from implicata.retrieval.index import LocalIndex, builtin_index
from implicata.text.form import FORMS
from training.calibration import START, calibrated

FOLDS = 4
Fold = tuple[np.ndarray, np.ndarray, Settings]


class Study:
    def __init__(self, data: Dataset) -> None:
        self.classifier, self.settings = Classifier(), Settings.shipped()
        cases = list(self.classifier.pipeline.run(data.pairs, lambda case: case, assume_implicit=True))
        self.data = replace(data, items=[item for item, case in zip(data.items, cases, strict=True) if case.findings])
        self.cases = [case for case in cases if case.findings]
        self.forms = np.array([FORMS.index(case.form) for case in self.cases])
        self.reading = self.classifier.encoder.reading(np.array([case.findings.state for case in self.cases]))

    def scored(self, index: LocalIndex, bigrams: bool = True) -> list[Scored]:
        method = Neural(index.encoded(self.classifier.encoder), self.classifier.encoder, None)
        queries = [case.queries if bigrams else replace(case.queries, left=()) for case in self.cases]
        return [found.scored for found in method.compared(queries, self.reading, [[]] * len(queries))]

    def votes(self, scored: Sequence[Scored], without: int | None = None) -> np.ndarray:
        mix = np.array(self.settings.mix)
        mix[[] if without is None else without] = 0
        return np.array([vote(each, mix / mix.sum(), self.settings.top_n).votes for each in scored])

    def folds(self, votes: np.ndarray, vote_exponent: float = START.vote_exponent, **options: float) -> Iterator[Fold]:
        """The rows to train on, those to test on, and settings calibrated on the first."""
        whole = Labelled.of(votes, self.forms, [item.senses for item in self.data.items])
        start = replace(self.settings, priors={}, exponents={}, vote_exponent=vote_exponent)
        for train, test in GroupKFold(FOLDS).split(votes, groups=[item.relation.document for item in self.data.items]):
            yield train, test, calibrated(start, whole.take(train), **options)

    def cross_validated(self, votes: np.ndarray, **options: float) -> list[str]:
        return self.held_out(votes, self.folds(votes, **options))

    def held_out(self, votes: np.ndarray, folds: Iterable[Fold]) -> list[str]:
        labels = np.empty(len(votes), object)
        for _, test, settings in folds:
            labels[test] = Judge(settings, 1, "pdtb3").labels(votes[test], self.forms[test])
        return list(labels)

    def learned(self, folds: Iterable[Fold], count: int | None = None) -> list[str]:
        labels, items = np.empty(len(self.cases), object), self.data.items
        for train, test, settings in folds:
            classifier = learned([items[row] for row in train], count, settings)
            labels[test] = classifier.predict([items[row].relation.pair for row in test]).tolist()
        return list(labels)

    def shipped(self, votes: np.ndarray, settings: Settings | None = None) -> list[str]:
        return Judge(settings or self.settings, 1, "pdtb3").labels(votes, self.forms)

    def figures(self, labels: Sequence[str], against: Sequence[str] | None = None, rows: slice = slice(None)) -> dict:
        def answers(senses: Sequence[str]) -> list[Answer]:
            return [Answer(sense, None, None) for sense in senses[rows]]

        return Scorer(replace(self.data, items=self.data.items[rows])).score(
            answers(labels), against and answers(against)
        )


def report(data: Path, indexes: Sequence[str]) -> Iterator[str]:
    study = Study(dataset(data / "gdtb/train.rels", data / "gdtb/dev.rels"))
    builtin = builtin_index(study.classifier.encoder, 1, False)
    scored = study.scored(builtin)
    votes = study.votes(scored)
    folds = list(study.folds(votes))
    default = study.held_out(votes, folds)
    variants = {
        "Without bigram queries": study.votes(study.scored(builtin, bigrams=False)),
        **{
            f"Without {name}": study.votes(scored, at)
            for at, name in enumerate(("similarity", "relevance", "confidence"))
        },
        "Voters not weighted by fit": study.votes([replace(each, fit=None) for each in scored]),
        "Plain Top-N: no fit, no cap for each cue": study.votes(
            [replace(each, fit=None, most_per_ballot=None) for each in scored]
        ),
        "No voters: the head's own probabilities": np.array([each.fit for each in scored]),
    }
    found = {"Default": default} | {name: study.cross_validated(each) for name, each in variants.items()}
    found["Each cue counts for its own sense alone"] = study.cross_validated(votes, vote_exponent=1, power_spread=0)
    found["Priors fitted for accuracy alone"] = study.cross_validated(votes, evenness=0)
    found["No number set on implicit labels"] = study.shipped(votes, Settings())
    found["Supervised: `tune --learn`"] = study.learned(folds)
    found["Supervised: the same on 200 pairs"] = study.learned(folds, 200)
    yield "| | All pairs | Between sentences | Change in accuracy there | Change in macro-F1 |\n|---|--:|--:|--:|--:|"
    for name, labels in found.items():
        figures = study.figures(labels, default)
        changes = (
            "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * value for value in (test["difference"], *test["interval"])))
            for test in figures["between_sentences"]["against"].values()
        )
        yield f"| {name} | {cell(figures)} | {cell(figures['between_sentences'])} | {' | '.join(changes)} |"

    yield "\n| Genre, between sentences | Pairs | Default | Majority |\n|---|--:|--:|--:|"
    between = [at for at, item in enumerate(study.data.items) if item.relation.between_sentences]
    scorer = Scorer(replace(study.data, items=[study.data.items[at] for at in between]))
    for genre, part in scorer.score([Answer(default[at], None, None) for at in between])["genres"].items():
        yield f"| {genre} | {part['n']} | {cell(part)} | {cell(part['baselines']['majority'])} |"

    yield "\n| Index | Train and dev | Between sentences | Dev |\n|---|--:|--:|--:|"
    dev = slice(next(at for at, item in enumerate(study.data.items) if item.relation.path.endswith("dev.rels")), None)
    for name in ("built-in", *indexes):
        labels = study.shipped(votes if name == "built-in" else study.votes(study.scored(LocalIndex.open(name))))
        figures = study.figures(labels)
        cells = map(cell, (figures, figures["between_sentences"], study.figures(labels, rows=dev)))
        yield f"| {Path(name).name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    threadpool_limits(1)  # The matrices are so small that more threads only wait for each other.
    for line in report(Path(sys.argv[1]), sys.argv[2:]):
        print(line, flush=True)
