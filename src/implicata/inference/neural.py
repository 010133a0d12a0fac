"""The default scores, which rest on relation vectors."""

import numpy as np
from numpy.typing import NDArray

from implicata.inference.ballots import BALLOT_SENSES, TOP_LEVEL, USUAL_BALLOT
from implicata.inference.head import VECTOR_LENGTH
from implicata.inference.overlap import jaccard
from implicata.inference.scores import Scored, relevance
from implicata.retrieval.connectives import CONNECTIVES, CUES
from implicata.retrieval.examples import Examples, Floats, Ints
from implicata.retrieval.neighbours import Neighbours
from implicata.retrieval.source import Hits
from implicata.senses import LEVEL1

VOTERS_PER_CUE = 3
"""So that the mix of connectives in a source does not decide the answer."""
NEIGHBOURS = VOTERS_PER_CUE + 1
"""Nearest examples of each cue that join what the queries find. One may turn out to be the pair itself."""
WORD_OVERLAP = 0.1
"""How much shared bigrams add to the cosine, so that among equals the example that reads alike wins."""
_LEAST_FIT = 2e-4
"""Added to each probability: below it, the encoder's figures are noise."""

_IS_AMBIGUOUS = np.array([row.cue is None for row in CONNECTIVES.values()])
_TOP_LEVEL_OF_CUE = np.eye(len(LEVEL1))[TOP_LEVEL[: len(CUES)]]
# Before the encoder has its say, each further sense of a connective is taken to be half as likely.
_ODDS = np.array(
    [
        [0.5 ** row.senses.index(sense) if sense in row.senses else 0 for sense in BALLOT_SENSES]
        for row in CONNECTIVES.values()
    ]
)


def fits(vectors: NDArray[np.uint8], shifts: Floats | None = None) -> Floats:
    """For each pair, the head's probability of each ballot. `shifts` adapt its logits."""
    chances = np.full((len(vectors), len(BALLOT_SENSES)), _LEAST_FIT)
    chances[:, : len(CUES)] += (vectors / VECTOR_LENGTH) ** 2
    return chances if shifts is None else chances * np.exp(shifts)


def ballot_odds(connectives: Ints, vectors: NDArray[np.uint8]) -> Floats:
    """For each example, the probability of each ballot that its connective allows, given its arguments."""
    odds = _ODDS[connectives] * fits(vectors)
    return np.asarray(odds / odds.sum(1, keepdims=True))


def ballots(connectives: Ints, vectors: NDArray[np.uint8]) -> Ints:
    """What each example votes for. The encoder settles "while", "since", "as" and their like."""
    chosen = USUAL_BALLOT[connectives]
    unsure = np.flatnonzero(_IS_AMBIGUOUS[connectives])
    chosen[unsure] = ballot_odds(connectives[unsure], vectors[unsure]).argmax(1)
    return chosen


def neighbours(examples: Examples) -> Neighbours:
    assert examples.vectors is not None
    return Neighbours(examples.vectors, ballots(examples.connectives, examples.vectors))


def score(pair: Examples, vector: NDArray[np.uint8], fit: Floats, hits: Hits) -> Scored:
    """A row for each candidate. Each score is scaled to [0, 1] within the pair."""
    candidates = hits.examples
    assert candidates.vectors is not None
    vectors = candidates.vectors.astype(float)
    chosen = ballots(candidates.connectives, candidates.vectors)
    rows = np.arange(len(candidates))
    scores = np.zeros((3, len(candidates)))
    scores[0] = vectors @ vector / VECTOR_LENGTH**2 + WORD_OVERLAP * jaccard(pair, candidates)
    np.maximum.at(scores[1], hits.example, relevance(hits))
    scores[2] = (vectors**2 @ _TOP_LEVEL_OF_CUE)[rows, TOP_LEVEL[chosen]]
    scores -= scores.min(1, keepdims=True)
    scores /= np.maximum(scores.max(1, keepdims=True), 1e-300)
    return Scored(candidates, chosen, scores, rows, fit, VOTERS_PER_CUE)
