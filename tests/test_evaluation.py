import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from implicata import InputError
from implicata.evaluation.answers import Answer
from implicata.evaluation.calibration import by_threshold, calibration
from implicata.evaluation.dataset import Dataset
from implicata.evaluation.labels import at_level, inventory_of, parse_senses
from implicata.evaluation.metrics import Gold
from implicata.evaluation.scoring import Scorer
from implicata.evaluation.significance import intervals, paired_test
from implicata.formats.relation import Relation
from implicata.senses import LEVEL1, LEVEL2_PDTB2, WHOLE_SENSES


def scored(gold, predicted):
    dataset = Dataset.of([Relation("A.", "B.", label=label) for label in gold], "made")
    return Scorer(dataset).score([Answer(sense) for sense in predicted])


@pytest.mark.parametrize(
    ("label", "senses"),
    [
        (" contingency.cause.RESULT ", ("Contingency.Cause.Result",)),
        ("Temporal; comparison ;Temporal;", ("Temporal", "Comparison")),
        (["Expansion.Alternative.Chosen alternative", "EntRel"], ("Expansion.Alternative.Chosen alternative",)),
        ("contingency.pragmatic_cause", ("Contingency.Pragmatic cause",)),
        ("Contingency.Cause+belief.Reason+belief", ("Contingency.Cause+Belief.Reason+Belief",)),
        ("expansion.exception.arg2-as-except", ("Expansion.Exception.Arg2-as-excpt",)),
        *((nothing, ()) for nothing in ("", " ", "norel", None, float("nan"), [])),
    ],
)
def test_labels(label, senses):
    assert parse_senses(label) == senses


def test_every_sense_that_we_predict_is_a_label():
    assert parse_senses([*WHOLE_SENSES, *LEVEL2_PDTB2]) == tuple(dict.fromkeys([*WHOLE_SENSES, *LEVEL2_PDTB2]))


@pytest.mark.parametrize("label", ["Contingancy", "Temporal.Contrast", "causal", "Expansion.Conjunction.X", 3])
def test_an_unknown_label_is_never_given_a_class(label):
    with pytest.raises(InputError, match=f"'{label}' is not a sense"):
        parse_senses(label)


def test_the_inventory_is_the_one_that_the_data_uses():
    assert inventory_of(["Contingency.Cause.Reason", "Expansion"]) == "pdtb3"
    assert inventory_of(["Contingency.Cause.Reason", "Temporal.Synchrony"]) == "pdtb2"
    senses = ["Contingency.Condition", "Expansion.Level-of-detail.Arg2-as-detail"]
    assert at_level(senses, 2, "pdtb2") == ("Expansion.Restatement",)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(LEVEL1), st.sampled_from([*LEVEL1, None])), min_size=1, max_size=30))
def test_figures_agree_with_scikit_learn(items):
    gold, predicted = zip(*items, strict=True)
    figures = scored(gold, predicted)
    names = sorted({*gold, *predicted} - {None})
    predicted = [sense or "none" for sense in predicted]
    theirs = metrics.precision_recall_fscore_support(gold, predicted, labels=names, zero_division=0)
    ours = [[figures["classes"][name][key] for name in names] for key in ("precision", "recall", "f1", "gold")]
    np.testing.assert_allclose(ours, theirs)
    assert figures["macro_f1"] == pytest.approx(theirs[2].mean())
    assert figures["accuracy"] == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert (
        figures["confusion"]["counts"]
        == metrics.confusion_matrix(gold, predicted, labels=[*LEVEL1, "none"])[:4].tolist()
    )
    assert figures["baselines"]["majority"]["accuracy"] == max(map(gold.count, LEVEL1)) / len(gold)


def test_a_match_is_credited_to_its_class_and_a_miss_charged_to_the_first():
    figures = scored(["Comparison;Temporal"] * 2, ["Temporal", "Expansion"])
    assert {name: (each["gold"], each["predicted"]) for name, each in figures["classes"].items()} == {
        "Comparison": (1, 0),
        "Expansion": (0, 1),
        "Temporal": (1, 1),
    }


def test_the_form_baseline_reads_only_the_texts():
    rows = [("We stopped", "to buy bread.", "Contingency"), ("It rained.", "The shop shut.", "Temporal")]
    dataset = Dataset.of([Relation(arg1, arg2, label=label) for arg1, arg2, label in rows], "made")
    assert Scorer(dataset).baselines()["form"]["accuracy"] == 0.5


@pytest.fixture(scope="module")
def runs():
    random = np.random.default_rng(1)
    truth = random.choice(4, 300, p=[0.1, 0.3, 0.4, 0.2])
    ours, theirs = (np.where(random.random(300) < skill, truth, random.choice(4, 300)) for skill in (0.6, 0.52))
    return Gold.of([[LEVEL1[at]] for at in truth], LEVEL1), truth, ours, theirs


def plain_macro_f1(truth, predicted, axis=-1):
    scores = [
        2 * ((truth == at) & (predicted == at)).sum(axis) / ((truth == at).sum(axis) + (predicted == at).sum(axis))
        for at in range(4)
    ]
    return np.mean(scores, axis=0)


def test_intervals_agree_with_scipys_bootstrap(runs):
    gold, truth, ours, _ = runs
    theirs = stats.bootstrap(
        (truth, ours), plain_macro_f1, paired=True, method="percentile", n_resamples=3000, random_state=0
    )
    assert intervals(gold.confusion(ours))["macro_f1"] == pytest.approx(theirs.confidence_interval, abs=0.006)


def test_the_paired_test_agrees_with_scipys(runs):
    gold, truth, ours, theirs = runs
    found = paired_test(gold, ours, theirs)
    wins, losses = (int(((one == truth) & (other != truth)).sum()) for one, other in ((ours, theirs), (theirs, ours)))
    assert found["accuracy"]["difference"] == pytest.approx((wins - losses) / 300)
    assert found["accuracy"]["p_value"] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, abs=0.015)

    def lead(one, other, axis):
        return plain_macro_f1(truth, one, axis) - plain_macro_f1(truth, other, axis)

    expected = stats.permutation_test(
        (ours, theirs), lead, permutation_type="samples", n_resamples=5000, random_state=0
    )
    assert found["macro_f1"]["p_value"] == pytest.approx(expected.pvalue, abs=0.025)
    assert found["macro_f1"]["interval"][0] < expected.statistic < found["macro_f1"]["interval"][1]


def test_a_run_does_not_differ_from_itself(runs):
    gold, _, ours, _ = runs
    found = paired_test(gold, ours, ours)["macro_f1"]
    assert (found["difference"], found["interval"], found["p_value"]) == (0, [0, 0], 1)


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(2)
    chances = np.append(random.random(200), [0, 0.5, 1])
    right = random.random(203) < chances**2
    bins = calibration(chances, right)["bins"]
    ours = [[each[key] for each in bins] for key in ("accuracy", "probability")]
    np.testing.assert_allclose(ours, calibration_curve(right, chances, n_bins=10))


def test_calibration_error_and_coverage_by_hand():
    chances, right = np.array([0.95, 0.95, 0.95, 0.5]), np.array([True, True, False, False])
    assert calibration(chances, right)["ece"] == pytest.approx(3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.5)
    kept = {each["min_probability"]: (each["coverage"], each["accuracy"]) for each in by_threshold(chances, right, 5)}
    assert (kept[0.5], kept[0.6]) == ((4 / 5, 1 / 2), (3 / 5, 2 / 3))
