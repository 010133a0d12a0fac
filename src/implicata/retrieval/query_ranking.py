"""Chooses the queries worth sending, from the pair and a table of common phrases alone."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from implicata.retrieval.examples import Floats
from implicata.retrieval.queries import Queries
from implicata.text.lexicon import lexicon

MOST_QUERIES = 20
LONGEST_PHRASE = 100
"""Characters. Two such phrases fit in every service's query; a longer one is not running text."""
WORDS = "<words>"
"""The row of the table that counts all words."""


def best_queries(queries: Queries, most: int | None = MOST_QUERIES) -> list[tuple[int, int]]:
    """The positions in `left` and `right` of the queries likeliest to find an example, best first."""
    odds = np.multiply.outer(_odds(queries.left), _odds(queries.right))
    order = (-odds).argsort(axis=None, kind="stable")[: np.count_nonzero(odds)][:most]
    return [divmod(int(query), len(queries.right)) for query in order]


def _odds(phrases: Sequence[str]) -> Floats:
    return np.array([_share(phrase) if _searchable(phrase) else 0.0 for phrase in phrases])


def _searchable(phrase: str) -> bool:
    return len(phrase) <= LONGEST_PHRASE and any(map(str.isalnum, phrase))


def _share(phrase: str) -> float:
    """How often the phrase occurs, per word of raw text, if each word depends only on the one before."""
    frequency, (counts, total, rarest) = lexicon().frequency, _bigrams()
    first, *rest = phrase.split()
    count = before = float(frequency.get(first, 1))
    for previous, word in zip([first, *rest], rest, strict=False):
        alone = frequency.get(word, 1)
        together = counts.get(f"{previous} {word}") or min(rarest / 2, before * alone / total)
        count, before = count * together / before, alone
    return count / total


@cache
def _bigrams() -> tuple[dict[str, int], int, int]:
    """The counts of common bigrams, the words they were counted in, and the lowest count listed."""
    table = (files("implicata") / "data" / "phrases.tsv").read_text(encoding="utf-8")
    counts = {phrase: int(count) for phrase, count in (line.split("\t") for line in table.splitlines())}
    return counts, counts.pop(WORDS), min(counts.values())
