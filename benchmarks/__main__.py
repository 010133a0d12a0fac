"""Runs implicata and each peer side by side, on the same cores and inputs."""

import argparse
import json
import tempfile
from pathlib import Path

from xopen import xopen

from benchmarks import concurrency, lexical, neural, novel, scaling
from benchmarks.harness import Row, machine, table
from benchmarks.inputs import corpus_files

NOVEL_WORDS = 100_000


def long_document(corpus: Path, pairs: Path, work: Path) -> list[Row]:
    """`annotate` on the corpus's first fiction, or on its first documents if it names no genres."""
    texts, words = [], 0
    for file in corpus_files(corpus):
        with xopen(file, "rb", threads=0) as lines:
            for document in map(json.loads, lines):
                if words < NOVEL_WORDS and document.get("genre", "fiction") == "fiction":
                    texts.append(document["text"])
                    words += len(texts[-1].split())
    (work / "novel.txt").write_text("\n\n".join(texts), encoding="utf-8")
    return novel.rows(work / "novel.txt")


PARTS = {
    "neural": neural.run,
    "lexical": lexical.run,
    "scaling": scaling.run,
    "annotate": long_document,
    "web": lambda *_: concurrency.rows(),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of JSON Lines files with a `text` field")
    parser.add_argument("pairs", type=Path, help="labelled pairs, such as GDTB's train.rels")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as work:
        for part in options.only:
            print(table(PARTS[part](options.corpus, options.pairs, Path(work))), end="\n\n", flush=True)
