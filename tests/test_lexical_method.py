"""The published method, against an example worked out from its formulas."""

import math

import pytest

from implicata import Classifier, Pair, Settings, build_index
from implicata.retrieval.queries import inverse_frequency, make_queries

PAIR = ("The road froze", "We stayed home")
# Queries: {the road, road froze} × {we stayed, stayed home}.
A = "The road froze solid, so we stayed inside."  # Contingency: (the road, we stayed), (road froze, we stayed)
B = "The road was long, but we stayed cheerful."  # Comparison: (the road, we stayed)
C = "They closed the road, so they stayed home."  # Contingency: (the road, stayed home)
WRONG_SIDES = "We stayed home today, because the road froze hard at dawn."

# T/S is 2/2 for "the road" and "we stayed", and 1/2 for "road froze" and "stayed home".
# "the road" and "we stayed" each found Contingency twice in three; the other two found nothing else.
ROWS = [  # candidate, sense, Jaccard of bigrams, relevance, confidence
    ("A", "Contingency", 3 / 6, 1 * 1, 2 / 3 * 2 / 3),
    ("A", "Contingency", 3 / 6, 1 / 2 * 1, 1 * 2 / 3),
    ("B", "Comparison", 2 / 7, 1 * 1, 1 / 3 * 1 / 3),
    ("C", "Contingency", 2 / 7, 1 * 1 / 2, 2 / 3 * 1),
]
PRIORS = {"Comparison": 0.4, "Contingency": 0.2, "Expansion": 0.3, "Temporal": 0.1}
OPENING = {"A": "The road froze solid", "B": "The road was long", "C": "They closed the road"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worked")
    (folder / "text.txt").write_text("\n\n".join([A, B, C, WRONG_SIDES]))
    build_index([folder / "text.txt"], folder / "index", method="lexical", progress=False)
    return folder / "index"


def classify(index, pair=PAIR, **settings):
    chosen = Settings("lexical", priors={"any": PRIORS}, **settings)
    return Classifier(settings=chosen, index=index, evidence="all").classify(*pair)


@pytest.mark.parametrize(
    ("mix", "top_n", "order", "sense"),
    [
        ((0.5, 0.3, 0.2), 3, "ACB", "Contingency"),
        ((0.2, 0.7, 0.1), 3, "ABC", "Contingency"),
        ((0.2, 0.7, 0.1), 2, "AB", "Comparison"),
        ((0.2, 0.7, 0.1), 1, "A", "Contingency"),
    ],
)
def test_the_worked_example(index, mix, top_n, order, sense):
    totals = [sum(row[part] for row in ROWS) for part in (2, 3, 4)]
    scaled = [(row[0], [score / total for score, total in zip(row[2:], totals, strict=True)]) for row in ROWS]
    scaled.sort(key=lambda row: sum(weight * score for weight, score in zip(mix, row[1], strict=True)))
    best_scores = dict(scaled)
    votes = dict.fromkeys(PRIORS, 0.0)
    for rank, name in enumerate(order, 1):
        voted = next(row[1] for row in ROWS if row[0] == name)
        votes[voted] += PRIORS[voted] / math.log(rank + 1)

    prediction = classify(index, alpha=mix[0], beta=mix[1], gamma=mix[2], top_n=top_n)

    assert [voter.arg1 for voter in prediction.evidence] == [OPENING[name] for name in order]
    for voter, name in zip(prediction.evidence, order, strict=True):
        assert [voter.similarity, voter.relevance, voter.confidence] == pytest.approx(best_scores[name])
    expected = {name: vote / sum(votes.values()) for name, vote in votes.items()}
    assert prediction.probabilities == pytest.approx(expected, abs=1e-9)
    assert prediction.sense == sense


@pytest.mark.parametrize("measure", ["boolean", "tfidf"])
def test_the_cosines(index, measure):
    def vector(text):
        words = text.lower().split()
        weigh = (lambda word: words.count(word) / len(words) * inverse_frequency(word)) if measure == "tfidf" else bool
        return {word: weigh(word) for word in words}

    def cosine(one, other):
        product = sum(value * other.get(word, 0) for word, value in one.items())
        return product / math.hypot(*one.values()) / math.hypot(*other.values())

    voters = classify(index, similarity=measure).evidence
    expected = [cosine(vector(" ".join(PAIR)), vector(f"{each.arg1} {each.arg2[:-1]}")) for each in voters]
    assert len(voters) == 3
    assert [each.similarity / voters[0].similarity for each in voters] == pytest.approx(
        [value / expected[0] for value in expected]
    )


@pytest.mark.parametrize(
    ("kind", "left"),
    [
        ("bigram", "the old|old road|road to|to the|the harbour|harbour froze|froze overnight"),
        ("trigram", "the old road|old road to|road to the|to the harbour|the harbour froze|harbour froze overnight"),
        ("unigram", "the|old|road|to|harbour|froze|overnight"),
        ("content", "old|road|harbour|froze|overnight"),
        ("tfidf", "old|road|harbour|froze|overnight"),
    ],
)
def test_the_five_kinds_of_query(index, kind, left):
    queries = make_queries(Pair("The old road to the harbour froze overnight.", "We stayed home."), kind)
    assert queries.left == tuple(left.split("|"))
    found = classify(index, ("The road froze.", "We stayed inside all week long that year."), queries=kind).evidence
    assert OPENING["A"] in [voter.arg1 for voter in found]


def test_a_pair_without_candidates_has_no_answer(index):
    prediction = classify(index, ("Bees make honey", "Wasps do not"))
    assert (prediction.sense, prediction.note) == (None, "no example was found for this pair")


def test_a_pair_is_not_its_own_evidence(index):
    voters = classify(index, ("The road froze solid.", "We stayed inside.")).evidence
    assert [voter.arg1 for voter in voters] == [OPENING["B"]]
