import json
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from services import OTHER, PAIR, searxng, write_pairs

from implicata import ImplicataError
from implicata.cache import Cache, Entry


def entry(number, body=None, backend="searxng", stored="2026-01-01T00:00:00+00:00"):
    body = random.Random(number).randbytes(700) if body is None else body
    return Entry(backend, "http://127.0.0.1/search", str(number), "application/json", body, stored)


def filled(path, *entries):
    with Cache(path) as cache, cache.writing():
        for each in entries:
            cache.put(each)
    return path


def contents(path):
    with Cache(path) as cache:
        return {cache.get(key) for key in cache.keys()}  # noqa: SIM118


def python(code, *words, **options):
    start = "import os, sys; from implicata.cache import Cache, Entry\n"
    return subprocess.Popen([sys.executable, "-c", start + code, *map(str, words)], text=True, **options)


@pytest.fixture
def run(serve, tmp_path):
    """A server, and the words that classify two pairs through it."""
    server = serve(searxng)
    pairs = write_pairs(tmp_path / "pairs.jsonl", PAIR, OTHER)
    return server, ["classify", pairs, "--method", "lexical", "--backend", server.backend(), "--cache"]


@given(st.binary(), st.binary(), st.text())
def test_the_first_reply_to_a_request_is_kept_as_it_came(body, later, request):
    cache, first = Cache(None), entry(request, body)
    cache.put(first)
    assert cache.put(entry(request, later)) == cache.get(first.key) == first


