"""What passes between the stages, and what users get back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from implicata.senses import Level


class Pair(NamedTuple):
    """Two texts in the order they were written. Nothing else about a relation reaches the classifier."""

    arg1: str
    arg2: str


class ImplicitPair(Pair):
    """A pair that is known to be implicit, so it is voted on however Arg2 opens."""


class ExplicitPair(Pair):
    """A pair that is known to have a connective, so that is sought wherever it may stand."""

    connective: str | None = None
    """As its file names it."""


class Example(NamedTuple):
    """A passage in which a connective states a relation, with the connective cut out."""

    arg1: str
    connective: str
    arg2: str
    source: str
    between_sentences: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    """An example that voted."""

    arg1: str
    connective: str | None
    """None for one of the user's own labelled pairs, where no connective stands in the text."""
    arg2: str
    sense: str
    """The first level of `stated`."""
    stated: str
    """The whole sense that its connective states, such as Contingency.Cause.Result."""
    cue: str | None
    """The class of near-synonyms that its connective counts for."""
    source: str
    rank: int
    weight: float
    """Its part of the vote. The weights of all voters add up to 1."""
    similarity: float
    relevance: float
    confidence: float

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Prediction:
    """The answer for one pair. Without a `sense`, the `note` says why."""

    sense: str | None = None
    sense2: str | None = None
    sense3: str | None = None
    """The sense with its direction, such as Contingency.Cause.Reason, where it has one."""
    connective: str | None = None
    """One that fits between the two texts, or the one that stands there if `explicit`."""
    probabilities: dict[str, float] = field(default_factory=dict)
    probabilities2: dict[str, float] = field(default_factory=dict)
    evidence: tuple[Evidence, ...] = ()
    explicit: bool = False
    form: str | None = None
    """The shape of the pair, which chooses the prior."""
    fronted: bool = False
    """Whether Arg1 hangs on Arg2 ("To save time, | we flew"), so that `connective` belongs before Arg1."""
    shortened: bool = False
    """Whether the encoder read only the part of a long argument that is nearest the other."""
    failed: bool = False
    """Whether a search failed, so that running again may give an answer."""
    note: str | None = None
    level: Level = 1

    @property
    def label(self) -> str | None:
        """The sense at the level that was asked for."""
        return self.sense if self.level == 1 else self.sense2

    @property
    def probability(self) -> float | None:
        """The probability of `label`."""
        return (self.probabilities if self.level == 1 else self.probabilities2).get(self.label or "")

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as in a line of JSON Lines output."""
        row = {name: getattr(self, name) for name in self.__slots__}
        return row | {"evidence": [voter.to_dict() for voter in self.evidence], "probability": self.probability}
