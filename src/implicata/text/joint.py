"""The one place where two arguments are made to meet, for pairs, mined examples and training alike."""

import re

from implicata.text.lexicon import lexicon
from implicata.text.tokens import WORD, closed_up

_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_CITATION = re.compile(r"\s?\[\s?\d[\d,–\s-]{0,20}(?:\]|$)")
_LEADING_AND = re.compile(r"and\b[\s,]+(?=\w)", re.IGNORECASE)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def core(text: str) -> str:
    """The text from its first letter or digit to its last, on one line. Empty if it has none."""
    match = _CORE.search(text)
    return " ".join(match.group().split()) if match else ""


def lower_first(text: str) -> str:
    """The text as it would stand in mid-sentence: names keep their capital."""
    first = WORD.match(text)
    return text[0].lower() + text[1:] if first and _is_ordinary(first.group()) else text


def _is_ordinary(word: str) -> bool:
    return word[1:] == word[1:].lower() and word.lower().replace("’", "'") in lexicon().lower_case


def joint(arg1: str, arg2: str) -> tuple[str, str]:
    """The texts before and after the place of the connective: "It rained," and " we left."

    Corpora differ in the case, spacing and punctuation at the edges of arguments, and an example shows by
    them which connective it lost. All of that is levelled here.
    """
    left, right = (closed_up(core(_CITATION.sub("", core(arg)))).translate(_STRAIGHT_QUOTES) for arg in (arg1, arg2))
    if match := _LEADING_AND.match(right):
        right = right[match.end() :]
    return f"{left[:1].upper()}{left[1:]},", f" {lower_first(right)}."
