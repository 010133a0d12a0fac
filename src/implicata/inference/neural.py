"""The default scores, which rest on relation vectors."""

import numpy as np
from numpy.typing import NDArray

from implicata.inference.head import VECTOR_LENGTH
from implicata.inference.overlap import jaccard
from implicata.inference.scores import COMMONEST, TOP_LEVEL, Scored, relevance
from implicata.retrieval.connectives import CONNECTIVES, CUES, STATED
from implicata.retrieval.examples import Examples, Floats, Ints
from implicata.retrieval.source import Hits

CUE_SENSE = np.array([STATED.index(CONNECTIVES[cue].senses[0]) for cue in CUES])
_CUE_STATES = np.eye(len(STATED))[CUE_SENSE]
_CUE_STATES_TOP = np.eye(TOP_LEVEL.max() + 1)[TOP_LEVEL[CUE_SENSE]]
# Before the encoder has its say, each further sense of a connective is taken to be half as likely.
_ODDS = np.array(
    [
        [0.5 ** row.senses.index(sense) if sense in row.senses else 0 for sense in STATED]
        for row in CONNECTIVES.values()
    ]
)
_WORD_OVERLAP = 0.1
"""How much shared bigrams add to the cosine, so that among equals the example that reads alike wins."""


def sense_odds(connectives: Ints, vectors: NDArray[np.uint8]) -> Floats:
    """For each example, the probability of each of its connective's senses, given its arguments."""
    odds = _ODDS[connectives] * (vectors.astype(float) ** 2 @ _CUE_STATES + 1)
    return np.asarray(odds / odds.sum(1, keepdims=True))


_SETTLED_BY_ENCODER = np.array([row.cue is None for row in CONNECTIVES.values()])


def stated_senses(connectives: Ints, vectors: NDArray[np.uint8]) -> Ints:
    """The sense each example votes for. The encoder settles "while", "since", "as" and their like."""
    stated = COMMONEST[connectives]
    open_cases = np.flatnonzero(_SETTLED_BY_ENCODER[connectives])
    stated[open_cases] = sense_odds(connectives[open_cases], vectors[open_cases]).argmax(1)
    return stated


def score(pair: Examples, vector: NDArray[np.uint8], hits: Hits, voices: Floats) -> Scored:
    """A row for each candidate. Each score is scaled to [0, 1] within the pair."""
    candidates = hits.examples
    assert candidates.vectors is not None
    vectors = candidates.vectors.astype(float)
    stated = stated_senses(candidates.connectives, candidates.vectors)
    rows = np.arange(len(candidates))
    scores = np.zeros((3, len(candidates)))
    scores[0] = vectors @ vector / VECTOR_LENGTH**2 + _WORD_OVERLAP * jaccard(pair, candidates)
    np.maximum.at(scores[1], hits.example, relevance(hits))
    scores[2] = (vectors**2 @ _CUE_STATES_TOP)[rows, TOP_LEVEL[stated]]
    scores -= scores.min(1, keepdims=True)
    scores /= np.maximum(scores.max(1, keepdims=True), 1e-300)
    return Scored(candidates, stated, voices[stated], scores, rows)
