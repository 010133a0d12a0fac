import json

import pytest


@pytest.fixture(scope="module")
def evaluate(cli, tiny_flags):
    def run(*words, **options):
        done = cli("evaluate", *words, "--json", *([] if "--predictions" in words else tiny_flags), **options)
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("pairs_minimal.csv", ["no sense column", "--sense-column"]),
        ("pairs_header_only.csv", ["no rows"]),
        ("sense_unknown.csv", ["line 3", "'Contingancy.Cause'", "Did you mean Contingency.Cause?", "Temporal"]),
    ],
)
def test_data_that_cannot_be_scored_is_refused(cli, cases, name, parts):
    run = cli("evaluate", cases / name)
    assert (run.exit_code, run.stdout) == (2, "")
    assert all(part in run.stderr for part in (name, *parts))


def test_several_senses(cli, evaluate, cases):
    words = (cases / "multi_sense.csv", "--predictions", cases / "multi_sense.predictions.csv")
    usual, strict = evaluate(*words), evaluate(*words, "--multi-sense", "first")
    assert (usual["n"], usual["accuracy"], strict["accuracy"]) == (4, 3 / 4, 2 / 4)
    assert usual["by_rule"]["first"]["macro_f1"] == strict["macro_f1"]
    assert "right if it is any gold sense" in cli("evaluate", *words).stdout


def test_rows_without_a_sense_are_counted_by_reason(evaluate, cases):
    first, second = (evaluate(cases / "sense_labels.csv", "--level", level) for level in (1, 2))
    assert (first["n"], first["left_out"]) == (4, {"EntRel": 1, "NoRel": 1, "no gold sense": 1})
    assert (second["n"], second["left_out"]) == (3, first["left_out"] | {"no second-level sense": 1})
    assert second["classes"]["Contingency.Cause"]["gold"] == 3
    assert len(second["confusion"]["labels"]) == 14


@pytest.mark.parametrize(
    ("name", "left_out", "note"),
    [
        ("masked_some.rels", {"masked text": 1}, ""),
        ("mixed_types.rels", {"Explicit": 1, "AltLex": 1}, ""),
        ("older_columns.rels", {}, "The file does not say which relations are implicit"),
        ("standoff_latin1", {"Explicit": 1, "EntRel": 1}, ""),
    ],
)
def test_corpora_score_their_implicit_relations(cli, evaluate, cases, tiny_flags, name, left_out, note):
    figures = evaluate(cases / name)
    assert (figures["n"], figures["left_out"]) == (2, left_out)
    shown = cli("evaluate", cases / name, *tiny_flags).stdout
    assert all(part in shown for part in (*left_out, note, "Majority", "Form only", figures["signature"]))


def test_pairs_without_words_count_as_wrong(cli, evaluate, cases, tiny_flags):
    header, *rows = (cases / "empty_argument.csv").read_text(encoding="utf-8").splitlines()
    everything = "Comparison;Contingency;Expansion;Temporal"
    data = "\n".join([f"{header},sense", *(f"{row},{everything}" for row in rows)])
    figures = evaluate("-", input=data)
    assert (figures["n"], figures["accuracy"], figures["coverage"]) == (6, 2 / 6, 2 / 6)
    assert "counted as wrong: Arg2 has no words (2)" in cli("evaluate", "-", *tiny_flags, input=data).stdout


def test_pairs_between_sentences_are_scored_apart(evaluate):
    data = "arg1,arg2,sense,between_sentences\nIt fell.,It broke.,Temporal,yes\nWe ran,to hide.,Contingency,no\n"
    between = evaluate("-", input=data)["between_sentences"]
    assert (between["n"], between["baselines"]["majority"]["sense"]) == (1, "Temporal")


def test_a_misspelt_type_is_reported(evaluate):
    figures = evaluate("-", input="arg1,arg2,sense,type\nA.,B.,Temporal,Implicit\nA.,B.,Temporal,Explict\n")
    assert figures["notes"] == ["Rows of no known type are taken to be implicit: 1, from stdin, line 3."]


def test_pdtb_2_data_is_scored_eleven_ways(evaluate):
    figures = evaluate("-", "--level", 2, input="arg1,arg2,sense\nIt fell.,It broke.,Expansion.List\n")
    assert (figures["inventory"], len(figures["confusion"]["labels"])) == ("pdtb2", 11)
    assert sum(each["predicted"] for each in figures["classes"].values()) == 1


