"""The published scores: shared words, productive queries, and the senses that a query's phrases go with."""

import numpy as np

from implicata.inference.ballots import TOP_LEVEL, USUAL_BALLOT
from implicata.inference.overlap import cosine, jaccard
from implicata.inference.scores import Scored, Similarity, relevance
from implicata.retrieval.examples import Examples, Floats, Ints
from implicata.retrieval.source import Hits
from implicata.senses import LEVEL1


def score(pair: Examples, hits: Hits, measure: Similarity) -> Scored:
    """A row for each match of a candidate and a query. Each score is divided by its sum over the rows."""
    candidates = hits.examples
    ballots = USUAL_BALLOT[candidates.connectives]
    similarity = jaccard(pair, candidates) if measure == "jaccard" else cosine(pair, candidates, measure == "tfidf")
    senses = TOP_LEVEL[ballots][hits.example]
    confidence = _sense_share(hits.left, senses) * _sense_share(hits.right, senses)
    order = hits.example.argsort(kind="stable")
    scores = np.array([similarity[hits.example], relevance(hits), confidence])[:, order]
    scores /= np.maximum(scores.sum(1, keepdims=True), 1e-300)
    first_rows = hits.example[order].searchsorted(np.arange(len(candidates)))
    return Scored(candidates, ballots, scores, first_rows)


def _sense_share(phrases: Ints, senses: Ints) -> Floats:
    """For each match, p(its sense | its phrase) among the matches of the queries that hold the phrase."""
    cells = phrases * len(LEVEL1) + senses
    return np.asarray(np.bincount(cells)[cells] / np.bincount(phrases)[phrases])
