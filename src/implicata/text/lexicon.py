"""What raw text says about common English words. `training/lexicon.py` writes the table."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

SENTENCES = "<sentences>"
"""The row of the table that counts all sentences."""


@dataclass(frozen=True)
class Lexicon:
    frequency: dict[str, int]
    """How many sentences hold the word."""
    sentences: int
    lower_case: frozenset[str]
    """Words that are not names: they mostly start with a small letter inside a sentence."""
    finite: frozenset[str]
    """Words that can be the tensed verb of a clause."""
    mostly_verb: frozenset[str]
    """Finite words that are seldom anything else."""
    base: frozenset[str]
    """Verbs that follow a modal."""
    gerund: frozenset[str]
    participle: frozenset[str]


FLAGS = {"l": "lower_case", "f": "finite", "v": "mostly_verb", "b": "base", "g": "gerund", "p": "participle"}


@cache
def lexicon() -> Lexicon:
    table = (files("implicata") / "data" / "words.tsv").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in table.splitlines()]
    frequency = {word: int(count) for word, count, _ in rows}
    classes = {name: frozenset(row[0] for row in rows if flag in row[2]) for flag, name in FLAGS.items()}
    return Lexicon(frequency, frequency.pop(SENTENCES), **classes)
