"""PDTB 2.0, as .pipe files or as pdtb2.csv. Both hold the same fields, with the text inline."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath

from implicata.errors import InputError
from implicata.formats.relation import Relation, folded, joined_senses, parse_spans, type_named

PIPE_FIELDS = 48
_SENSES = {"ConnHeadSemClass1": 11, "ConnHeadSemClass2": 12, "Conn2SemClass1": 13, "Conn2SemClass2": 14}
_FIELDS = {
    "Relation": 0,
    "Section": 1,
    "FileNumber": 2,
    "Connective_SpanList": 3,
    "Connective_RawText": 5,
    **_SENSES,
    "Arg1_SpanList": 22,
    "Arg1_RawText": 24,
    "Arg2_SpanList": 32,
    "Arg2_RawText": 34,
}
"""The CSV name and the .pipe position of each field that we read."""


def is_header(cells: Iterable[str]) -> bool:
    return set(map(folded, cells)) >= {"relation", "section", "filenumber", "arg1rawtext", "arg2rawtext"}


def read_pipe(lines: Iterable[str], path: str) -> Iterator[Relation]:
    for number, fields in piped_fields(lines, PIPE_FIELDS, path):
        yield from_record({name: fields[at] for name, at in _FIELDS.items()}, path, number)


def piped_fields(lines: Iterable[str], count: int, path: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        fields = line.rstrip("\r\n").split("|")
        if len(fields) != count:
            problem = f"has {len(fields)} fields, not {count}. Restore the line from the original corpus."
            raise InputError(problem, path, number)
        yield number, fields


def from_record(record: Mapping[str, str], path: str, line: int) -> Relation:
    cells = {folded(name): cell for name, cell in record.items()}
    fields = {name: cells.get(folded(name), "").strip() for name in _FIELDS}
    numbers = fields["Section"], fields["FileNumber"]
    if not all(number.isdecimal() and len(number) <= 2 for number in numbers):
        raise InputError(f"has the section and file {numbers}. Each must be a number below 100.", path, line)
    stated = parse_spans(fields["Connective_SpanList"], path, line)
    return Relation(
        fields["Arg1_RawText"],
        fields["Arg2_RawText"],
        id=f"{PurePath(path).stem}:{line}",
        label=joined_senses(fields[name] for name in _SENSES),
        type=type_named(fields["Relation"], path, line),
        connective=fields["Connective_RawText"] if stated else None,
        document="wsj_{:02}{:02}".format(*map(int, numbers)),
        arg1_spans=parse_spans(fields["Arg1_SpanList"], path, line),
        arg2_spans=parse_spans(fields["Arg2_SpanList"], path, line),
        connective_spans=stated,
        from_corpus=True,
        path=path,
        line=line,
    )
