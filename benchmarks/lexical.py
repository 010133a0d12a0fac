"""The lexical method beside SQLite FTS5: indexing a corpus, and answering pairs from it.

python -m benchmarks.lexical CORPUS PAIRS
"""

import time
from contextlib import closing
from itertools import product
from pathlib import Path

from benchmarks import fts5
from benchmarks.harness import Row, implicata, timed
from benchmarks.inputs import corpus_files, main, searched_pairs, write_pairs
from implicata.retrieval.queries import make_queries
from implicata.retrieval.source import HITS_PER_QUERY

PEER_SAMPLE = 200
"""Pairs on which FTS5 is timed, evenly spread over the file."""


def run(corpus: Path, pairs: Path, work: Path) -> list[Row]:
    files, index, database = corpus_files(corpus), work / "lexical-index", work / "fts5.db"
    indexing = implicata("index", *files, "-o", index, "--method", "lexical", "--quiet")
    ingesting = timed("-m", "benchmarks.fts5", database, *files)

    searched = searched_pairs(pairs)
    written = write_pairs(searched, len(searched), work / "lexical-pairs.jsonl")
    classifying = implicata("classify", written, "--method", "lexical", "--index", index, "--quiet")

    # FTS5 is timed on its queries alone. It is not charged for starting, mining its hits, scoring or voting.
    sample = list(map(make_queries, searched[:: max(1, len(searched) // PEER_SAMPLE)]))
    with closing(fts5.ready_to_search(database)) as connection:
        started = time.perf_counter()
        for queries in sample:
            for left, right in product(queries.left, queries.right):
                fts5.search(connection, left, right, HITS_PER_QUERY)
        searching = time.perf_counter() - started
    database.unlink()
    return [
        Row(
            f"`classify --method lexical` on the whole corpus, per pair of {len(searched):,}",
            f"The same queries one at a time in SQLite FTS5, on {len(sample)} of the pairs",
            *(classifying.seconds / len(searched), searching / len(sample), classifying.peak_megabytes),
        ),
        Row(
            "`index --method lexical`, the whole corpus",
            "SQLite FTS5 ingesting the same text",
            *(indexing.seconds, ingesting.seconds, indexing.peak_megabytes),
        ),
    ]


if __name__ == "__main__":
    main(run)
