"""The form of a pair, worked out from its two texts. It chooses the prior."""

from implicata.text import grammar
from implicata.text.joint import core
from implicata.text.lexicon import lexicon
from implicata.types import Pair

FORMS = ("sentences", "coordinated", "infinitive", "gerund", "participle", "verb", "clause")
ANY_FORM = "any"
"""Stands for every form that has no prior of its own."""


def form_of(pair: Pair) -> str:
    first, second = core(pair.arg1), core(pair.arg2)
    left, right = (grammar.opening_words(text, 0, len(text)) for text in (first, second))
    if right[:1] == ["and"]:
        return "coordinated"
    # Text typed without capitals says nothing by its case, so only its grammar counts.
    if not second[:1].islower():
        return "sentences"
    if form := _nonfinite(right):
        return form
    if (form := _nonfinite(left[1:] if left[:1] == ["and"] else left)) and grammar.opens_main_clause(right):
        return form
    if grammar.opens_verb_phrase(right):
        return "verb"
    return "sentences" if grammar.opens_clause(right) and grammar.opens_clause(left) else "clause"


def _nonfinite(tokens: list[str]) -> str | None:
    tokens = grammar.skip_adverbs(tokens)
    if len(tokens) < 2:
        return "gerund" if tokens and tokens[0] in lexicon().gerund else None
    if tokens[0] == "to" and tokens[1] not in grammar.DETERMINERS:
        return "infinitive"
    if tokens[0].endswith("ing") and (tokens[0] in lexicon().gerund or tokens[0] not in lexicon().frequency):
        return "gerund"
    if tokens[0] in lexicon().participle and tokens[1] in grammar.PREPOSITIONS:
        return "participle"
    return None
