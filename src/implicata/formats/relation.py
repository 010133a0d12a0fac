"""The record that every reader yields and every writer takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from implicata.types import Pair, Prediction

Spans = tuple[tuple[int, int], ...]
"""The pieces of an argument, each as character offsets with the end excluded."""

TYPES = {
    name.lower(): name
    for name in ("Implicit", "Explicit", "AltLex", "AltLexC", "Hypophora", "EntRel", "NoRel")
}
"""Our name for each type of relation, and the PDTB's."""


@dataclass(frozen=True, slots=True)
class Relation:
    """Two arguments, and whatever else their file says about them."""

    arg1: str
    arg2: str
    id: str | None = None
    label: str | None = None
    """The gold senses as written, with ; between several. None if the file has no place for them."""
    type: str | None = None
    """A key of `TYPES`, or None if the file does not say."""
    connective: str | None = None
    """One that stands in the text. An annotator's inserted connective gives the sense away, and is never read."""
    document: str | None = None
    arg1_spans: Spans = ()
    arg2_spans: Spans = ()
    connective_spans: Spans = ()
    text: str | None = field(default=None, repr=False)
    """The whole document, which the spans index."""
    between_sentences: bool | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Other columns, which come through to the output."""
    unusable: str | None = None
    """Why this row cannot be classified, such as masked text."""
    path: str | None = None
    line: int | None = None

    @property
    def arg2_first(self) -> bool:
        return bool(self.arg1_spans and self.arg2_spans) and self.arg2_spans[0] < self.arg1_spans[0]

    @property
    def pair(self) -> Pair:
        """All that the classifier gets: the texts in the order written. Which is Arg1 can give the sense away."""
        if self.unusable:
            return Pair("", "")
        return Pair(self.arg2, self.arg1) if self.arg2_first else Pair(self.arg1, self.arg2)


class Result(NamedTuple):
    relation: Relation
    prediction: Prediction
