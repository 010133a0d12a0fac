"""The numbers that `tune` sets, and the JSON file that holds them."""

import hashlib
import json
import math
from collections.abc import ItemsView
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Self, get_args

from implicata.errors import InputError
from implicata.files import StrPath, whole
from implicata.retrieval.connectives import CUES
from implicata.senses import WHOLE_SENSES
from implicata.text.form import ANY_FORM, FORMS

Method = Literal["neural", "lexical"]
FORMAT = 1
LARGEST_TOP_N = 500
_LARGEST_NUMBER, _LARGEST_FACTOR = 1e6, 100
_CHOICES = {
    "method": get_args(Method),
    "queries": ("bigram", "trigram", "unigram", "content", "tfidf"),
    "similarity": ("jaccard", "boolean", "tfidf"),
}


@dataclass(frozen=True)
class Settings:
    """With every field left alone, no number has been set on labelled implicit relations."""

    method: Method = "neural"
    queries: str = "bigram"
    similarity: str = "jaccard"
    """The lexical method's measure."""
    alpha: float = 1 / 3
    beta: float = 1 / 3
    gamma: float = 1 / 3
    top_n: int = 120
    vote_exponent: float = 1
    """The power of a sense's own vote in its score."""
    priors: dict[str, dict[str, float]] = field(default_factory=dict)
    """By form, each sense's share among the senses with the same parent. Equal shares where none is given."""
    exponents: dict[str, dict[str, float]] = field(default_factory=dict)
    """By sense, the power of each cue's lead; 0 if not given."""
    usual_votes: dict[str, float] = field(default_factory=dict)
    """Each cue's typical vote on unlabelled text, from which its lead is measured."""
    factors: list[dict[str, float]] = field(default_factory=list)
    """Patterns in which leads rise and fall together on unlabelled text. They stand in for a cue without voters."""
    learned: dict[str, Any] | None = None
    """What `tune --learn` took from labelled pairs."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} is {getattr(self, name)!r}. Choose from {', '.join(choices)}.")
        mix = self.mix
        if not all(_is_number(part) and part >= 0 for part in mix) or abs(sum(mix) - 1) > 0.011:
            raise InputError(f"alpha, beta and gamma are {mix}. Give three numbers from 0 to 1 that add up to 1.")
        if type(self.top_n) is not int or not 1 <= self.top_n <= LARGEST_TOP_N:
            raise InputError(f"top_n is {self.top_n!r}. Give a whole number from 1 to {LARGEST_TOP_N}.")
        if not (_is_number(self.vote_exponent) and 0 < self.vote_exponent <= 100):
            raise InputError(f"vote_exponent is {self.vote_exponent!r}. Give a number above 0, up to 100.")
        for form, row in _entries("priors", self.priors, (ANY_FORM, *FORMS)):
            _check_numbers(f"priors of {form}", row, WHOLE_SENSES, least=0)
        for sense, row in _entries("exponents", self.exponents, WHOLE_SENSES):
            _check_numbers(f"exponents of {sense}", row, CUES, least=-_LARGEST_NUMBER)
        _check_numbers("usual_votes", self.usual_votes, CUES, least=1e-9)
        if not isinstance(self.factors, list) or len(self.factors) > len(CUES):
            raise InputError(f"factors must be a list of at most {len(CUES)} tables, as `implicata tune` writes it.")
        for factor in self.factors:
            _check_numbers("factors", factor, CUES, least=-_LARGEST_FACTOR, most=_LARGEST_FACTOR)

    @property
    def mix(self) -> tuple[float, float, float]:
        """α, β and γ."""
        return self.alpha, self.beta, self.gamma

    @classmethod
    def shipped(cls, method: Method = "neural") -> Self:
        """The defaults, calibrated on GDTB train and dev."""
        cls(method)
        return cls.load(Path(__file__).parent / "data" / f"{method}.json")

    @classmethod
    def load(cls, path: StrPath) -> Self:
        try:
            stored = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}.", path) from error
        except (ValueError, RecursionError) as error:
            problem = "is not valid JSON. Mend it, or write it again with `implicata tune`."
            raise InputError(problem, path, getattr(error, "lineno", None)) from error
        version = stored.pop("format", None) if isinstance(stored, dict) else None
        if type(version) is not int:
            raise InputError('is not a settings file: it has no "format". `implicata tune` writes one.', path)
        if version > FORMAT:
            raise InputError(f"has format {version}, from a newer implicata. Upgrade implicata to use it.", path)
        known = [setting.name for setting in fields(cls)]
        if unknown := sorted(stored.keys() - known):
            raise InputError(f"has the unknown setting {unknown[0]!r}. The settings are {', '.join(known)}.", path)
        try:
            return cls(**stored)
        except InputError as error:
            raise InputError(str(error), path) from error

    def save(self, path: StrPath) -> None:
        stored = {name: value for name, value in asdict(self).items() if value is not None}
        with whole(path) as scratch:
            scratch.write_text(json.dumps({"format": FORMAT, **stored}, indent=2) + "\n", encoding="utf-8")

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:8]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _entries(name: str, table: object, allowed: tuple[str, ...]) -> ItemsView[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{name} must be a table in braces, such as the ones `implicata tune` writes.")
    if unknown := [key for key in table if key not in allowed]:
        raise InputError(f"{name} has the unknown entry {unknown[0]!r}. Choose from {', '.join(allowed)}.")
    return table.items()


def _check_numbers(
    name: str, table: object, allowed: tuple[str, ...], least: float, most: float = _LARGEST_NUMBER
) -> None:
    for key, value in _entries(name, table, allowed):
        if not (_is_number(value) and least <= value <= most):
            raise InputError(f"{name} gives {key} {value!r}. Give a number from {least:g} to {most:g}.")
