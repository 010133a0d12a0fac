"""Sections of the Wall Street Journal, by number or by the name of a published split."""

import re

from implicata.errors import InputError

_COUNT = 25
_PARTS = ("train", "dev", "test")
_SPLITS = {
    "ji": ("2-20", "0-1", "21-22"),
    "lin": ("2-21", "22", "23"),
    "conll": ("2-21", "22", "23"),
    "patterson": ("2-22", "0-1", "23-24"),
}


def section_of(document: str | None) -> int | None:
    match = re.search(r"wsj_?([0-9]{2})[0-9]{2}(?![0-9])", document or "", re.IGNORECASE)
    return int(match[1]) if match else None


def parse_sections(written: str) -> frozenset[int]:
    """From numbers, ranges and names, with commas between: 23-24, or 0-1,22, or ji-test, or fold3-dev."""
    return frozenset(number for part in written.lower().split(",") for number in _sections(part.strip()))


def _sections(written: str) -> set[int]:
    name, _, part = written.partition("-")
    if part in _PARTS and name in _SPLITS:
        return _sections(_SPLITS[name][_PARTS.index(part)])
    if part in _PARTS and re.fullmatch("fold([1-9]|1[0-2])", name):
        start = 2 * (int(name.removeprefix("fold")) - 1)
        dev, test = {start, start + 1}, {(start + 23) % _COUNT, (start + 24) % _COUNT}
        return {"train": set(range(_COUNT)) - dev - test, "dev": dev, "test": test}[part]
    if match := re.fullmatch(r"([0-9]{1,2})(?:\s*[-–]\s*([0-9]{1,2}))?", written):
        first, last = int(match[1]), int(match[2] or match[1])
        if first <= last < _COUNT:
            return set(range(first, last + 1))
    raise InputError(
        f"{written[:40]!r} names no sections. Give numbers from 0 to 24, as in 23-24 or 0-1,22, or a split "
        f"({', '.join(_SPLITS)}, fold1 to fold12) with -train, -dev or -test, as in ji-test."
    )
