"""How alike a pair and its candidates are in their words."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.examples import Examples, Floats, Ints, phrase_keys, run_starts, word_hashes
from implicata.retrieval.queries import inverse_frequency
from implicata.text.lexicon import lexicon
from implicata.types import Example, Pair

_KEY_BITS = np.uint64(40)
_DROPPED_BITS = np.uint64(24)
_KEY_MASK = np.uint64(2**40 - 1)


def as_examples(pair: Pair) -> Examples:
    """A pair as a block of one, so that its words and phrases are found the way a candidate's are."""
    return Examples.of([Example(pair.arg1, ":", pair.arg2, "")])


def jaccard(pair: Examples, candidates: Examples) -> Floats:
    """Shared bigrams over all bigrams. None spans the two arguments."""
    own = _tagged(pair, 2)
    own = own[run_starts(own)]
    tagged = _tagged(candidates, 2)
    tagged = tagged[run_starts(tagged)]
    likely = tagged[_maybe_among(own, tagged)]
    shared = likely[_positions(own, likely & _KEY_MASK) >= 0]
    firsts = np.arange(len(candidates) + 1, dtype=np.uint64) << _KEY_BITS
    both, theirs = (np.diff(each.searchsorted(firsts)) for each in (shared, tagged))
    return np.asarray(both / np.maximum(1, len(own) + theirs - both))


def cosine(pair: Examples, candidates: Examples, weighted: bool) -> Floats:
    """Between word vectors, Boolean or tf-idf. Dividing counts by the length would not change it."""
    own, _, own_counts = _terms(pair, 1)
    keys, rows, counts = _terms(candidates, 1)
    own_weights = own_counts * _inverse_frequencies(own) if weighted else np.ones(len(own))
    weights = counts * _inverse_frequencies(keys) if weighted else np.ones(len(keys))
    products = np.bincount(rows, weights * np.append(own_weights, 0)[_positions(own, keys)], len(candidates))
    lengths = np.sqrt(np.bincount(rows, weights**2, len(candidates)) * (own_weights**2).sum())
    return np.asarray(products / np.maximum(lengths, 1e-12))


def repeats(pair: Examples, candidates: Examples) -> NDArray[np.bool_]:
    """Which candidates are the pair itself, in either order, give or take a few words at the edges."""
    size = len(pair.words)
    edges = candidates.bounds[::2]
    slack = max(2, size // 5)
    strangers = np.flatnonzero(~_maybe_among(pair.words, candidates.words))
    found = (np.abs(np.diff(edges) - size) <= slack) & (np.diff(strangers.searchsorted(edges)) <= slack)
    first, second = _arguments(pair, 0)
    for row in found.nonzero()[0].tolist():
        one, other = _arguments(candidates, row)
        found[row] = (_nested(first, one) and _nested(second, other)) or (
            _nested(first, other) and _nested(second, one)
        )
        if found[row]:
            found[row] = np.isin(candidates.words[edges[row] : edges[row + 1]], pair.words, invert=True).sum() <= slack
    return np.asarray(found)


def _arguments(examples: Examples, row: int) -> tuple[bytes, bytes]:
    start, middle, end = examples.bounds[2 * row : 2 * row + 3]
    return examples.words[start:middle].tobytes(), examples.words[middle:end].tobytes()


def _nested(one: bytes, other: bytes) -> bool:
    return one in other or other in one


def _tagged(examples: Examples, size: int) -> NDArray[np.uint64]:
    """Each phrase as one number, its example's row above its key, in rising order."""
    keys, arguments = examples.phrases(size)
    arguments >>= 1
    keys >>= _DROPPED_BITS
    keys |= arguments.view(np.uint64) << _KEY_BITS
    keys.sort()
    return keys


def _terms(examples: Examples, size: int) -> tuple[Ints, Ints, Ints]:
    """Each example's distinct phrases in rising order: their keys, rows and counts."""
    tagged = _tagged(examples, size)
    starts = run_starts(tagged)
    distinct = tagged[starts]
    return distinct & _KEY_MASK, (distinct >> _KEY_BITS).astype(np.intp), np.diff(starts, append=len(tagged))


def _maybe_among(few: Ints, keys: Ints) -> NDArray[np.bool_]:
    """True for every key that is one of the few, and seldom for another. Far quicker than a search."""
    seen = np.zeros(2**16, bool)
    seen[few.astype(np.uint16)] = True
    return seen.take(keys.astype(np.uint16))


def _positions(ordered: Ints, keys: Ints) -> Ints:
    """Where each key stands in `ordered`, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = ordered[:-1].searchsorted(keys)
    return np.where(ordered[places] == keys, places, -1)


@cache
def _frequency_table() -> tuple[Ints, Floats]:
    known = list(lexicon().frequency)
    keys = phrase_keys(word_hashes(known), 1) >> _DROPPED_BITS
    order = keys.argsort()
    return keys[order], np.array([*(inverse_frequency(known[row]) for row in order), inverse_frequency("")])


def _inverse_frequencies(keys: Ints) -> Floats:
    known, values = _frequency_table()
    return values[_positions(known, keys)]