def test_the_signature_changes_with_what_decides_the_score_and_nothing_else(cli, evaluate, cases, tiny_flags):
    def signature(*words, name="pairs.csv"):
        return evaluate(cases / name, *words)["signature"]

    changes = [(), ("--level", 2), ("--multi-sense", "first"), ("--queries", "trigram"), ("--min-probability", 0.5)]
    assert len({*(signature(*change) for change in changes), signature(name="multi_sense.csv")}) == 6
    first = cli("evaluate", cases / "pairs.csv", *tiny_flags)
    assert cli("evaluate", cases / "pairs_bom_crlf.csv", "--threads", 1, *tiny_flags).stdout == first.stdout


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("data", ["pairs.csv", "mixed_types.rels"])
@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx", "out.rels"])
def test_saved_output_scores_as_the_run_did(cli, evaluate, cases, tiny_flags, tmp_path, name, data, level):
    cli("classify", cases / data, "-o", tmp_path / name, *tiny_flags)
    live = evaluate(cases / data, "--level", level, "--against", tmp_path / name)
    saved = evaluate(cases / data, "--level", level, "--predictions", tmp_path / name)
    assert saved["confusion"] == live["confusion"]
    assert live["against"]["accuracy"]["p_value"] == 1
    if name != "out.rels":
        assert saved["calibration"]["ece"] == pytest.approx(live["calibration"]["ece"], abs=1e-5)


def test_predictions_match_by_id_or_else_by_order(evaluate, cases):
    by_id = "id,sense\np4,Expansion\nother,Temporal\np3,\np2,comparison.contrast\np1,Temporal\n"
    by_order = "sense\nContingency\nComparison\nTemporal\nTemporal\n"
    scores = [evaluate(cases / "pairs.csv", "--predictions", "-", input=each) for each in (by_id, by_order)]
    assert [(each["accuracy"], each["coverage"]) for each in scores] == [(2 / 4, 3 / 4), (3 / 4, 1)]


@pytest.mark.parametrize(
    ("predictions", "flags", "message"),
    [
        ("id,sense\np1,Temporal\n", (), "no prediction for 3 of the pairs"),
        ("id,sense\n" + "".join(f"p{n},Temporal\n" for n in (1, 2, 3, 4, 4)), (), "repeats the id 'p4'"),
        ("sense\nTemporal\n", (), "has 1 predictions"),
        ("arg1,arg2,sense\n" + "Other,texts,Temporal\n" * 4, (), "line 2: is for other texts"),
        ("id,arg1,arg2,sense\n" + "".join(f"p{n},Other,texts,Temporal\n" for n in (1, 2, 3, 4)), (), "other texts"),
        ("sense\n" + "Temporal\n" * 4, ("--level", 2), "no second-level senses"),
        ("sense\n" + "Temporal\n" * 4, ("--method", "lexical"), "--method would do nothing"),
        ("sense\n" + "Tmporal\n" * 4, (), "line 2: 'Tmporal'"),
        ("sense,probability\n" + "Temporal,55\n" * 4, (), "from 0 to 1"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(cli, cases, predictions, flags, message):
    run = cli("evaluate", cases / "pairs.csv", "--predictions", "-", *flags, input=predictions)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


@pytest.mark.parametrize("flags", [("--cache", "replay.db", "--offline"), ("--max-queries", 5, "--backend", "local")])
def test_a_replay_that_forgot_its_backend_is_refused(cli, cases, flags):
    run = cli("evaluate", cases / "pairs.csv", "--method", "lexical", *flags)
    assert (run.exit_code, run.stdout) == (2, "")
    assert f"{flags[0]} does nothing without a remote backend" in run.stderr


def test_a_corrected_sheet_is_scored_at_level_2_by_the_flag_that_the_message_gives(cli, tmp_path):
    (sheet := tmp_path / "s.csv").write_text("arg1,arg2,sense,sense2\nIt froze,We slid,Contingency,Contingency.Cause\n")
    words = ("evaluate", sheet, "--level", 2, "--predictions", sheet, "--json")
    assert "add --sense-column sense2" in cli(*words).stderr
    assert json.loads(cli(*words, "--sense-column", "sense2").stdout)["accuracy"] == 1
