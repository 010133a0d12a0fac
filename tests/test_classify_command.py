import csv
import io
import json
import os
import shutil
from pathlib import Path

import openpyxl
import pytest
from services import OTHER, PAIR, Answer, Server, searxng

from implicata.formats.reading import read

ANSWER = ("sense", "sense2", "connective", "probabilities", "evidence")


@pytest.fixture(scope="module")
def classify(cli, tiny_flags):
    def run(*words, **options):
        done = cli("classify", *words, *tiny_flags, **options)
        assert done.exit_code == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="module")
def clean(classify, cases):
    return classify(cases / "pairs.csv")


def column(rows, *names):
    return [row[names[0]] if len(names) == 1 else [row[name] for name in names] for row in rows]


def test_each_pair_gets_a_result_with_its_id_and_evidence(clean):
    assert column(clean, "id") == ["p1", "p2", "p3", "p4"]
    assert clean[1]["input_sense"] == "Comparison.Contrast"
    for row in clean:
        assert sum(row["probabilities"].values()) == pytest.approx(1)
        assert row["sense2"].startswith(row["sense"])
        assert len(row["evidence"]) == 3


def test_the_example_file(classify):
    rows = classify(Path(__file__).parent.parent / "examples" / "pairs.csv")
    assert [(bool(row["sense"]), row["explicit"]) for row in rows] == [(True, False)] * 6


def test_a_byte_order_mark_and_crlf_change_nothing(classify, cases, clean):
    assert classify(cases / "pairs_bom_crlf.csv") == clean


def test_columns_go_by_name_and_gold_senses_change_nothing(classify, cases, clean):
    assert column(classify(cases / "pairs_minimal.csv"), *ANSWER) == column(clean, *ANSWER)


def test_stdin_and_a_single_pair_give_what_a_file_gives(classify, cases, clean):
    assert classify("-", input=(cases / "pairs.csv").read_bytes()) == clean
    alone = classify("-1", clean[2]["arg1"], "-2", clean[2]["arg2"])
    assert column(alone, *ANSWER) == column(clean[2:3], *ANSWER)


def test_final_punctuation_changes_no_prediction(classify, clean):
    lines = [json.dumps({name: row[name].rstrip(".") for name in ("arg1", "arg2")}) for row in clean]
    assert column(classify("-", input="\n".join(lines)), *ANSWER) == column(clean, *ANSWER)


def test_other_column_names_are_refused_until_they_are_named(cli, classify, cases, clean):
    run = cli("classify", file := cases / "pairs_wrong_header.csv")
    assert run.exit_code == 2
    assert all(part in run.stderr for part in (file.name, "line 1", "'first', 'second'", "arg2", "--arg1-column"))
    named = classify(file, "--arg1-column", "first", "--arg2-column", "Second")
    assert column(named, *ANSWER) == column(clean, *ANSWER)


def test_no_rows_give_no_results_and_a_message(cli, cases):
    run = cli("classify", cases / "pairs_header_only.csv")
    assert (run.exit_code, run.stdout) == (0, "")
    assert "no pairs" in run.stderr


def test_a_ragged_file_is_refused_before_any_work(cli, cases):
    run = cli("classify", cases / "pairs_ragged.csv")
    assert (run.exit_code, run.stdout) == (2, "")
    assert "pairs_ragged.csv, line 3" in run.stderr


@pytest.mark.parametrize("good_rows", [0, 1, 8, 50])
def test_a_fault_in_a_stream_is_never_swallowed(cli, good_rows):
    run = cli("classify", "-", "--method", "lexical", input="arg1,arg2\n" + "A.,B.\n" * good_rows + "A,B,C\n")
    assert run.exit_code == 2
    assert f"stdin, line {good_rows + 2}" in run.stderr


def test_an_overlong_argument_is_refused_with_its_line(cli):
    run = cli("classify", "-", "--method", "lexical", input=f"arg1,arg2\n{'a' * 1_000_001},B.\n")
    assert run.exit_code == 2
    assert "line 2" in run.stderr
    assert "1,000,000" in run.stderr


def test_cells_stay_the_strings_they_were(classify, cases):
    rows = classify(cases / "pairs_literal_cells.csv")
    assert column(rows, "id") == ["007", "7", "1e3", "NA"]
    assert (rows[0]["arg2"], rows[1]["arg2"], rows[2]["arg1"]) == ("None", "N/A", "null")
    assert rows[3]["arg1"] == "The note had two lines:\nback soon, key under mat."


def test_windows_1252(classify, cases):
    rows = classify(cases / "pairs_cp1252.csv")
    assert column(rows, "arg1", "arg2") == [["The café’s awning tore.", "It cost £90 to mend."]]


def test_an_argument_without_words_gets_a_reason(classify, cases):
    rows = classify(cases / "empty_argument.csv")
    assert [row["id"] for row in rows if row["sense"]] == ["e1", "e6"]
    assert ["no words" in row["note"] for row in rows[1:5]] == [True] * 4


