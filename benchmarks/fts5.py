"""The peer of the lexical method: SQLite's full-text index, set up for speed, with a row for each paragraph.

python -m benchmarks.fts5 DATABASE FILE.jsonl.gz...
"""

import json
import sqlite3
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from xopen import xopen


def ingest(database: Path, files: Iterable[Path]) -> None:
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;"
            " CREATE VIRTUAL TABLE passages USING fts5(text)"
        )
        for file in files:
            with xopen(file, "rb", threads=0) as lines:
                paragraphs = (each for line in lines for each in json.loads(line)["text"].split("\n\n"))
                connection.executemany("INSERT INTO passages VALUES (?)", zip(paragraphs))


def ready_to_search(database: Path) -> sqlite3.Connection:
    """With the index merged into one segment and mapped into memory, as is best for queries."""
    connection = sqlite3.connect(database)
    connection.executescript("INSERT INTO passages(passages) VALUES ('optimize'); PRAGMA mmap_size = 2000000000")
    return connection


def search(connection: sqlite3.Connection, left: str, right: str, hits: int) -> list[tuple[str]]:
    """Unranked, so that FTS5 can stop at the last hit wanted."""
    query = "SELECT text FROM passages WHERE passages MATCH ? LIMIT ?"
    return connection.execute(query, (f'"{left}" "{right}"', hits)).fetchall()


if __name__ == "__main__":
    ingest(Path(sys.argv[1]), map(Path, sys.argv[2:]))
