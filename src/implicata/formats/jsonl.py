"""JSON Lines, and the JSON array that people often have instead."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from implicata.errors import InputError
from implicata.formats import conll
from implicata.formats.columns import Columns, relation_in
from implicata.formats.relation import Relation

LARGEST_ARRAY = 100_000_000
"""Characters. An array is read whole."""
# JSON allows these as they are, but terminals act on them, or other programs take them for line breaks.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read(lines: Iterable[str], columns: Columns, path: str) -> Iterator[Relation]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _relation(_parsed(line.strip(), path, number), columns, path, number)


def read_array(lines: Iterable[str], columns: Columns, path: str) -> Iterator[Relation]:
    """An item's position stands for its line."""
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + len(line)) > LARGEST_ARRAY:
            raise InputError(f"has more than {LARGEST_ARRAY:,} characters. Save it as JSON Lines.", path)
    for number, item in enumerate(_parsed("".join(kept), path, None), 1):
        yield _relation(item, columns, f"{path} (counting items as lines)", number)


def _parsed(text: str, path: str, line: int | None) -> Any:
    try:
        return json.loads(text, parse_constant=lambda name: None)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deeply nested")
        raise InputError(
            f'is not valid JSON ({reason}). Write each pair on one line: {{"arg1": "...", "arg2": "..."}}.',
            path,
            line or getattr(error, "lineno", None),
        ) from error


def _relation(item: Any, columns: Columns, path: str, line: int) -> Relation:
    if not isinstance(item, dict):
        raise InputError('is not a JSON object. Write {"arg1": "...", "arg2": "..."}.', path, line)
    if conll.is_relation(item):
        return conll.from_object(item, path, line)
    return relation_in(item, columns.roles(list(item), path, line), path, line)


def json_line(value: Any) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)) + "\n"