def test_long_arguments_are_shortened_away_from_where_they_meet(classify, cases):
    first, second = (classify(cases / f"long_arg{number}.csv") for number in (1, 2))
    assert column(first + second, "shortened") == [True, False, True, True]

    def chances(arg1, arg2):
        return classify("-1", arg1, "-2", arg2)[0]["probabilities"]

    long1, short2, short1, long2 = first[0]["arg1"], first[0]["arg2"], second[0]["arg1"], second[0]["arg2"]
    assert chances(f"Rain fell. {long1}", short2) == first[0]["probabilities"]
    assert chances(f"{long1} Rain fell.", short2) != first[0]["probabilities"]
    assert chances(long1, "Rain fell.") != first[0]["probabilities"]
    assert chances(short1, f"{long2} Rain fell.") == second[0]["probabilities"]
    assert chances(short1, f"Rain fell. {long2}") != second[0]["probabilities"]
    assert chances("Rain fell.", long2) != second[0]["probabilities"]


@pytest.mark.parametrize(("name", "count"), [("special_tokens", 5), ("query_syntax", 2), ("sense_unknown", 2)])
def test_odd_text_is_plain_text(classify, cases, name, count):
    rows = classify(file := cases / f"{name}.csv")
    with file.open(encoding="utf-8", newline="") as stream:
        assert column(rows, "arg1", "arg2") == column(csv.DictReader(stream), "arg1", "arg2")
    assert sum(bool(row["sense"]) for row in rows) == count


def test_markup_is_shown_unchanged(cli, classify, cases, tiny_flags):
    assert classify(cases / "markup_cells.csv")[0]["arg1"].startswith("=1+1")
    shown = cli("classify", cases / "markup_cells.csv", "--format", "table", *tiny_flags).stdout
    assert all(text in shown for text in ("=1+1", "<b>x4</b>", "<script>", "[/bold]", "@SUM(1,2)"))


