"""Clause boundaries for `annotate`, from a small tagger that `training/clauses.py` trains on GUM."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from implicata.text.sentences import Span

WEIGHTS = Path(__file__).parent.parent / "data" / "clauses.safetensors"
ENDINGS, SHAPES = 1024, 8
"""Rows of the tables for a word's last letters and for its case. Row 0 of every table pads a sentence."""
PADDING = 8
"""Sentences are padded to a multiple of this, so that they run together and none depends on its batch."""

_TOKEN = re.compile(r"\w+(?:['’]\w+)*|--+|\.\.\.|\S")
_PLAIN = str.maketrans("‘’–23456789", "''—11111111")

Floats = NDArray[np.float32]


class Tags(NamedTuple):
    """For each token of a sentence: where it starts, and the log odds that something opens with it."""

    starts: list[int]
    clause: Floats
    connective: Floats
    """The word is, or is part of, a connective that joins two arguments."""
    implicit: Floats
    """The second argument of an implicit relation inside the sentence."""

    def boundaries(self) -> list[int]:
        """Where each clause starts."""
        return self.starts[:1] + [self.starts[at] for at in np.flatnonzero(self.clause > 0).tolist() if at]


def tokens(text: str, sentence: Span) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text, *sentence))


def plain(word: str) -> str:
    return word.lower().translate(_PLAIN)


def spelling(word: str) -> tuple[int, int]:
    """The rows for a word's ending and its shape, which are all that is known of a rare word."""
    ending = zlib.crc32(plain(word)[-3:].encode(errors="replace")) % (ENDINGS - 1) + 1
    shapes = (word.islower(), word.istitle(), word.isupper(), word.isdigit(), word.isalpha(), word[0].isalnum(), True)
    return ending, shapes.index(True) + 1


class Tagger:
    """Two bidirectional LSTM layers over words."""

    def __init__(self, path: Path = WEIGHTS) -> None:
        with safe_open(path, "numpy") as file:
            self._vocabulary = {word: row for row, word in enumerate(file.metadata()["words"].split(), 2)}
            names = [name for name in file.keys() if not name.endswith(".scale")]  # noqa: SIM118
            self._weights = {
                name: file.get_tensor(name) * file.get_tensor(f"{name}.scale").astype(np.float32) for name in names
            }
        self._rows = lru_cache(50_000)(lambda word: (self._vocabulary.get(plain(word), 1), *spelling(word)))

    def tag(self, text: str, sentences: Sequence[Span]) -> list[Tags]:
        words = [tokens(text, sentence) for sentence in sentences]
        by_length = defaultdict(list)
        for number, sentence in enumerate(words):
            by_length[padded(len(sentence))].append(number)
        tagged = {}
        for length, numbers in by_length.items():
            rows = np.zeros((length, len(numbers), 3), np.intp)
            for column, number in enumerate(numbers):
                if own_words := words[number]:
                    rows[: len(own_words), column] = [self._rows(word.group()) for word in own_words]
            # Rounded, because the last bits of a matrix product vary with the size of the batch.
            odds = self._odds(rows).round(2)
            for column, number in enumerate(numbers):
                own = odds[: len(words[number]), column]
                tagged[number] = Tags([word.start() for word in words[number]], *own.T)
        return [tagged[number] for number in range(len(words))]

    def _odds(self, rows: NDArray[np.intp]) -> Floats:
        weights = self._weights
        states = np.concatenate(
            [weights[table][rows[..., column]] for column, table in enumerate(("words", "endings", "shapes"))], -1
        )
        for layer in range(2):
            forward, backward = (self._lstm(f"{layer}.forward", states), self._lstm(f"{layer}.backward", states[::-1]))
            states = np.concatenate([forward, backward[::-1]], -1)
        return self._linear("output", states)

    def _linear(self, name: str, states: Floats) -> Floats:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[name].T + self._weights[f"{name}.bias"]
        return np.asarray(flat.reshape(*states.shape[:2], -1))

    def _lstm(self, name: str, inputs: Floats) -> Floats:
        recurrent = self._weights[f"{name}.recurrent"].T
        size = len(recurrent)
        outputs = np.zeros((len(inputs) + 1, inputs.shape[1], size), np.float32)
        cell = outputs[0]
        for step, driven in enumerate(self._linear(name, inputs)):
            gates = driven + outputs[step] @ recurrent
            opened = 0.5 * np.tanh(0.5 * gates) + 0.5
            cell = opened[:, size : 2 * size] * cell + opened[:, :size] * np.tanh(gates[:, 2 * size : 3 * size])
            outputs[step + 1] = opened[:, 3 * size :] * np.tanh(cell)
        return outputs[1:]


def padded(length: int) -> int:
    return (length // PADDING + 1) * PADDING


@cache
def tagger() -> Tagger:
    return Tagger()
