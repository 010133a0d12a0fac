"""Finds the prose in plain text, Markdown and HTML, apart from headings, list markers and code."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from implicata.errors import InputError
from implicata.text.sentences import Span, paragraphs, trimmed

_LINE_END = re.compile(r"\r\n?|\n")
_LIST_MARKER = re.compile(
    r"^[^\S\n]*+(?:[-*+•◦▪‣–]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z])\.)[^\S\n]+", re.MULTILINE
)
_ENDS_SENTENCE = re.compile(r"[.!?…:;,—–-][\"'”’)\]*_\d\[]{0,6}$")
_FRONT_MATTER = re.compile(r"---\r?\n\w[\w-]{0,40}:.{0,20000}?\n---\r?\n", re.DOTALL)
_ONLY_MARKUP = re.compile(r"\[?!\[|\{[{%]|:::|\$\$")
_TASK_BOX = re.compile(r"\[[ xX]\]\s+")
_INLINE_NUMBER = re.compile(r"(?<=[.!?:;])\s{1,9}\(?(\d{1,2})[.)]\s+(?=\D)")
_INLINE_MARKUP = re.compile(
    r"!\[[^\[\]]{0,500}\]\([^()]{0,999}\)|\]\((?:[^()]|\([^()]{0,99}\)){0,999}+\)|\]\[[^\[\]]{0,99}\]|\[\^[\w-]{1,40}\]"
    r"|\[(?=[^\[\]]{0,500}\][(\[])|</?[a-z][^<>]{0,500}>|(?<=\n)[ >]{0,20}>|[*`]+|~~|\b_+|(?<!_)_++\b"
)
_LONGEST_HEADING = 80
DEEPEST_NESTING = 5_000
"""Open HTML elements. The parser looks through them all at each stray end tag."""

_UNSEEN = frozenset("script style title template noscript svg math pre textarea select iframe object".split())
_LABELS = frozenset("h1 h2 h3 h4 h5 h6 th caption summary legend dt nav button footer".split())
_BLOCKS = _LABELS | frozenset(
    "p div li td tr dd ul ol dl table blockquote section article aside header main figure figcaption"
    " address details form fieldset hr pre body center".split()
)
_HIDING_STYLE = re.compile(r"display:\s{0,9}none", re.IGNORECASE)


def prose_blocks(text: str, markdown: bool) -> Iterator[Span]:
    """The paragraphs and list items of a text, in order, without their markers."""
    if markdown:
        blocks = _markdown_blocks(text)
    else:
        blocks = (piece for block in _plain_blocks(text) for piece in _between_headings(text, *trimmed(text, *block)))
    return (span for block in blocks if (span := trimmed(text, *block))[0] < span[1])


def without_list_markers(text: str, start: int, end: int) -> Iterator[Span]:
    """A block in pieces, cut where it holds a list that counts up from 1: "Two rules. 1) Sit. 2) Stay."."""
    markers: list[re.Match[str]] = []
    for marker in _INLINE_NUMBER.finditer(text, start, end):
        # In "1. Sit. 2. Stay." the block's own marker is already gone.
        if int(marker[1]) == (int(markers[-1][1]) + 1 if markers else 1 + _follows_one(text, start)):
            markers.append(marker)
    for marker in markers if markers and markers[-1][1] != "1" else ():
        yield start, marker.start()
        start = marker.end()
    yield start, end


def _follows_one(text: str, start: int) -> bool:
    return text[max(0, start - 5) : start].rstrip().endswith(("1.", "1)"))


def without_inline_markup(text: str, blocks: Iterable[Span]) -> str:
    """Markdown with spaces in place of emphasis marks, tags and link addresses, so that no offset moves."""
    pieces, position = [], 0
    for start, end in blocks:
        blanked = _INLINE_MARKUP.sub(lambda mark: " " * len(mark.group()), text[start:end])
        pieces += [text[position:start], blanked]
        position = end
    return "".join([*pieces, text[position:]])


def html_text(data: bytes | str) -> str:
    """A page's visible text, with a blank line between blocks, and no scripts, styles or code blocks."""
    return html_prose(data)[0]


