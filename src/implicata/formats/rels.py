"""DISRPT .rels, every edition: tabs, a header, and no quoting."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import IO

from implicata.errors import InputError
from implicata.formats.relation import TYPES, Relation, Result, Spans
from implicata.text.tokens import closed_up

COLUMNS = (
    "doc unit1_toks unit2_toks unit1_txt unit2_txt u1_raw u2_raw s1_toks s2_toks unit1_sent unit2_sent "
    "dir rel_type orig_label label"
).split()
_GAP = "<*>"
_MASKED = re.compile(r"[\W_]*")
_TOKEN = re.compile(r"\w[\w\u0300-\u036f]*(?:['’]\w[\w\u0300-\u036f]*)*|[^\w\s\ufeff]")


def is_header(line: str) -> bool:
    return {"unit1_txt", "unit2_txt"} <= set(_names(line))


def _names(line: str) -> list[str]:
    return [name.strip().lower() for name in line.split("\t")]


def read(lines: Iterable[str], path: str) -> Iterator[Relation]:
    header: list[str] = []
    seen = set()
    for number, line in enumerate(lines, 1):
        if is_header(line):
            header = _names(line)
        elif line.strip():
            cells = line.rstrip("\r\n").split("\t")
            if len(cells) != len(header):
                problem = f"has {len(cells)} cells, but the header has {len(header)}. Put one tab between cells."
                raise InputError(problem, path, number)
            relation = _relation(dict(zip(header, cells, strict=True)), path, number)
            seen.add(relation.unusable)
            yield relation
    if seen and None not in seen:
        raise InputError(
            "has all its text masked with underscores, because the text is licensed. Restore it first, with "
            "DISRPT's process_underscores script and your copy of the corpus.",
            path,
        )


def _relation(row: dict[str, str], path: str, line: int) -> Relation:
    # `dir` follows the sense, so the units stay in text order.
    arg1, arg2 = (_unit(row, number) for number in (1, 2))
    kind = row.get("rel_type", "").strip().lower()
    sentences = [row.get(name, "").strip("_ ") for name in ("s1_toks", "s2_toks")]
    masked = "_" in arg1 and "_" in arg2 and _MASKED.fullmatch(arg1 + arg2)
    return Relation(
        arg1,
        arg2,
        # In 2025, `label` is not a PDTB sense.
        label=row.get("orig_label"),
        type=kind if kind in TYPES else None,
        document=row.get("doc"),
        between_sentences=sentences[0] != sentences[1] if all(sentences) else None,
        extra={name: cell for name, cell in row.items() if name and name not in COLUMNS},
        unusable="masked text" if masked else None,
        rels_row=row,
        from_corpus=True,
        path=path,
        line=line,
    )


def _unit(row: dict[str, str], number: int) -> str:
    if raw := row.get(f"u{number}_raw"):
        return _one_line(raw.replace(_GAP, " "))
    tokens = row[f"unit{number}_txt"].replace(_GAP, " ").replace("-LRB-", "(").replace("-RRB-", ")")
    return closed_up(_one_line(tokens))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def write(results: Iterable[Result], stream: IO[str]) -> None:
    stream.write("\t".join(COLUMNS) + "\n")
    for (_, text), group in groupby(results, lambda each: (each.relation.document, each.relation.text)):
        numbering = _Numbering(text)
        for result in group:
            relation, sense = result.relation, result.whole_sense.lower()
            row = {"doc": relation.document or "pairs", **(relation.rels_row or numbering.units(relation))}
            row |= {"rel_type": result.type, "orig_label": sense, "label": (result.prediction.sense2 or "").lower()}
            row.setdefault("dir", "1>2" if "arg1" in sense else "1<2")
            stream.write("\t".join(_one_line(row.get(name, "")) for name in COLUMNS) + "\n")


class _Numbering:
    """Numbers the tokens of one document. With no text, its pairs are taken to follow one another."""

    def __init__(self, text: str | None) -> None:
        self._text = text
        self._starts = [token.start() for token in _TOKEN.finditer(text or "")]
        self._counted = 0

    def units(self, relation: Relation) -> dict[str, str]:
        if self._text is None:
            arg2 = " ".join(filter(None, [relation.connective_apart, relation.arg2]))
            texts = (arg2, relation.arg1) if relation.arg2_first else (relation.arg1, arg2)
            units = [[self._following(text)] for text in texts]
        else:
            # A unit includes its connective.
            both = sorted([relation.arg1_spans, tuple(sorted(relation.arg2_spans + relation.connective_spans))])
            units = [self._pieces(self._text, spans) for spans in both]
        row: dict[str, str] = {}
        for number, pieces in enumerate(units, 1):
            toks = ",".join(str(first) if first == last else f"{first}-{last}" for _, first, last in pieces)
            tokens = f" {_GAP} ".join(" ".join(_TOKEN.findall(text)) for text, _, _ in pieces)
            row |= {f"unit{number}_toks": toks, f"unit{number}_txt": tokens, f"unit{number}_sent": tokens}
            row[f"u{number}_raw"] = f" {_GAP} ".join(text for text, _, _ in pieces)
            row[f"s{number}_toks"] = toks if relation.between_sentences else "_"
        if relation.between_sentences is False and (pieces := units[0] + units[1]):
            row["s1_toks"] = row["s2_toks"] = f"{min(p[1] for p in pieces)}-{max(p[2] for p in pieces)}"
            row["unit1_sent"] = row["unit2_sent"] = f"{row['unit1_txt']} {row['unit2_txt']}"
        return row

    def _following(self, text: str) -> tuple[str, int, int]:
        first = self._counted + 1
        self._counted += max(1, len(_TOKEN.findall(text)))
        return text, first, self._counted

    def _pieces(self, text: str, spans: Spans) -> list[tuple[str, int, int]]:
        """The text and the first and last token of each piece. Pieces with no word between them are one."""
        joined: list[tuple[int, int]] = []
        for start, end in spans:
            if joined and not any(map(str.isalnum, text[joined[-1][1] : start])):
                start, end = joined[-1][0], max(end, joined.pop()[1])
            joined.append((start, end))
        return [
            (text[start:end], bisect_left(self._starts, start) + 1, bisect_left(self._starts, end))
            for start, end in joined
        ]
