"""The Python interface. The command line is a thin layer over it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from implicata import __version__
from implicata.errors import ImplicataError, InputError
from implicata.evaluation.labels import at_level, classes_of, parse_senses
from implicata.files import StrPath
from implicata.inference.encoder import Encoder
from implicata.inference.learned import Learned
from implicata.methods import Lexical, Neural
from implicata.parallel import usable_cores
from implicata.pipeline import Pipeline, opened
from implicata.ranking.verdict import Judge
from implicata.retrieval.index import LocalIndex, builtin_index
from implicata.senses import Inventory, Level
from implicata.settings import Method, Settings
from implicata.tables import as_pairs
from implicata.types import Prediction

if TYPE_CHECKING:
    from implicata.annotation import Annotation
    from implicata.retrieval.backends import Backend, Plan, RemoteSources
    from implicata.tuning import Metric, Tuning

LOCAL = "local"
"""The backend name that keeps the built-in index in play beside remote ones."""


@dataclass(eq=False)
class Classifier:
    """Names the relation between two texts. It is also a scikit-learn estimator, whose `fit` is `tune`.

    Nothing is loaded until the first pair. Every option is described in docs/python.md.
    """

    method: Method | None = None
    level: Level = 1
    inventory: Inventory = "pdtb3"
    settings: Settings | StrPath | None = None
    queries: str | None = None
    similarity: str | None = None
    evidence: int | Literal["all"] = 3
    min_probability: float = 0.0
    index: StrPath | None = None
    backends: Sequence[str | Backend] = ()
    cache: StrPath | None = None
    offline: bool = False
    max_queries: int | Literal["all"] | None = None
    max_requests: int | None = None
    fetch_pages: bool = False
    store_restricted: bool = False
    model: StrPath | None = None
    weights: StrPath | None = None
    threads: int | None = None
    progress: bool = True
    metric: Metric = "mean"
    learn: bool = False

    def classify(self, arg1: str, arg2: str) -> Prediction:
        return next(self.classify_many([(arg1, arg2)]))

    def classify_many(self, pairs: Iterable[Any], *, assume_implicit: bool = False) -> Iterator[Prediction]:
        """Streams a prediction for each pair, in order. `pairs` holds 2-tuples or is a table with arg1 and arg2.

        With `assume_implicit`, every pair is voted on, even if Arg2 opens with a connective.
        """
        return self.pipeline.run(as_pairs(pairs), self.pipeline.prediction, assume_implicit)

    def annotate(self, text: Any, **options: Any) -> Annotation:
        """The explicit and implicit relations of a text, a file or several, with character offsets."""
        from implicata.annotation import annotate

        return annotate(self, text, **options)

    def tune(self, pairs: Iterable[Any], senses: Iterable[str | Sequence[str]]) -> Tuning:
        """Finds the settings that suit these labelled pairs. It does not apply them; `fit` does."""
        from implicata.tuning import tune

        if self.active_settings.learned:
            raise InputError(
                "These settings came from --learn. Tune again from the defaults, on all your labels."
            )
        return tune(self, list(as_pairs(pairs)), self._senses(senses))

    def plan(self, pairs: Iterable[Any], *, assume_implicit: bool = False) -> Plan:
        """How many requests these pairs need and how many are cached. Sends nothing."""
        if not self._remote:
            raise InputError("Nothing would be sent: no remote backend is named. Add --backend NAME.")
        kind = self.active_settings.queries
        cases = (opened(pair, assume_implicit, kind, self._judge) for pair in as_pairs(pairs))
        return self._remote.plan(case.queries for case in cases if case.queries)

    def signature(self) -> dict[str, str]:
        """Everything that has decided the predictions so far."""
        settings = self.active_settings
        parts = {"version": __version__, "method": settings.method, "settings": settings.digest()}
        if settings.learned:
            parts["supervised"] = "yes"
        if self.encoder:
            parts["encoder"] = self.encoder.fingerprint
        if self._index:
            parts["index"] = self._index.signature()
        if self._remote:
            parts["backends"] = "+".join(source.signature() for source in self._remote.sources)
        if self.min_probability:
            parts["min-probability"] = str(self.min_probability)
        return parts

    def fit(self, X: Iterable[Any], y: Iterable[str | Sequence[str]]) -> Self:
        self._forget("settings_", "tuning_", "active_settings", "pipeline", "_judge")
        self.tuning_ = self.tune(X, y)
        self._forget("active_settings", "pipeline", "_judge")
        self.settings_ = self.tuning_.settings
        return self

    def predict(self, X: Iterable[Any]) -> NDArray[np.str_]:
        """The sense of each pair, taken to be implicit; an empty string where there is none."""
        return np.array([prediction.label or "" for prediction in self._complete(X)], str)

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """A column for each of `classes_`. A pair without an answer has equal probabilities."""
        rows = (each.probabilities if self.level == 1 else each.probabilities2 for each in self._complete(X))
        names = self.classes_
        return np.array([[row.get(name, 1 / len(names)) for name in names] for row in rows]).reshape(
            -1, len(names)
        )

    def score(self, X: Iterable[Any], y: Iterable[str | Sequence[str]]) -> float:
        """Accuracy: a prediction is right if it is any of the pair's senses. Pairs without one are left out."""
        golds = (at_level(senses, self.level, self.inventory) for senses in self._senses(y))
        return float(
            np.mean([sense in gold for sense, gold in zip(self.predict(X), golds, strict=True) if gold])
        )

    @property
    def classes_(self) -> NDArray[np.str_]:
        return np.array(classes_of(self.level, self.inventory))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def set_params(self, **options: Any) -> Self:
        for name, value in options.items():
            if name not in self.get_params():
                raise InputError(
                    f"There is no option {name!r}. The options are {', '.join(self.get_params())}."
                )
            setattr(self, name, value)
        return self

    def __setattr__(self, name: str, value: object) -> None:
        """Changing an option drops whatever was loaded under the old one."""
        if name in vars(self):
            self._forget(
                *(key for key, part in vars(Classifier).items() if isinstance(part, cached_property))
            )
        if name in ("method", "settings"):
            self._forget("settings_", "tuning_")
        super().__setattr__(name, value)

    def __sklearn_tags__(self) -> Any:
        # Not inherited from BaseEstimator, because importing scikit-learn takes longer than classifying a pair.
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            requires_fit=False,
            input_tags=InputTags(string=True),
        )

    def __getstate__(self) -> dict[str, Any]:
        """Options and fitted settings only. What was loaded is loaded again."""
        return self.get_params() | {name: value for name, value in vars(self).items() if name.endswith("_")}

    @cached_property
    def active_settings(self) -> Settings:
        """The settings in force: the fitted ones, else those given, else the shipped ones."""
        chosen = vars(self).get("settings_") or self.settings or Settings.shipped(self.method or "neural")
        settings = chosen if isinstance(chosen, Settings) else Settings.load(chosen)
        if self.method not in (None, settings.method):
            raise InputError(
                f"These settings are for the {settings.method} method. Leave out --method {self.method}."
            )
        return replace(
            settings,
            queries=self.queries or settings.queries,
            similarity=self.similarity or settings.similarity,
        )

    @cached_property
    def encoder(self) -> Encoder | None:
        if self.active_settings.method == "lexical":
            return None
        return Encoder(self.model, self.weights, offline=self.offline, show_progress=self.progress)

    @cached_property
    def pipeline(self) -> Pipeline:
        settings, judge, index = self.active_settings, self._judge, self._index
        method: Lexical | Neural
        if self.encoder:
            learned = (
                Learned.unpacked(settings.learned, self.encoder.fingerprint) if settings.learned else None
            )
            method = Neural(index.encoded(self.encoder) if index else None, self.encoder, learned)
        else:
            method = Lexical(index, settings.similarity)
        remote = self._remote.sources if self._remote else ()
        check = self._remote.require_cached if self._remote and self.offline else None
        return Pipeline(method, remote, judge, settings.queries, self._threads, check)

    @cached_property
    def _judge(self) -> Judge:
        if self.level not in (1, 2) or self.inventory not in ("pdtb2", "pdtb3"):
            raise InputError('level must be 1 or 2, and inventory "pdtb3" or "pdtb2".')
        if self.evidence != "all" and not (isinstance(self.evidence, int) and self.evidence >= 0):
            raise InputError(f'evidence is {self.evidence!r}. Give a number of voters to list, or "all".')
        if not 0 <= self.min_probability <= 1:
            raise InputError(f"min_probability is {self.min_probability!r}. Give a number from 0 to 1.")
        listed = None if self.evidence == "all" else self.evidence
        return Judge(self.active_settings, self.level, self.inventory, listed, self.min_probability)

    @cached_property
    def _threads(self) -> int:
        if self.threads is not None and self.threads < 1:
            raise InputError(f"threads is {self.threads}. Give 1 or more, or None for every usable core.")
        return self.threads or usable_cores()

    @cached_property
    def _index(self) -> LocalIndex | None:
        if self.index:
            return LocalIndex.open(self.index)
        if self._remote and LOCAL not in self.backends:
            return None
        return builtin_index(self.encoder, self._threads, self.progress)

    @cached_property
    def _remote(self) -> RemoteSources | None:
        named = [self.backends] if isinstance(self.backends, str) else self.backends
        if not (remote := [backend for backend in named if backend != LOCAL]):
            return None
        from implicata.retrieval.backends import open_remote

        return open_remote(
            remote,
            cache=self.cache,
            offline=self.offline,
            max_queries=self.max_queries,
            max_requests=self.max_requests,
            fetch_pages=self.fetch_pages,
            store_restricted=self.store_restricted,
        )

    def _senses(self, labels: Iterable[Any]) -> list[tuple[str, ...]]:
        """Numbers are places in `classes_`: scikit-learn turns labels into them when it wants probabilities."""
        numbered = dict(enumerate(self.classes_.tolist()))
        return [
            parse_senses(
                numbered.get(int(label), str(label)) if isinstance(label, int | np.integer) else label
            )
            for label in labels
        ]

    def _complete(self, pairs: Iterable[Any]) -> Iterator[Prediction]:
        """Arrays have no room for a note, so here a failed search is an error."""
        for prediction in self.classify_many(pairs, assume_implicit=True):
            if prediction.failed:
                raise ImplicataError(prediction.note)
            yield prediction

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)
