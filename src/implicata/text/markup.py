"""Finds the prose in a text, by its Markdown or HTML if it has any, apart from headings, list markers and code."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from implicata.errors import InputError
from implicata.text.layout import plain_blocks
from implicata.text.sentences import Span, trimmed

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n\w[\w-]{0,40}(?::| ?=).{0,20000}?\n\1\r?\n", re.DOTALL)
_ONLY_MARKUP = re.compile(r"\[?!\[|\{[{%]|:::|\$\$")
_TASK_BOX = re.compile(r"\[[ xX]\]\s+")
_INLINE_MARKUP = re.compile(
    r"!\[[^\[\]]{0,500}\]\([^()]{0,999}\)|\]\((?:[^()]|\([^()]{0,99}\)){0,999}+\)|\]\[[^\[\]]{0,99}\]|\[\^[\w-]{1,40}\]"
    r"|\[![A-Z]{3,9}\]|(?<=[.!?,;])<sup>.{0,200}?</sup>"
    r"|\[(?=[^\[\]]{0,500}\][(\[])|</?[a-z][^<>]{0,500}>|(?<=\n)[ >]{0,20}>|[*`]+|~~|\b_+|(?<!_)_++\b"
)
_INLINE_CODE = re.compile(r"(?<![\w`])(`{1,3})(?![`\d]).{1,300}?((?<=[a-z])[.!?])?(?<!`)\1(?!`)", re.DOTALL)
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
    blocks = _markdown_blocks(text) if markdown else plain_blocks(text)
    return (span for block in blocks if (span := trimmed(text, *block))[0] < span[1])


def without_inline_markup(text: str, blocks: Iterable[Span]) -> str:
    """Markdown with spaces in place of emphasis marks, tags and link addresses, so that no offset moves.

    Inline code becomes one made-up name, since its stops and keywords are not those of the sentence.
    """
    pieces, position = [], 0
    for start, end in blocks:
        named = _INLINE_CODE.sub(_as_name, text[start:end])
        blanked = _INLINE_MARKUP.sub(lambda mark: " " * len(mark.group()), named)
        pieces += [text[position:start], blanked]
        position = end
    return "".join([*pieces, text[position:]])


def _as_name(code: re.Match[str]) -> str:
    """A stop at the end of the code is kept, as it may end the sentence too."""
    ending = f"{code[2]}{' ' * len(code[1])}" if code[2] else ""
    return "X".ljust(len(code.group()) - len(ending), "x") + ending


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