def test_no_cell_runs_as_a_formula(cli, classify, cases, tmp_path, tiny_flags):
    written = cli("classify", cases / "markup_cells.csv", "--format", "csv", *tiny_flags).stdout
    cells = [cell for row in csv.reader(io.StringIO(written)) for cell in row]
    assert "'=1+1 was typed into the first cell." in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    classify(cases / "markup_cells.csv", "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert sheet["B2"].value.startswith("=1+1")
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_other_languages_get_no_sense(classify, cases):
    *foreign, english = classify(cases / "non_english.csv")
    assert [(row["sense"], "unsupported" in row["note"]) for row in foreign] == [(None, True)] * 3
    assert foreign[1]["arg1"] == "昨晚下了大雪。"
    assert english["sense"]
    assert english["note"] is None


def test_only_a_connective_that_links_the_two_makes_a_pair_explicit(classify, cases):
    rows = classify(cases / "explicit_arg2.csv")
    assert column(rows, "explicit") == [True] * 3 + [False] * 3
    assert column(rows[:3], "sense") == ["Comparison", "Contingency", "Contingency"]
    assert rows[3]["arg2"].startswith("However hard")
    assert not any(column(classify(cases / "explicit_arg2.csv", "--assume-implicit"), "explicit"))


def test_a_pair_that_its_file_calls_implicit_is_voted_on(classify):
    rows = "".join(f"It rained.,However we went out.,{kind}\n" for kind in ("Implicit", "Explicit"))
    rows = rows.replace("However we went out.", '"However, we went out."')
    assert column(classify("-", input=f"arg1,arg2,type\n{rows}"), "explicit") == [False, True]


@pytest.mark.parametrize(
    ("row", "connective", "sense"),
    [
        ('It rained.,"The match, however, went ahead.",', "however", "Comparison"),
        ("It rained.,The match was therefore cancelled.,", "therefore", "Contingency"),
        ("It rained,and the wind blew.,", "and", "Expansion"),
        ('"Although it rained,",we went out.,', "although", "Comparison"),
        ("We went out,it rained,Although", "although", "Comparison"),
        ("We sat down,two hours after we came,", "after", "Temporal"),
        ("Sales rose.,in fact profits fell.,But", "but", "Comparison"),
        ("We left,that man was ill,only because", "because", "Contingency"),
        ("We will go,it is dry,if then", "if", "Contingency"),
        ("It works,we know,insofar as", None, None),
        ("It rained.,We left.,", None, None),
    ],
)
def test_a_row_marked_explicit_takes_the_sense_of_its_connective(classify, row, connective, sense):
    (found,) = classify("-", input=f"arg1,arg2,connective,type\n{row},Explicit\n")
    assert (found["connective"], found["sense"], found["explicit"]) == (connective, sense, bool(sense))
    assert bool(sense) != ("unknown connective" in (found["note"] or ""))


@pytest.mark.parametrize("format", ["csv", "rels", "pdtb"])
def test_a_named_connective_survives_our_own_formats(classify, tmp_path, format):
    rows = "arg1,arg2,connective,type\nWe left,it rained,because,Explicit\nIt rained.,But we left.,but,Explicit\n"
    classify("-", "--format", format, "-o", tmp_path / "out", input=rows)
    assert column(classify(tmp_path / "out"), "connective") == ["because", "but"]


def test_a_suggested_connective_is_not_read_back_as_a_stated_one(cli, classify, tiny_flags):
    rows = 'arg1,arg2,type\nIt rained.,"We, however, left.",Explicit\n'
    voted = cli("classify", "-", "--assume-implicit", "--format", "csv", *tiny_flags, input=rows).stdout
    assert column(classify("-", input=voted), "connective") == ["however"]


def test_an_explicit_standoff_relation_is_read_with_its_connective(classify, cases):
    row = classify(cases / "standoff_latin1")[2]
    assert (row["explicit"], row["connective"], row["sense"]) == (True, "but", "Comparison")


def test_a_masked_row_has_a_reason(classify, cases):
    assert column(classify(cases / "masked_some.rels"), "note") == [None, "masked text", None]


def test_extra_columns_come_through(classify, tmp_path):
    lines = [{"arg1": "A.", "arg2": "B.", "id": 7, "note": "mine"}, {"arg1": "C.", "arg2": "D.", "tags": ["x"]}]
    (source := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    first, second = classify(source)
    assert (first["id"], first["input_note"], second["tags"]) == (7, "mine", ["x"])
    classify(source, "-o", tmp_path / "out.csv")
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8")))
    assert column(rows, "input_note", "tags") == [["mine", ""], ["", '["x"]']]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl", "out.json", "out.rels", "out.pdtb"])
def test_every_format_is_read_back(classify, cases, clean, tmp_path, name):
    classify(cases / "pairs.csv", "-o", tmp_path / name)
    back = list(read(tmp_path / name))
    assert [[each.arg1, each.arg2] for each in back] == column(clean, "arg1", "arg2")
    assert [each.label.split(".")[0].capitalize() for each in back] == column(clean, "sense")


def test_an_output_never_overwrites_an_input(cli, command, cases, tmp_path):
    source = Path(shutil.copy(cases / "pairs.csv", tmp_path))
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    corpus = shutil.copytree(cases / "standoff_latin1", tmp_path / "corpus")
    runs = [cli("classify", source, "-o", tmp_path / name) for name in ("pairs.csv", "soft.csv", "hard.csv")]
    runs.append(cli("classify", corpus, "-o", corpus / "raw/00/case_0001", "--format", "csv"))
    runs.append(cli("evaluate", source, "--report", source))
    runs.append(cli("tune", source, "-o", source))
    with source.open() as stdin:
        runs.append(command("classify", "-", "-o", source, stdin=stdin))
    assert all("is also an input" in run.stderr for run in runs)
    assert source.read_bytes() == (cases / "pairs.csv").read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="needs file modes and /dev/stdout")
def test_an_output_keeps_its_permissions_and_is_never_a_pipe(classify, command, cases, tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    classify(cases / "pairs.csv", "-o", private)
    assert (private.stat().st_mode & 0o777, private.read_text()[:3]) == (0o600, "id,")
    run = command("classify", cases / "pairs.csv", "-o", "/dev/stdout", "--format", "csv")
    assert (run.returncode, "redirect stdout" in run.stderr) == (2, True)


def test_the_terminal_view_shows_sense_probability_connective_and_evidence(cli, cases, clean, tiny_flags):
    shown = " ".join(cli("classify", cases / "pairs.csv", "--format", "table", *tiny_flags).stdout.split())
    for row in clean:
        assert f"{row['id']} {row['sense']} {row['probability']:.0%}" in shown
        assert f"[{row['connective']}] {row['arg2']}" in shown
        assert row["evidence"][0]["source"] in shown


@pytest.mark.parametrize("name", ["classify", "evaluate"])
def test_a_failed_search_exits_with_1_after_the_other_pairs(cli, tmp_path, name):
    server = Server(searxng)
    server.trouble = lambda call: Answer(b"", 503, {"Retry-After": "0"}) if "kite" in str(call.phrases) else None
    pairs = "arg1,arg2,sense\n" + "".join(
        f"{arg1},{arg2},Contingency\n" for arg1, arg2 in (("Red kite.", OTHER[1]), PAIR)
    )
    words = (name, "-", "--method", "lexical", "--backend", server.backend(), "--cache", tmp_path / "cache.db")
    try:
        planned = cli(*words, "--dry-run", input=pairs)
        assert (planned.exit_code, server.calls) == (0, [])
        assert "request" in planned.stdout
        run = cli(*words, input=pairs)
    finally:
        server.stop()
    assert run.exit_code == 1
    assert "failed for 1 of the pairs" in run.stderr
    assert "search failed" in run.stdout
    assert ('"sense": "Contingency"' if name == "classify" else "50.0% have an answer") in run.stdout
