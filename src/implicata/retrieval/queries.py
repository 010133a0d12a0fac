"""The queries of a pair: every phrase of Arg1 with every phrase of Arg2."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from implicata.text.lexicon import lexicon
from implicata.text.tokens import ngrams, words
from implicata.types import Pair

QueryKind = Literal["bigram", "trigram", "unigram", "content", "tfidf"]
PHRASE_SIZE: dict[str, int] = {"bigram": 2, "trigram": 3, "unigram": 1, "content": 1, "tfidf": 1}
TFIDF_WORDS = 5
LONGEST_ARGUMENT = 200
"""Words of an argument that make queries: those nearest the other argument."""


@dataclass(frozen=True, slots=True)
class Queries:
    """Query (i, j) asks for `left[i]` before a connective and `right[j]` after it."""

    left: tuple[str, ...]
    """Distinct phrases in text order: the words of `text.tokens.words`, joined by one space."""
    right: tuple[str, ...]
    size: int
    """Words in a phrase."""
    pair: Pair
    shortened: bool = False


def make_queries(pair: Pair, kind: QueryKind = "bigram") -> Queries:
    first, second = words(pair.arg1), words(pair.arg2)
    return Queries(
        _phrases(first[-LONGEST_ARGUMENT:], kind),
        _phrases(second[:LONGEST_ARGUMENT], kind),
        PHRASE_SIZE[kind],
        pair,
        max(len(first), len(second)) > LONGEST_ARGUMENT,
    )


def inverse_frequency(word: str) -> float:
    """log(sentences / sentences holding the word), from the shipped counts, so it is the same for every source."""
    counts = lexicon()
    return math.log(counts.sentences / counts.frequency.get(word, 1))


def _phrases(tokens: list[str], kind: QueryKind) -> tuple[str, ...]:
    if kind == "content":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        tokens = [token for token in tokens if token not in ENGLISH_STOP_WORDS]
    elif kind == "tfidf":
        counts = Counter(tokens)
        best = sorted(counts, key=lambda word: -counts[word] * inverse_frequency(word))[:TFIDF_WORDS]
        tokens = [token for token in tokens if token in best]
    return tuple(dict.fromkeys(ngrams(tokens, PHRASE_SIZE[kind])))
