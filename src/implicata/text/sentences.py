"""Sentences, as spans of the text they came from."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

Span = tuple[int, int]
"""Start and end in code points, end excluded."""

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_WINDOW = 10_000
_FOOTNOTE = re.compile(
    r"[.!?](?<=[a-z)”\"].)(?:(?:\[[^\[\]]{1,30}\])+|[¹²³⁰⁴-⁹\d]{1,3}(?:[,–-][¹²³⁰⁴-⁹\d]{1,3})*)(?=\s+[A-Z“\"])"
)
# One stop inside brackets is often an abbreviation or a title. Two show that whole sentences are there.
_BRACKET_OVER_SENTENCES = re.compile(r"[(\[](?=(?>[^()\[\]]{0,2000}?\b[a-z]{2,20}[.!?]\s+[A-Z]){2})")
_SPACE = re.compile(r"\s")
# The splitter ends a sentence after these, which usually introduce a number.
_ABBREVIATION = re.compile(r"\b(?:approx|est|ca|vol|pp|ch|sec|eq|ref|tel)\.$", re.IGNORECASE)


def trimmed(text: str, start: int, end: int) -> Span:
    """The span without the whitespace around it."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def paragraphs(text: str) -> Iterator[Span]:
    """Runs of text between blank lines."""
    start = 0
    for gap in _BLANK_LINE.finditer(text):
        yield start, gap.start()
        start = gap.end()
    yield start, len(text)


def sentences(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The sentences of one paragraph, `text[start:end]`, without surrounding whitespace."""
    end = len(text) if end is None else end
    found: list[Span] = []
    # The splitter's time can grow with the square of the length, so it sees a long paragraph piece by piece.
    while end - start > _WINDOW:
        spans = _split(text, start, start + _WINDOW)
        found += spans[:-1] or spans
        start = spans[-1][0] if len(spans) > 1 else start + _WINDOW
    return found + _split(text, start, end)


def _split(text: str, start: int, end: int) -> list[Span]:
    paragraph, unquoted = _prepared(text[start:end])
    if len(pieces := sentencex.segment("en", unquoted)) < 2:
        return [trimmed(text, start, start + len(paragraph))] if paragraph.strip() else []
    cuts, position = [0], 0
    for sentence in filter(None, map(str.strip, pieces)):
        first = unquoted.index(sentence, position)
        gap = _SPACE.search(paragraph, position, first) if position else None
        if gap and not _runs_on(paragraph, position, gap.start(), sentence[0]):
            cuts.append(gap.start())
        position = first + len(sentence)
    spans = (trimmed(text, start + first, start + last) for first, last in pairwise([*cuts, len(paragraph)]))
    return [span for span in spans if span[0] < span[1]]


def _prepared(paragraph: str) -> tuple[str, str]:
    """The text in which to seek a space to cut at, and the text for the splitter. Neither moves an offset.

    The splitter never cuts before a footnote mark, or inside quotes or brackets, so it is not shown those.
    """
    plain, footnotes = _FOOTNOTE.subn(lambda mark: mark.group()[0].ljust(len(mark.group())), paragraph)
    if footnotes:
        paragraph = _FOOTNOTE.sub(lambda mark: mark.group().replace(" ", "_"), paragraph)
    plain = plain.replace('"', " ").replace("“", " ").replace("”", " ").replace("‘", " ")
    if "'" in plain:
        plain = f" {plain}".replace(" '", "  ").replace("\n'", "\n ")[1:]
    return paragraph, _BRACKET_OVER_SENTENCES.sub(" ", plain) if "(" in plain or "[" in plain else plain


def _runs_on(paragraph: str, stop: int, gap: int, following: str) -> bool:
    """Whether a stop ends only a quotation (“Go!” she said) or an abbreviation (approx. 3)."""
    if following.isdigit() or paragraph[stop].isdigit():
        return bool(_ABBREVIATION.search(paragraph, max(0, stop - 8), stop))
    return gap > stop and following.islower()
