"""The connective that a pair's own texts hold."""

from implicata.retrieval.connectives import Use
from implicata.retrieval.miner import LONGEST_SENTENCE, mentions, opening_connective
from implicata.retrieval.usage import ADVERBIALS, DEPENDENT
from implicata.text.joint import core
from implicata.types import Example

_MODIFIERS = 3
"""Words that may stand before a subordinator, as in "two days after"."""


def opening_example(arg1: str, arg2: str) -> Example | None:
    """The pair as an explicit one, if Arg2 opens with a connective that links it to Arg1."""
    opening = opening_connective(arg2)
    return Example(arg1, opening[0].text, opening[1], "") if opening and core(opening[1]) else None


def held_example(arg1: str, arg2: str) -> Example | None:
    """For a pair known to be explicit: its likeliest connective, which may be "and", medial, or fronted in Arg1."""
    found = []
    for other, own in ((arg1, arg2), (arg2, arg1)):
        for connective, (start, end) in mentions(own, (0, min(len(own), LONGEST_SENTENCE))):
            word, place, in_arg2 = connective.text, len(own[:start].split()), own is arg2
            choices = (
                in_arg2 and not place,
                not in_arg2 and not place and word in DEPENDENT,
                in_arg2 and word in ADVERBIALS,
                word in DEPENDENT and place <= _MODIFIERS,
                not in_arg2 and word in DEPENDENT,
            )
            if any(choices) and connective.uses != Use.PHRASE and (rest := core(own[:start] + own[end:])):
                found.append((choices.index(True), Example(other, word, rest, "")))
    return min(found, key=lambda each: each[0])[1] if found else None
