"""The default method's promises, on a tiny encoder."""

import math
import random
from collections import Counter
from dataclasses import replace

import pytest
from sklearn.linear_model import Ridge
from speeches import some_pairs

from implicata import Classifier, Settings, build_index
from implicata.ranking.tally import SMOOTHING
from implicata.retrieval.connectives import CUES
from implicata.senses import LEVEL1, LEVEL2, LEVEL2_PDTB2

PAIRS = some_pairs(40)


def predictions(tiny, pairs=PAIRS, **options):
    classifier = Classifier(**tiny, progress=False, **options)
    return list(classifier.classify_many(pairs, assume_implicit=True))


def recomputed(prediction, settings, senses):
    """The formula of docs/method.md, from nothing but the listed evidence and the settings."""
    by_cue = Counter()
    for voter in prediction.evidence:
        if voter.cue:
            by_cue[voter.cue] += voter.weight
    leads = {cue: math.log(vote / settings.usual_votes.get(cue, 1)) for cue, vote in by_cue.items()}
    loadings = {cue: [factor[cue] for factor in settings.factors] or [0] for cue in CUES}
    regression = Ridge(alpha=1).fit([loadings[cue] for cue in leads], list(leads.values()))
    leads = dict(zip(CUES, regression.predict(list(loadings.values())), strict=True)) | leads
    leads = {cue: lead - sum(leads.values()) / len(leads) for cue, lead in leads.items()}
    rows = (settings.priors.get(name, {}) for name in (prediction.form, "any"))
    priors = next((row for row in rows if row.keys() & set(senses)), dict.fromkeys(senses, 1))
    scores = {}
    for sense in senses:
        exponents = settings.exponents.get(sense, {})
        vote = sum(voter.weight for voter in prediction.evidence if f"{voter.stated}.".startswith(f"{sense}."))
        scores[sense] = (
            priors.get(sense, 1e-4)
            * (vote + SMOOTHING) ** settings.vote_exponent
            * math.exp(sum(exponents.get(cue, 0) * lead for cue, lead in leads.items()))
        )
    return {sense: score / sum(scores.values()) for sense, score in scores.items()}


@pytest.mark.parametrize("settings", [Settings.shipped(), replace(Settings.shipped(), top_n=20), Settings(top_n=7)])
def test_probabilities_follow_from_the_listed_evidence(tiny, settings):
    pairs = [*PAIRS, ("We left early", "to catch the train"), ("She sat down", "and wrote a letter")]
    for prediction in predictions(tiny, pairs, evidence="all", settings=settings):
        assert prediction.probabilities == pytest.approx(recomputed(prediction, settings, LEVEL1))
        children = [sense for sense in LEVEL2 if sense.startswith(prediction.sense)]
        for sense, share in recomputed(prediction, settings, children).items():
            assert prediction.probabilities2[sense] == pytest.approx(share * prediction.probability)


def test_voters_are_ranked_by_quality_and_capped_for_each_cue(tiny):
    settings = Settings(alpha=0.5, beta=0.2, gamma=0.3, top_n=60)
    for prediction in predictions(tiny, evidence="all", settings=settings):
        voters = prediction.evidence
        quality = [0.5 * each.similarity + 0.2 * each.relevance + 0.3 * each.confidence for each in voters]
        assert quality == pytest.approx(sorted(quality, reverse=True), abs=1e-8)
        assert [each.rank for each in voters] == list(range(1, 61))
        assert max(Counter(each.cue for each in voters).values()) == 3
        assert sum(each.weight for each in voters) == pytest.approx(1)


@pytest.mark.parametrize(("connective", "sense"), [("because", "Contingency"), ("but", "Comparison")])
def test_the_evidence_decides(tiny, tmp_path, connective, sense):
    lines = (f"We sold {number} boats that year, {connective} we had {number} debts." for number in range(20))
    (tmp_path / "text.txt").write_text("\n\n".join(lines))
    build_index([tmp_path / "text.txt"], tmp_path / "index", **tiny, progress=False)
    found = predictions(tiny, [pair for pair in PAIRS if not pair[1].startswith("And")], index=tmp_path / "index")
    assert {prediction.sense for prediction in found if prediction.form == "sentences"} == {sense}
    assert all(prediction.note.startswith("thin evidence") for prediction in found if not prediction.shortened)


def test_an_answer_depends_on_no_other_pair_order_or_thread_count(tiny):
    together = predictions(tiny, evidence="all", threads=1)
    order = random.Random(0).sample(range(len(PAIRS)), len(PAIRS))
    assert predictions(tiny, [PAIRS[at] for at in order], evidence="all", threads=3) == [together[at] for at in order]
    assert predictions(tiny, PAIRS[20:21], evidence="all") == together[20:21]


def test_a_pair_is_not_its_own_evidence(tiny):
    voter = predictions(tiny, PAIRS[:1])[0].evidence[0]
    (again,) = predictions(tiny, [(voter.arg1, voter.arg2)], evidence="all")
    assert again.evidence
    assert (voter.arg1, voter.arg2) not in [(each.arg1, each.arg2) for each in again.evidence]


@pytest.mark.parametrize(("inventory", "senses"), [("pdtb3", LEVEL2), ("pdtb2", LEVEL2_PDTB2)])
def test_the_levels_agree(tiny, inventory, senses):
    for each in predictions(tiny, level=2, inventory=inventory):
        assert tuple(each.probabilities2) == senses
        assert each.label == each.sense2
        assert each.sense2.startswith(f"{each.sense}.")
        assert each.sense3 is None or each.sense3.startswith(f"{each.sense2}.")
        below = sum(chance for sense, chance in each.probabilities2.items() if sense.startswith(each.sense))
        assert below == pytest.approx(each.probabilities[each.sense])


@pytest.mark.parametrize(
    ("sense", "pair", "connectives"),
    [
        ("Contingency.Cause.Reason", ("We left.", "It was late."), {"because"}),
        ("Contingency.Cause.Result", ("It was late.", "We left."), {"so", "therefore", "as a result"}),
        ("Contingency.Cause.Result", ("It rained,", "flooding the yard."), {"thereby"}),
        ("Contingency.Purpose.Arg2-as-goal", ("We left", "to catch the bus."), {"in order"}),
        ("Temporal.Asynchronous.Succession", ("We left.", "We had eaten."), {"previously"}),
        ("Temporal.Asynchronous.Precedence", ("We ate", "and left."), {"then", "later"}),
    ],
)
def test_the_connective_agrees_with_the_direction_and_fits_the_form(tiny, sense, pair, connectives):
    levels = [".".join(sense.split(".")[:depth]) for depth in (1, 2, 3)]
    settings = replace(Settings(), priors={"any": dict.fromkeys(levels, 1e6)})
    (prediction,) = predictions(tiny, [pair], settings=settings)
    assert prediction.sense3 == sense
    assert prediction.connective in connectives


def test_below_the_least_probability_it_abstains(tiny):
    sure = predictions(tiny)
    least = sorted(each.probability for each in sure)[len(sure) // 2]
    for before, after in zip(sure, predictions(tiny, min_probability=least), strict=True):
        assert after.probabilities == before.probabilities
        assert after.sense == (before.sense if before.probability >= least else None)
        assert after.sense or after.note.startswith("abstained")


def test_decomposed_accents_change_nothing(tiny):
    composed, decomposed = predictions(tiny, [(f"We left Z{vowel}rich.", "It was late.") for vowel in ("ü", "u\u0308")])
    assert composed == decomposed
