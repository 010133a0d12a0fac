"""GUM documents as natural text, with their discourse units and GDTB relations as character offsets.

The GDTB standoff indexes tokenised text, which no user has. The text is rebuilt here from the spacing and the
paragraphs recorded in GUM's CoNLL-U files, and every span is moved onto it.
"""

import csv
import re
import tarfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from implicata.senses import LEVEL1, cut
from implicata.text.sentences import Span


class Word(NamedTuple):
    start: int
    end: int
    tag: str
    role: str
    opens_unit: bool
    opens_sentence: bool


class GoldRelation(NamedTuple):
    type: str
    connective: list[Span]
    arg1: list[Span]
    arg2: list[Span]
    senses: set[str]

    def senses_at(self, level: int) -> set[str]:
        return {cut(sense, level) for sense in self.senses if cut(sense, 1) in LEVEL1}


@dataclass
class GoldDocument:
    name: str
    text: str = ""
    words: list[Word] = field(default_factory=list)
    relations: list[GoldRelation] = field(default_factory=list)

    def between_sentences(self, relation: GoldRelation) -> bool:
        first, second = sorted([relation.arg1[0][0], relation.arg2[0][0]])
        return any(word.opens_sentence and first < word.start <= second for word in self.words)


def documents(data: Path, *splits: str) -> list[GoldDocument]:
    """`data` holds gum/dep.tar.gz, gum/splits.tsv and gdtb/standoff."""
    with (data / "gum" / "splits.tsv").open(encoding="utf-8") as table:
        wanted = {row["doc"] for row in csv.DictReader(table, delimiter="\t") if row["split"] in splits}
    found = []
    with tarfile.open(data / "gum" / "dep.tar.gz") as archive:
        for member in archive:
            if (name := Path(member.name).stem) in wanted and (file := archive.extractfile(member)):
                document = _rebuilt(name, file.read().decode())
                document.relations = list(_relations(data / "gdtb" / "standoff", document))
                found.append(document)
    return sorted(found, key=lambda document: document.name)


def _rebuilt(name: str, conllu: str) -> GoldDocument:
    document, gap, speaker = GoldDocument(name), "", None
    for sentence in conllu.strip().split("\n\n"):
        turn = re.search(r"^# speaker = .*", sentence, re.MULTILINE)
        if document.text and ("# newpar\n" in sentence or (turn and turn.group() != speaker)):
            gap = "\n\n"
        speaker = turn and turn.group()
        no_space_after: set[int] = set()
        for line in sentence.split("\n"):
            if not re.match(r"[\d-]+\t", line):
                continue
            number, form, _, _, tag, _, _, role, _, misc = line.split("\t")
            first, _, last = number.partition("-")
            no_space_after.update(range(int(first), int(last or first) + ("SpaceAfter=No" in misc)))
            if not last:
                start = len(document.text) + len(gap)
                document.text += gap + form
                document.words.append(Word(start, start + len(form), tag, role, "Discourse=" in misc, first == "1"))
                gap = "" if int(first) in no_space_after else " "
    return document


def _relations(standoff: Path, document: GoldDocument) -> Iterator[GoldRelation]:
    """Rows that differ only in their sense are one relation."""
    tokenised = (standoff / "raw" / "00" / document.name).read_text(encoding="utf-8")
    starts = [token.start() for token in re.finditer(r"[^ \n]+", tokenised)]
    if len(starts) != len(document.words):
        raise ValueError(f"{document.name}: the standoff and the CoNLL-U file have different tokens")

    def moved(pieces: str) -> list[Span]:
        spans = (map(int, piece.split("..")) for piece in pieces.split(";") if piece)
        return [
            (document.words[bisect_right(starts, start) - 1].start, document.words[bisect_left(starts, end) - 1].end)
            for start, end in spans
        ]

    merged: dict[tuple[str, ...], GoldRelation] = {}
    for line in (standoff / "gold" / "00" / document.name).read_text(encoding="utf-8").splitlines():
        row = line.split("|")
        key = (row[0], row[1], row[14], row[20])
        relation = merged.setdefault(key, GoldRelation(row[0], *map(moved, key[1:]), set()))
        relation.senses.update(filter(None, row[8:10] + row[11:13]))
    yield from merged.values()
