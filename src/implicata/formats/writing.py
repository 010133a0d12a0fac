"""Writes results in a named format: to stdout as they come, or to a file that appears whole."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from implicata.errors import InputError
from implicata.files import whole
from implicata.formats import delimited, rels, standoff
from implicata.formats.jsonl import json_line
from implicata.formats.records import nested_record, table_rows
from implicata.formats.relation import Result

FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx", "rels", "pdtb")


def write(results: Iterable[Result], format: str, output: Path | None, columns: Sequence[str] = ()) -> None:
    """For pdtb, `output` is a folder. `columns` are a table's, if the first result may lack some."""
    if format not in ("xlsx", "pdtb"):
        with text_output(output) as stream:
            write_text(results, format, stream, columns)
    elif output is None:
        raise InputError(f"The format {format} cannot go to stdout. Say where to write it with -o.")
    elif format == "xlsx":
        from implicata.formats import xlsx

        with whole(output) as path:
            xlsx.write(table_rows(results, columns), path)
    else:
        if output.exists() and (output.is_file() or any(output.iterdir())):
            raise InputError("is already there. The format pdtb needs a new or empty folder.", output)
        with whole(output) as path:
            standoff.write(results, path)


def write_text(results: Iterable[Result], format: str, stream: IO[str], columns: Sequence[str] = ()) -> None:
    if format == "jsonl":
        stream.writelines(json_line(nested_record(result)) for result in results)
    elif format == "json":
        stream.write("[\n")
        for number, result in enumerate(results):
            stream.write(("," if number else " ") + json_line(nested_record(result)))
        stream.write("]\n")
    elif format == "rels":
        rels.write(results, stream)
    else:
        delimited.write(table_rows(results, columns), stream, {"csv": ",", "tsv": "\t"}[format])


@contextmanager
def text_output(output: Path | None) -> Iterator[IO[str]]:
    """UTF-8 whatever the locale. On stdout, each line goes out at once."""
    if output is None:
        sys.stdout.flush()
        stream = io.TextIOWrapper(sys.stdout.buffer, "utf-8", "replace", newline="", line_buffering=True)
        try:
            yield stream
        finally:
            stream.detach()
    else:
        with whole(output) as path, path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