def test_a_cache_of_format_1_opens(cases, tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache.db")) as database:
        database.executescript((cases / "cache_format_1.sql").read_text())
    assert contents(tmp_path / "cache.db") == {entry(1, b'{"results": []}')}


def test_processes_share_a_new_cache_and_agree_on_each_reply(tmp_path):
    code = (
        "cache = Cache(sys.argv[1]); input()\n"
        "print([cache.put(Entry('b', 'e', str(n), '', b'%d' % os.getpid())).digest for n in range(40)])"
    )
    writers = [python(code, tmp_path / "c.db", stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(3)]
    for writer in writers:
        print(file=writer.stdin, flush=True)
    assert len({writer.communicate()[0] for writer in writers}) == 1
    assert ([writer.returncode for writer in writers], len(contents(tmp_path / "c.db"))) == ([0, 0, 0], 40)


def test_kill_9_during_a_write_loses_nothing_stored(tmp_path):
    path = filled(tmp_path / "cache.db", *map(entry, range(20)))
    before = path.read_bytes()
    code = (
        "cache = Cache(sys.argv[1])\nwith cache.writing():\n"
        "    for n in range(80): cache.put(Entry('b', 'e', str(n), '', os.urandom(10**5)))\n"
        "    os.kill(os.getpid(), 9)"
    )
    assert python(code, path).wait() == -signal.SIGKILL
    assert path.read_bytes() != before
    assert contents(path) == set(map(entry, range(20)))


@pytest.mark.parametrize(("how", "paid_again"), [(signal.SIGKILL, 1), (signal.SIGINT, 0)])
def test_an_interrupted_run_resumes_without_paying_twice(run, cli, tmp_path, how, paid_again):
    server, words = run
    words = [*words[:-2], server.backend("at_once=1"), "--cache", tmp_path / "cache.db"]
    server.trouble = lambda call: process.send_signal(how) if len(server.calls) == 7 else None
    code = "import signal; signal.signal(2, signal.default_int_handler); from implicata.cli import main; main()"
    process = python(code, *words)
    assert process.wait() in (-signal.SIGKILL, 130)
    assert len(server.calls) < 18
    assert cli(*words).exit_code == 0
    assert len(server.calls) <= 18 + paid_again


def test_a_full_disk_stops_the_run_and_loses_nothing_stored(run, cli, tmp_path):
    _, words = run
    path = filled(tmp_path / "cache.db", *map(entry, range(100)))
    code = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, [{path.stat().st_size}] * 2)\n"
        "from implicata.cli import main; main()"
    )
    process = python(code, *words, path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert "free some space" in process.communicate()[1]
    assert process.returncode == 1
    assert contents(path) >= set(map(entry, range(100)))
    assert cli(*words, path).exit_code == 0


@pytest.mark.parametrize(
    ("damage", "rescued"),
    [
        (lambda data: data.replace(entry(50).body[:99], bytes(99)), 99),
        (lambda data: data[: 4096 * 12] + b"\xff" * 4096 + data[4096 * 13 :], 90),
        (lambda data: data[: len(data) // 2], 40),
    ],
)
def test_a_damaged_cache_is_left_alone_and_can_be_rescued(cli, tmp_path, damage, rescued):
    path = filled(tmp_path / "cache.db", *map(entry, range(100)))
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(ImplicataError, match=r"is damaged.*implicata cache import"):
        contents(path)
    result = cli("cache", "import", path, "--cache", tmp_path / "new.db")
    assert (result.exit_code, path.read_bytes()) == (1, damaged)
    assert len(contents(tmp_path / "new.db")) >= rescued
    assert contents(tmp_path / "new.db") < set(map(entry, range(100)))


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 2", "newer implicata"), ("application_id = 0", "another program"), (None, "not a cache")],
)
def test_a_newer_or_foreign_file_is_refused_and_untouched(run, cli, tmp_path, change, message):
    server, words = run
    path = filled(tmp_path / "cache.db", entry(1))
    if change:
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"pragma {change}")
    else:
        path.write_text("arg1,arg2\n" * 99)
    before = path.read_bytes()
    for result in (
        cli(*words, path),
        cli("cache", "prune", "--all", "--cache", path),
        cli("cache", "import", path, "--cache", tmp_path / "new.db"),
    ):
        assert (result.exit_code, message in result.stderr) == (2, True)
    assert (path.read_bytes(), server.calls) == (before, [])


def test_importing_an_empty_file_is_an_error(cli, tmp_path):
    (tmp_path / "empty.db").touch()
    result = cli("cache", "import", tmp_path / "empty.db", "--cache", tmp_path / "new.db")
    assert (result.exit_code, "is empty" in result.stderr) == (2, True)


def test_an_export_for_one_input_holds_only_what_it_needs(run, cli, tmp_path):
    server, words = run
    cache, small = tmp_path / "cache.db", tmp_path / "small.db"
    one = write_pairs(tmp_path / "one.jsonl", PAIR, ("It rained hard.", "However, we all went out."))
    export = ["cache", "export", small, "--for", one, *words[2:]]
    assert "9 of the replies" in cli(*export, filled(cache)).stderr
    first_line = cli(*words, cache).stdout.splitlines()[0]
    assert (cli(*export, cache).exit_code, len(contents(small))) == (0, 9)
    before = small.read_bytes()
    assert cli("classify", one, *words[2:], small, "--offline").stdout.splitlines()[0] == first_line
    missing = cli(*words, small, "--offline")
    assert (missing.exit_code, missing.stdout, "9 of the 18" in missing.stderr) == (1, "", True)
    assert (small.read_bytes(), len(server.calls)) == (before, 18)


def test_an_export_for_a_document_replays_annotate(run, cli, tmp_path):
    server, words = run
    cache, small, story = tmp_path / "cache.db", tmp_path / "small.db", tmp_path / "story.md"
    story.write_text(f"# A day out\n\n{PAIR[0]} {PAIR[1]} However, we were late.")
    export = ["cache", "export", small, "--for-document", story, *words[2:]]
    assert "9 of the replies" in cli(*export, filled(cache)).stderr
    cli(*words, cache)
    live = cli("annotate", story, *words[2:], cache).stdout
    assert '"evidence": [{' in live
    assert (cli(*export, cache).exit_code, len(contents(small))) == (0, 9)
    assert cli("annotate", story, *words[2:], small, "--offline").stdout == live
    assert len(server.calls) == 18


def test_an_export_replaces_nothing_by_accident(cli, tmp_path):
    cache, other = filled(tmp_path / "a.db", entry(1)), filled(tmp_path / "b.db", entry(2))
    assert cli("cache", "export", cache, "--cache", cache, "--force").exit_code == 2
    assert (cli("cache", "export", other, "--cache", cache).exit_code, contents(other)) == (2, {entry(2)})
    cli("cache", "export", other, "--cache", cache, "--force")
    assert contents(other) == contents(cache) == {entry(1)}


@pytest.mark.parametrize(
    ("flags", "status", "expected"),
    [
        ([], 1, {entry(1), entry(2)}),
        (["--on-conflict", "keep"], 0, {entry(0), entry(1), entry(2)}),
        (["--on-conflict", "replace"], 0, {entry(0), entry(1), entry(2, b"other")}),
    ],
)
def test_an_import_replaces_a_different_reply_only_when_told(cli, tmp_path, flags, status, expected):
    cache = filled(tmp_path / "a.db", entry(1), entry(2))
    other = filled(tmp_path / "b.db", entry(0), entry(1), entry(2, b"other"))
    result = cli("cache", "import", other, "--cache", cache, *flags)
    assert (result.exit_code, contents(cache), "differ" in result.stderr) == (status, expected, True)


@pytest.mark.parametrize(
    ("flags", "left"),
    [
        ([], 3),
        (["--backend", "Brave"], 2),
        (["--older-than", "30"], 1),
        (["--older-than", "30", "--backend", "searxng"], 2),
        (["--all"], 0),
    ],
)
def test_prune_deletes_only_what_is_named(cli, tmp_path, flags, left):
    cache = filled(tmp_path / "cache.db", entry(1), entry(2, backend="brave"), Entry("searxng", "", "", "", b""))
    cli("cache", "prune", "--cache", cache, *flags)
    assert json.loads(cli("cache", "info", "--json", "--cache", cache).stdout)["replies"] == left
