"""The shipped weights and settings on the real `roberta-base`, which the first test downloads."""

import csv
import json
import random
from pathlib import Path

import pytest
from speeches import some_pairs

from implicata import Classifier, Settings
from implicata.annotation.relatedness import FITTED
from implicata.senses import LEVEL1

EXAMPLES = Path(__file__).parents[1] / "examples" / "pairs.csv"


@pytest.fixture(scope="module")
def classifier():
    return Classifier(progress=False)


def test_the_readme_command_gets_most_examples_right(command):
    result = command("classify", EXAMPLES)
    assert result.returncode == 0, result.stderr
    with EXAMPLES.open() as file:
        golds = [row["sense"] for row in csv.DictReader(file)]
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert sum(gold.startswith(row["sense"]) for gold, row in zip(golds, rows, strict=True)) >= len(golds) - 1
    assert all(row["evidence"][0]["source"].startswith("sotu/") for row in rows)


@pytest.mark.parametrize(
    ("arg1", "arg2", "sense"),
    [
        ("I could not open the door.", "I had lost my key.", "Contingency.Cause.Reason"),
        ("Demand collapsed in the spring.", "The factory had to lay off half its staff.", "Contingency.Cause.Result"),
        ("He graduated in 1982.", "Two years later he moved to Lima.", "Temporal.Asynchronous.Precedence"),
        ("Some of the guests loved the soup.", "Others hated it.", "Comparison.Contrast"),
        ("The hotel has a pool.", "It has a small gym.", "Expansion.Conjunction"),
    ],
)
def test_clear_cases_between_sentences(classifier, arg1, arg2, sense):
    prediction = classifier.classify(arg1, arg2)
    assert (prediction.sense3 or prediction.sense2) == sense


@pytest.mark.parametrize(
    ("arg1", "arg2", "sense"),
    [
        ("The phone rang", "while I was washing the dishes.", "Temporal"),
        ("Cats are mostly solitary", "while dogs live in packs.", "Comparison"),
    ],
)
def test_the_encoder_settles_an_ambiguous_connective(classifier, arg1, arg2, sense):
    prediction = classifier.classify(arg1, arg2)
    assert (prediction.explicit, prediction.connective, prediction.sense) == (True, "while", sense)


def test_learning_picks_up_a_users_own_convention(classifier):
    pairs = [(arg1, arg2) for arg1, _ in some_pairs(70) for arg2 in ("Nobody agreed.", "They cheered.")]
    senses = ["Temporal", "Comparison"] * 70
    learned = Classifier(learn=True, progress=False).fit(pairs[:110], senses[:110])
    assert learned.score(pairs[110:], senses[110:]) > 0.8 > 0.3 > classifier.score(pairs[110:], senses[110:])


def test_learning_fits_the_vote_that_its_own_pairs_take_part_in():
    pairs = some_pairs(150)
    senses = random.Random(0).choices(LEVEL1, k=len(pairs))
    learned = Classifier(learn=True, progress=False).fit(pairs, senses)
    assert learned.tuning_.after.accuracy == learned.score(pairs, senses)


def test_states_are_the_same_to_the_bit_alone_or_in_a_batch(classifier):
    pairs = some_pairs(120)
    together = classifier.encoder.read(pairs).states
    for at in range(0, len(pairs), 7):
        assert (classifier.encoder.read(pairs[at : at + 1]).states[0] == together[at]).all()


def test_at_most_200_numbers_were_set_on_implicit_labels():
    settings = Settings.shipped()
    fitted = [number for table in (settings.priors, settings.exponents) for row in table.values() for number in row]
    assert len([settings.alpha, settings.beta, settings.gamma, settings.top_n, settings.vote_exponent, *fitted]) <= 200
    assert settings.learned is None


def test_the_score_for_no_relation_was_fitted_to_these_weights(classifier):
    assert json.loads(FITTED.read_text())["fingerprint"] == classifier.encoder.fingerprint
