"""Plain documents: text, Markdown, HTML, or the user's own units, one to a line."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, Self, get_args

from implicata.errors import InputError
from implicata.formats.corpus import STDIN
from implicata.formats.decoding import decoded_by_line
from implicata.text.layout import without_list_markers
from implicata.text.markup import html_prose, prose_blocks, without_inline_markup
from implicata.text.sentences import Span, paragraphs, sentences, trimmed

Markup = Literal["text", "markdown", "html", "units"]
LARGEST_DOCUMENT = 20_000_000
"""Bytes of a file, or characters of a string. *War and Peace* has 3 million."""

_MARKUPS: dict[str, Markup] = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".edus": "units",
}
_OTHER_KINDS = ".csv .tsv .xlsx .jsonl .json .rels .pipe .pdf .docx .doc .odt .rtf .epub .gz .zip".split()
_OPENS_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+")
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    text: str = field(repr=False)
    """What the offsets index. For HTML it is the extracted text."""
    markup: Markup
    blocks: Sequence[Span] = field(repr=False)
    """The paragraphs and list items."""
    own_units: Sequence[Span] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, name: str, source: str | bytes, markup: Markup | None = None) -> Self:
        """Unless it is given, the markup is that of a page if the text opens like one."""
        markup = markup or ("html" if _opens_page(source) else "text")
        if markup not in get_args(Markup):
            raise InputError(f"markup is {markup!r}. Choose from {', '.join(get_args(Markup))}.")
        if len(source) > LARGEST_DOCUMENT:
            raise InputError(f"is larger than {LARGEST_DOCUMENT // 10**6} MB. Split it into files.", name)
        text = source if isinstance(source, str) else decoded_by_line(source, name)
        if "\0" in text:
            raise InputError("is not text that we can read. Save it as UTF-8 text, Markdown or HTML.", name)
        if markup == "html":
            try:
                text, blocks = html_prose(source)
            except InputError as error:
                raise InputError(str(error), name) from error
            return cls(name, text, markup, blocks)
        if markup == "units":
            blocks = [trimmed(text, *block) for block in paragraphs(_with_line_feeds(text))]
            return cls(name, text, markup, [block for block in blocks if block[0] < block[1]])
        return cls(name, text, markup, list(prose_blocks(_with_line_feeds(text), markup == "markdown")))

    @classmethod
    def in_units(cls, name: str, text: str, units: Iterable[str | Span]) -> Self:
        """Units are spans of the text, or pieces of it in order. A blank line ends a paragraph."""
        whole, spans, position = cls.of(name, text, "units"), [], 0
        for number, unit in enumerate(units, 1):
            if isinstance(unit, str):
                start = text.find(unit.strip(), position)
                end = start + len(unit.strip())
            else:
                start, end = unit
            if not position <= start < end <= len(text) or text[start:end].isspace():
                raise InputError(
                    f"Unit {number}, {unit!r:.60}, is empty or is not in the text after the unit before it. "
                    "Give units in order, as pieces of the text or as (start, end)."
                )
            spans.append((int(start), int(end)))
            position = end
        blocks = spans[:1]
        for before, unit in pairwise(spans):
            parted = len(list(paragraphs(text[before[1] : unit[0]]))) > 1
            blocks.append(unit if parted else (blocks.pop()[0], unit[1]))
        return cls(name, whole.text, "units", blocks, spans)

    @cached_property
    def reading(self) -> str:
        """The text as the rules and models read it. It has the same length, so it has the same offsets."""
        # A lone surrogate is not text that any encoding can pass on.
        text = _with_line_feeds(self.text.encode(errors="replace").decode())
        if self.markup == "markdown":
            return without_inline_markup(text, self.blocks)
        return self.text if text == self.text else text

    def paragraphs(self) -> Iterator[list[Span]]:
        """The units of each paragraph: the user's own, or its sentences."""
        text, own = self.reading, iter(self.own_units or ())
        for start, end in self.blocks:
            if self.own_units:
                units = [next(own)]
                while units[-1][1] < end:
                    units.append(next(own))
            elif self.markup == "units":
                lines = (trimmed(text, *line.span()) for line in _LINE.finditer(text, start, end))
                units = [line for line in lines if line[0] < line[1]]
            else:
                found = (span for item in without_list_markers(text, start, end) for span in sentences(text, *item))
                units = [span for span in found if _LETTER.search(text, *span)]
            yield units

    def widened(self, start: int, end: int) -> Span:
        """A span of `reading`, with the markup that clings to its ends."""
        first = start
        while first and self.reading[first - 1] == " " and not self.text[first - 1].isspace():
            first -= 1
        # Marks with no space on either side go with the text before them.
        start = first if not first or self.text[first - 1].isspace() else start
        while end < len(self.text) and self.reading[end] == " " and not self.text[end].isspace():
            end += 1
        return start, end


def markup_named(file: Path) -> Markup | None:
    return _MARKUPS.get(file.suffix.lower())


def _opens_page(source: str | bytes) -> bool:
    start = source[:1000]
    return bool(_OPENS_PAGE.match(start if isinstance(start, bytes) else start.encode(errors="replace")))


def _with_line_feeds(text: str) -> str:
    """Old Mac files end their lines with a carriage return alone."""
    return re.sub(r"\r(?!\n)", "\n", text)


def list_files(paths: Iterable[Path]) -> tuple[list[Path], int]:
    """The files named and the documents in the folders named, and how many other files those folders hold."""
    files, others = [], 0
    for path in paths:
        if path == STDIN or not path.is_dir():
            if path != STDIN and not path.exists():
                raise InputError("no such file or folder.", path)
            files.append(path)
            continue
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not (readable := [file for file in inside if markup_named(file)]):
            raise InputError(f"holds no document. Name the files {', '.join(_MARKUPS)}, or list them.", path)
        files += readable
        others += len(inside) - len(readable)
    return list(dict.fromkeys(files)), others


def read_document(file: Path, markup: Markup | None = None) -> Document:
    """Unless it is given, the markup goes by the extension, or else by a page's first tag."""
    if not markup and file.suffix.lower() in _OTHER_KINDS:
        raise InputError(
            "is not named as text, Markdown or HTML. Save it as one of those; for pairs, use `classify`.", file
        )
    if file == STDIN:
        data = sys.stdin.buffer.read(LARGEST_DOCUMENT + 1)
    else:
        with file.open("rb") as stream:
            data = stream.read(LARGEST_DOCUMENT + 1)
    return Document.of("stdin" if file == STDIN else file.as_posix(), data, markup or markup_named(file))