def html_prose(data: bytes | str) -> tuple[str, list[Span]]:
    """`html_text`, and the spans of the blocks that are not headings or navigation."""
    from lxml import etree

    if isinstance(data, bytes):
        from bs4 import UnicodeDammit

        data = UnicodeDammit(data, is_html=True, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(data.encode(errors="replace") + b" ")
    parser.close()
    starts = accumulate((len(block) + 2 for block, _ in page.blocks), initial=0)
    spans = [(at, at + len(block)) for at, (block, prose) in zip(starts, page.blocks, strict=False) if prose]
    return "\n\n".join(block for block, _ in page.blocks), spans


class _Page:
    """Collects blocks from the parser's events, so no tree is built and nesting costs no recursion."""

    def __init__(self) -> None:
        self.blocks: list[tuple[str, bool]] = []
        self._pieces: list[str] = []
        self._open = [(True, True)]
        """For each open element: whether its text is seen, and whether it is prose."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        # Two line breaks in a row are how many pages end a paragraph.
        if tag in _BLOCKS or (tag == "br" and self._pieces[-1:] == ["\n"]):
            self.close()
        elif tag == "br":
            self._pieces.append("\n")
        if len(self._open) > DEEPEST_NESTING:
            raise InputError(f"has HTML nested over {DEEPEST_NESTING:,} deep. Save the page as text.")
        seen, prose = self._open[-1]
        # A page of our own shows suggested connectives in place, which must never pass for text.
        ours = "data-implicata" in attributes
        hidden = ours or tag in _UNSEEN or "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        self._open.append((seen and not hidden, prose and tag not in _LABELS))

    def end(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.close()
        self._open.pop()

    def data(self, text: str) -> None:
        if self._open[-1][0] and not (text.isspace() and self._pieces[-1:] == ["\n"]):
            self._pieces.append(text.replace("\n", " "))

    def close(self) -> None:
        if block := " ".join("".join(self._pieces).split()):
            self.blocks.append((block, self._open[-1][1]))
        self._pieces.clear()


def _markdown_blocks(text: str) -> Iterator[Span]:
    from markdown_it import MarkdownIt

    body = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    lines = [body, *(line_end.end() for line_end in _LINE_END.finditer(text, body)), len(text)]
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text[body:])
    for opening, inline in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if opening.type != "paragraph_open" or not inline.map or _ONLY_MARKUP.match(inline.content):
            continue
        first, last = inline.map
        # The parser gives lines, not offsets. The content is what ends the first line, after its markers.
        line_end = trimmed(text, lines[first], lines[first + 1])[1]
        start = max(lines[first], line_end - len(inline.content.partition("\n")[0].rstrip()))
        yield (box.end() if (box := _TASK_BOX.match(text, start, line_end)) else start), lines[last]


def _plain_blocks(text: str) -> Iterator[Span]:
    last = len(text.rstrip())
    for start, end in paragraphs(text):
        in_list = False
        for marker in _LIST_MARKER.finditer(text, _line_start(text, start), end):
            # A wrapped line may start with a dash or a number too, but then the line before is unfinished.
            if (
                in_list
                or marker.start() <= start
                or _is_finished(text[max(start, marker.start() - 20) : marker.start()])
            ):
                yield start, max(start, marker.start())
                start, in_list = marker.end(), True
        yield (start if in_list else _after_heading(text, *trimmed(text, start, end), last)), end


def _line_start(text: str, position: int) -> int:
    while position and text[position - 1] in " \t":
        position -= 1
    return position


def _is_finished(text: str) -> bool:
    return bool(_ENDS_SENTENCE.search(text.rstrip()[-10:]))


def _after_heading(text: str, start: int, end: int, last: int) -> int:
    """Where a paragraph's prose starts. A heading is underlined, or a short, unfinished line alone above text."""
    line, _, rest = text[start : min(end, start + 4 * _LONGEST_HEADING)].partition("\n")
    following = rest.partition("\n")[0].strip()
    if len(line) > _LONGEST_HEADING or line[:1].islower() or (not following and end == last):
        return start
    if following and not following.strip("=-~*"):
        return start + len(line) + 1 + len(rest.partition("\n")[0])
    is_prose = following or (_is_finished(line) and not (line.isupper() and line.rstrip().endswith(".")))
    return start if is_prose else start + len(line)


def _between_headings(text: str, start: int, end: int) -> Iterator[Span]:
    """Word processors leave no blank line around a heading. It is far shorter than a wrapped line would be."""
    lines, position, may_be_heading = text[start:end].split("\n"), start, True
    for at, line in enumerate(lines[:-1]):
        finished, next_word = _is_finished(line), lines[at + 1].lstrip(" \t\"'“‘").partition(" ")[0]
        is_heading = (
            may_be_heading
            and not finished
            and len(line) <= _LONGEST_HEADING
            and len(line) + max(len(line), len(next_word)) < max(map(len, lines[max(0, at - 1) : at + 3]))
            and not line.lstrip()[:1].islower()
            and next_word[:1].isupper()
        )
        if is_heading:
            yield start, position
            start = position + len(line) + 1
        position, may_be_heading = position + len(line) + 1, finished or is_heading
    yield start, end
