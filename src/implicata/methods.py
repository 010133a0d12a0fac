"""The two methods. Each turns a batch of pairs, and what remote sources found for them, into scored candidates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from implicata.inference import lexical, neural
from implicata.inference.ballots import BALLOT_SENSES, USUAL_BALLOT
from implicata.inference.encoder import Encoder, Reading
from implicata.inference.learned import Learned
from implicata.inference.overlap import as_examples, repeats
from implicata.inference.scores import Scored, Similarity, without
from implicata.retrieval.connectives import CONNECTIVES, CUES
from implicata.retrieval.examples import CONNECTIVE_NUMBERS, Examples, Floats
from implicata.retrieval.index import LocalIndex
from implicata.retrieval.queries import Queries
from implicata.retrieval.source import Hits, merged
from implicata.retrieval.table import Table
from implicata.types import Example

MOST_ENCODED = 64
"""Candidates of a remote source that the neural method encodes for one pair: its first ones."""


class Findings(NamedTuple):
    scored: Scored | None
    """None when there is no candidate."""
    shortened: bool
    state: NDArray[np.float32] | None = None
    """The encoder's state at the mask."""
    remote: Sequence[Hits] = ()
    """What remote sources found, with its vectors."""


def _others(pair: Examples, results: Sequence[Hits]) -> Hits:
    """Everything found, less the passages that only repeat the pair."""
    hits = merged(results)
    repeating = repeats(pair, hits.examples)
    return without(hits, repeating) if repeating.any() else hits


def _numbers(examples: Sequence[Example]) -> NDArray[np.intp]:
    return np.array([CONNECTIVE_NUMBERS[example.connective] for example in examples], np.intp)


class Lexical:
    def __init__(self, index: LocalIndex | None, measure: str) -> None:
        self._index, self._measure = index, cast(Similarity, measure)

    def find(self, batch: Sequence[Queries], remote: Sequence[Sequence[Hits]]) -> list[Findings]:
        local = [[hits] for hits in self._index.search(batch)] if self._index else [[] for _ in batch]
        found = []
        for queries, near, far in zip(batch, local, remote, strict=True):
            pair = as_examples(queries.pair)
            hits = _others(pair, [*near, *far])
            scored = lexical.score(pair, hits, self._measure) if len(hits.examples) else None
            found.append(Findings(scored, queries.shortened))
        return found

    def ballot_odds(self, examples: Sequence[Example]) -> Floats:
        """An explicit relation has its connective's commonest sense."""
        return np.eye(len(BALLOT_SENSES)).take(USUAL_BALLOT[_numbers(examples)], axis=0)


class Neural:
    def __init__(self, table: Table | None, encoder: Encoder, learned: Learned | None) -> None:
        self._table, self.encoder, self._learned = table, encoder, learned
        tables = [each for each in (table, learned and learned.table()) if each]
        self._tables = [(each, neural.neighbours(each.examples)) for each in tables]

    def taught(self, learned: Learned) -> "Neural":
        return Neural(self._table, self.encoder, learned)

    def find(self, batch: Sequence[Queries], remote: Sequence[Sequence[Hits]]) -> list[Findings]:
        reading = self.encoder.read([queries.pair for queries in batch])
        return self.compared(batch, reading, [list(map(self._encoded, far)) for far in remote])

    def compared(self, batch: Sequence[Queries], reading: Reading, remote: Sequence[Sequence[Hits]]) -> list[Findings]:
        """The rest of `find`, once the pairs and their remote hits are encoded."""
        fits = neural.fits(reading.vectors, self._learned.shifts(reading.states) if self._learned else None)
        nearest = [(table, near.nearest(reading.vectors, neural.NEIGHBOURS)) for table, near in self._tables]
        found = []
        for at, (queries, far) in enumerate(zip(batch, remote, strict=True)):
            pair = as_examples(queries.pair)
            local = [table.hits(queries, also=rows[at]) for table, rows in nearest]
            hits = _others(pair, [*local, *far])
            scored = neural.score(pair, reading.vectors[at], fits[at], hits) if len(hits.examples) else None
            found.append(Findings(scored, reading.shortened[at], reading.states[at], far))
        return found

    def ballot_odds(self, examples: Sequence[Example]) -> Floats:
        """The encoder weighs the senses of connectives that have several."""
        unsure = [at for at, each in enumerate(examples) if len(CONNECTIVES[each.connective].senses) > 1]
        vectors = np.zeros((len(examples), len(CUES)), np.uint8)
        vectors[unsure] = self.encoder.read([(examples[at].arg1, examples[at].arg2) for at in unsure]).vectors
        return neural.ballot_odds(_numbers(examples), vectors)

    def _encoded(self, hits: Hits) -> Hits:
        hits = without(hits, np.arange(len(hits.examples)) >= MOST_ENCODED)
        texts = hits.examples.texts(range(len(hits.examples)))
        vectors = self.encoder.read([(example.arg1, example.arg2) for example in texts]).vectors
        return replace(hits, examples=replace(hits.examples, vectors=vectors))
