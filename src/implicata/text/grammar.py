"""Shallow tests of what a run of words is, from closed word classes and the lexicon. No parser is needed."""

import re

from implicata.text.lexicon import lexicon

_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|[,;:—(]")
LOOKAHEAD = 110
"""Characters in which a clause must show its subject and verb."""


def _set(members: str) -> frozenset[str]:
    return frozenset(members.split())


SUBJECTS = _set("i he she we they")
SUBJECTS_OR_OBJECTS = _set(
    "it you there this that these those one everyone everybody everything nobody nothing someone somebody"
    " something none"
)
DETERMINERS = _set(
    "the a an this that these those his her its their our my your some any no each every all both many most"
    " several few such other another"
)
AUXILIARIES = _set(
    "am is are was were has have had do does did will would can could may might must shall should cannot"
    " isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't can't couldn't"
    " shouldn't ain't"
)
CONTRACTED = frozenset(
    f"{subject}'{verb}"
    for subject in _set("i you he she it we they there that here what let")
    for verb in _set("s m re ve d ll")
)
"""A subject and its verb in one word."""
PREPOSITIONS = _set(
    "of in on at to for from with by about into onto over under through between among against during without"
    " within across towards toward upon than as via per"
)
ADVERBS = _set(
    "also just then now never always often still even not already sometimes soon later so ever all both"
    " maybe perhaps thus therefore again please"
)
WH_WORDS = _set("what why how who where when which")
_CLAUSE_BREAKS = _set(", ; : — ( who whom whose which that where when what how whether if because while but")


def opening_words(text: str, start: int, end: int) -> list[str]:
    """The first words and clause punctuation of `text[start:end]`, in lower case."""
    return _TOKEN.findall(text[start : min(end, start + LOOKAHEAD)].lower().replace("’", "'"))


def skip_adverbs(tokens: list[str]) -> list[str]:
    for position, token in enumerate(tokens):
        if token not in ADVERBS and (not token.endswith("ly") or token in lexicon().base):
            return tokens[position:]
    return []


def has_verb(text: str, start: int, end: int) -> bool:
    """Whether the span holds a word that can be a tensed verb."""
    finite = lexicon().finite
    return any(
        (word := match.group().lower().replace("’", "'")) in finite
        or word in CONTRACTED
        or word in AUXILIARIES
        for match in _TOKEN.finditer(text, start, end)
    )


def opens_clause(tokens: list[str], longest_subject: int = 8) -> bool:
    """Whether the words start with a subject and its tensed verb."""
    if not (tokens := skip_adverbs(tokens)):
        return False
    words = lexicon()
    first = tokens[0]
    if first in SUBJECTS or first in CONTRACTED:
        return len(tokens) > 1
    if first in SUBJECTS_OR_OBJECTS and (rest := skip_adverbs(tokens[1:])):
        verbs = words.finite if first in ("it", "you") else words.mostly_verb
        if rest[0] in verbs or rest[0] in AUXILIARIES:
            return True
    if first in PREPOSITIONS or first in AUXILIARIES or first in words.mostly_verb:
        return False
    if first in _CLAUSE_BREAKS and first != "that":
        return False
    for before, word, following in zip(
        tokens, tokens[1 : longest_subject + 1], [*tokens[2:], ""], strict=False
    ):
        if word in _CLAUSE_BREAKS or word in SUBJECTS or word in CONTRACTED:
            return False
        if before in DETERMINERS or before in PREPOSITIONS or before in ("and", "or"):
            continue
        if word in AUXILIARIES:
            return True
        # "the method used by ..." is a noun phrase; "the dog barks at ..." needs its object or adverb.
        if word in words.mostly_verb and following not in ("by", "of"):
            return True
        if word in words.finite and following in DETERMINERS:
            return True
    return False


def opens_verb_phrase(tokens: list[str]) -> bool:
    """Whether the words start with a verb that has no subject: a command, or the second of two verbs."""
    if not (tokens := skip_adverbs(tokens)):
        return False
    words = lexicon()
    first, following = tokens[0], tokens[1] if len(tokens) > 1 else ""
    if first in AUXILIARIES:
        return bool(following)
    if first in words.mostly_verb:
        return following not in ("of", ",", "")
    has_object = following in DETERMINERS or following in (
        "it",
        "them",
        "him",
        "me",
        "us",
        "you",
        "up",
        "out",
    )
    return has_object and (first in words.finite or first in words.base)


def opens_question(tokens: list[str]) -> bool:
    return len(tokens) > 2 and (
        (tokens[0] in WH_WORDS and tokens[1] in AUXILIARIES)
        or (tokens[0] in AUXILIARIES and (tokens[1] in SUBJECTS or tokens[1] in SUBJECTS_OR_OBJECTS))
    )


def opens_gerund(tokens: list[str]) -> bool:
    tokens = skip_adverbs(tokens)
    return len(tokens) > 1 and tokens[0] in lexicon().gerund and tokens[1] not in ("of", ",")


def opens_main_clause(tokens: list[str]) -> bool:
    """Whether the words could be a sentence of their own: a statement, a question or a command."""
    return opens_clause(tokens) or opens_question(tokens) or opens_verb_phrase(tokens)
