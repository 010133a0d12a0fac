"""The form of a pair, worked out from its two texts. It chooses the prior."""

from itertools import dropwhile

from implicata.text import grammar
from implicata.text.joint import core
from implicata.text.lexicon import lexicon
from implicata.types import Pair

FORMS = ("sentences", "and-sentence", "coordinated", "infinitive", "gerund", "fragment")
ANY_FORM = "any"
"""Stands for every form that has no prior of its own."""


def form_of(pair: Pair) -> str:
    first, second = map(core, pair[::-1] if is_fronted(pair) else pair)
    left, right = _opening(first), _opening(second)
    capital = not second[:1].islower()
    if right[:1] == ["and"]:
        return "and-sentence" if capital else "coordinated"
    if (form := _nonfinite(right)) and (not capital or is_fronted(pair) or _lacks_main_verb(second)):
        return form
    # Text typed without capitals is judged by its grammar alone.
    return "sentences" if capital or (grammar.opens_clause(right) and grammar.opens_clause(left)) else "fragment"


def is_fronted(pair: Pair) -> bool:
    """Whether Arg1 is a clause that hangs on Arg2: "To save time, | we flew". Its connective stands first."""
    first, second = map(core, pair)
    left = _opening(first)
    if not _nonfinite(left[1:] if left[:1] == ["and"] else left):
        return False
    right = _opening(second)
    if second[:1].islower():
        return grammar.opens_main_clause(right) and not _nonfinite(right)
    is_name = bool(right) and right[0] not in lexicon().lower_case
    return (is_name or right[:1] == ["i"]) and _lacks_main_verb(first)


def _opening(text: str) -> list[str]:
    return grammar.opening_words(text, 0, len(text))


def _nonfinite(tokens: list[str]) -> str | None:
    first, second, *_ = *grammar.skip_adverbs(tokens), "", ""
    if first == "to" and second and second not in grammar.DETERMINERS:
        return "infinitive"
    if first.endswith("ing") and (first in lexicon().gerund or first not in lexicon().frequency):
        return "gerund"
    return None


def _lacks_main_verb(text: str) -> bool:
    """Whether nothing after a clause's opening verb could be a tensed one."""
    words = lexicon()
    rest = list(dropwhile(lambda word: word in ("and", "to") or word in grammar.ADVERBS, _opening(text)))[1:]
    return len(text) < grammar.LOOKAHEAD and not any(
        word == "," or word in words.finite or word in grammar.AUXILIARIES or word in grammar.CONTRACTED
        for word in rest
    )
