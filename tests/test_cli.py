import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from implicata import Classifier, __version__
from implicata.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
LEXICAL = ("--method", "lexical")
ENDLESS = "print('arg1,arg2')\nfor n in range(10**9): print(f'It rained {n} times.,We left.')"


def commands(group=main, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        found = group.get_command(context, name)
        yield prefix + name, found
        if isinstance(found, click.Group):
            yield from commands(found, f"{name} ")


@pytest.mark.parametrize(("name", "found"), list(commands()), ids=lambda value: value if isinstance(value, str) else "")
def test_every_command_and_flag_has_help_and_is_in_the_docs(name, found):
    docs = "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    flags = [each for each in found.params if isinstance(each, click.Option)]
    assert found.help
    assert f"implicata {name}" in docs or f"`{name}" in docs
    assert [flag.opts for flag in flags if not flag.help] == []
    assert [flag.opts for flag in flags if not any(re.search(rf"{o}(?![\w-])", docs) for o in flag.opts)] == []


def test_help_and_version_load_no_heavy_library():
    script = f"""
import sys
from implicata.cli import main
for words in [["--help"], ["--version"], *([name, "--help"] for name in {COMMANDS})]:
    main(words, standalone_mode=False)
heavy = "numpy scipy sklearn pandas onnxruntime tokenizers bs4 requests rich jinja2 openpyxl".split()
sys.exit(" ".join(set(heavy) & set(sys.modules)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert __version__ in run.stdout


@pytest.mark.parametrize(
    "words",
    [
        ("classify",),
        ("classify", "-1", "Alone."),
        ("classify", "-", "-1", "A.", "-2", "B."),
        ("classify", "missing.csv"),
        ("classify", "-", "--evidence", "some"),
        ("classify", "-", "--level", "3"),
        ("classify", "-", "-o", "no/such/folder.csv"),
        ("classify", "-", "-o", "out.docx"),
        ("classify", "-", "--format", "xlsx", *LEXICAL),
        ("classify", "-", "--sections", "25"),
        ("classify", "-", "--dry-run", *LEXICAL),
        ("evaluate",),
        ("evaluate", "-", "-"),
        ("tune", "-"),
        ("nothing",),
    ],
)
def test_bad_usage_exits_with_2(cli, words):
    run = cli(*words, input="arg1,arg2\nA.,B.\n")
    assert (run.exit_code, run.stdout) == (2, "")
    assert "Error: " in run.stderr


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (OSError(28, "No space left on device"), 1, "No space left"),
        (KeyError("\x1b[2J"), 1, "This is a bug"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_failure_is_a_message_and_leaves_the_old_output(cli, cases, tmp_path, monkeypatch, error, status, message):
    def fail(*given, **named):
        yield from ()
        raise error

    monkeypatch.delenv("IMPLICATA_DEBUG", raising=False)
    monkeypatch.setattr(Classifier, "classify_many", fail)
    (tmp_path / "out.csv").write_text("earlier results")
    run = cli("classify", cases / "pairs.csv", "-o", tmp_path / "out.csv")
    assert run.exit_code == status
    assert message in run.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier results"]


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_control_characters_do_not_reach_the_terminal(cli, format):
    text = "It \x1b]0;title\x07 rained \x9b2J\x08 \u202eall day."
    run = cli("classify", "-", "--format", format, *LEXICAL, input=f"id,arg1,arg2\n\x1b[31m,{text},We left.\n")
    assert "title" in run.stdout
    assert not set(run.stdout) & set("\x1b\x07\x9b\x08\u202e")


def test_control_characters_do_not_reach_a_message(cli, tmp_path):
    (file := tmp_path / "\x1b]0;title\x07.csv").write_text("first,second\n")
    assert "\\u001b]0;title\\u0007.csv" in cli("classify", file).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("flags", "expected"), [((), b"We left."), (("--format", "csv"), b"id,arg1,arg2")])
def test_a_terminal_gets_a_table_or_escaped_text(flags, expected):
    ours, theirs = os.openpty()
    line = [sys.executable, "-m", "implicata", "classify", "-1", "It \x07rained.", "-2", "We left.", *flags]
    subprocess.run([*line, *LEXICAL], stdout=theirs, check=True)
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert expected in shown
    assert b"\x07" not in shown
    assert b'"arg1"' not in shown


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("ending", "status", "said"), [("close", 1, ""), ("interrupt", 130, "Interrupted.")])
def test_endless_input_streams_and_ends_quietly(cli, ending, status, said):
    cli("classify", "-1", "Builds the index.", "-2", "It is shared.", *LEXICAL)
    pipes = {"stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", ENDLESS], stderr=subprocess.DEVNULL, **pipes) as source,
        subprocess.Popen(
            [sys.executable, "-m", "implicata", "classify", "-", *LEXICAL],
            stdin=source.stdout,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **pipes,
        ) as run,
    ):
        assert all(f"rained {number} times" in run.stdout.readline() for number in range(20))
        if ending == "close":
            run.stdout.close()
        else:
            run.send_signal(signal.SIGINT)
            run.stdout.read()
        assert (run.wait(30), run.stderr.read().strip()) == (status, said)
