import json
from pathlib import Path

import pytest

from implicata import Settings

PAIRS = Path(__file__).parent.parent / "examples" / "pairs.csv"


@pytest.mark.parametrize("level", [1, 2])
def test_evaluate_gives_the_figures_that_tune_reports(cli, tiny_flags, tmp_path, level):
    def figures(*words):
        return json.loads(cli(*words, PAIRS, "--json", "--level", level, *tiny_flags).stdout)

    tuned = figures("tune", "-o", tmp_path / "settings.json")
    before, after = figures("evaluate"), figures("evaluate", "--settings", tmp_path / "settings.json")
    assert tuned["before"] == {name: before[name] for name in ("accuracy", "macro_f1")}
    assert tuned["after"] == {name: after[name] for name in ("accuracy", "macro_f1")}
    assert tuned["baselines"] == before["baselines"]
    assert tuned["settings"]["top_n"] == Settings.load(tmp_path / "settings.json").top_n


def test_the_summary_is_complete_and_the_same_on_every_run(cli, tiny_flags, tmp_path):
    first, second = (cli("tune", PAIRS, "-o", tmp_path / name, *tiny_flags) for name in ("one.json", "two.json"))
    assert first.stdout == second.stdout
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    rows = ("Before", "After", "Similarity alone", "Relevance alone", "Confidence alone", "Majority", "Form only")
    assert all(row in first.stdout for row in (*rows, "on the pairs that were tuned on", "Signature"))
    assert "supervised" not in first.stdout


def test_learning_is_reported_as_supervised(cli, cases, tiny_flags, tmp_path):
    assert "(supervised)" in cli("tune", PAIRS, "--learn", "-o", tmp_path / "learned.json", *tiny_flags).stdout
    shown = cli("evaluate", cases / "pairs.csv", "--settings", tmp_path / "learned.json", *tiny_flags).stdout
    assert "neural, supervised" in shown
    assert "supervised:yes" in shown


def test_pairs_without_an_answer_are_reported(cli, tiny_flags, tmp_path):
    rows = "arg1,arg2,sense\nIt rained.,We left.,Contingency\n" + "昨晚下了大雪。,路都封了。,Contingency\n" * 3
    shown = cli("tune", "-", "-o", tmp_path / "settings.json", *tiny_flags, input=rows).stdout
    assert "25.0% have an answer" in shown
    assert "no say in the settings" in shown


def test_bad_data_writes_no_settings(cli, cases, tmp_path):
    assert cli("tune", cases / "sense_unknown.csv", "-o", tmp_path / "settings.json").exit_code == 2
    assert not list(tmp_path.iterdir())
