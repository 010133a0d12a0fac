"""Shallow tests of what a run of words is, from closed word classes and the lexicon. No parser is needed."""

import string
from functools import cache

from implicata.text.lexicon import lexicon

LOOKAHEAD = 110
"""Characters in which a clause must show its subject and verb."""


def word_set(members: str) -> frozenset[str]:
    return frozenset(members.split())


SUBJECTS = word_set("i he she we they")
SUBJECTS_OR_OBJECTS = word_set(
    "it you there this that these those one everyone everybody everything nobody nothing someone somebody"
    " something none"
)
DETERMINERS = word_set(
    "the a an this that these those his her its their our my your some any no each every all both many most"
    " several few such other another"
)
AUXILIARIES = word_set(
    "am is are was were has have had do does did will would can could may might must shall should cannot"
    " isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't can't couldn't"
    " shouldn't ain't"
)
CONTRACTED = frozenset(
    f"{subject}'{verb}"
    for subject in word_set("i you he she it we they there that here what let")
    for verb in word_set("s m re ve d ll")
)
"""A subject and its verb in one word."""
PREPOSITIONS = word_set(
    "of in on at to for from with by about into onto over under through between among against during without"
    " within across towards toward upon than as via per"
)
ADVERBS = word_set(
    "also just then now never always often still even not already sometimes soon later so ever all both"
    " maybe perhaps thus therefore again please uh um"
)
WH_WORDS = word_set("what why how who where when which")
ASIDE = "~"
"""The token for a dash or an opening bracket."""
OPEN_CLAUSE = SUBJECTS | CONTRACTED
_BREAKS = word_set(f", ; {ASIDE} who whom whose which that where when what how whether if because while but")
_ENDS_SUBJECT = _BREAKS | OPEN_CLAUSE
_BEFORE_NOUN = DETERMINERS | PREPOSITIONS | {"and", "or"}
_OPENS_OBJECT = DETERMINERS | word_set("it them him me us you up out down off back away")

# Cutting words with string methods is four times as fast as with a pattern, and mining is mostly that.
_GAP = "\x1c"
"""Put around punctuation. `str.split` takes it for a space, and it can be counted to get offsets back."""
_KEPT = dict(zip(string.ascii_uppercase, string.ascii_lowercase, strict=True)) | {":": ";", "(": ASIDE, "?": "_"}
_KEPT |= {letter: letter for letter in f"{string.ascii_lowercase}{string.digits}'-,;{ASIDE}"}
_ASCII = bytes(ord(_KEPT.get(chr(code), " ")) for code in range(256))
_STAND_INS = tuple(({"’": "'", "—": ASIDE, "–": "-"} | dict.fromkeys("“”‘…\xa0\u2009", " ")).items())
_COMMA, _ASIDE = (f"{_GAP}{mark}{_GAP}" for mark in (",", ASIDE))


def spaced(text: str) -> str:
    """The text in lower-case ASCII, such that `split()` gives its words and its pauses."""
    if not text.isascii():
        for letter, stand_in in _STAND_INS:
            text = text.replace(letter, stand_in)
    text = text.replace("?", " ").encode("ascii", "replace").translate(_ASCII).decode()
    if "'" in text:
        text = f" {text} ".replace(" '", "  ").replace("' ", "  ").replace(",'", ", ")[1:-1]
    if "-" in text:
        text = text.replace("--", f"{ASIDE} ").replace(" - ", f" {ASIDE} ")
    return text.replace(",", _COMMA).replace(ASIDE, _ASIDE).replace("; ", f"{_GAP}; ")


def offset(spaced_text: str, word: int) -> int:
    """Where the word with this number starts in the text that was spaced."""
    position = len(spaced_text) - len(spaced_text.split(None, word)[-1])
    return position - spaced_text.count(_GAP, 0, position)


def opening_words(text: str, start: int, end: int) -> list[str]:
    """The first words and clause punctuation of `text[start:end]`, in lower case."""
    return spaced(text[start : min(end, start + LOOKAHEAD)]).split()


@cache
def _adverbs() -> frozenset[str]:
    words = lexicon()
    return ADVERBS | {word for word in words.lower_case - words.base if word.endswith("ly")} - {"family"}


@cache
def _verbs() -> frozenset[str]:
    return lexicon().finite | CONTRACTED | AUXILIARIES


@cache
def sure_verbs() -> frozenset[str]:
    return lexicon().mostly_verb | CONTRACTED | AUXILIARIES


def skip_adverbs(tokens: list[str]) -> list[str]:
    adverbs = _adverbs()
    while tokens and tokens[0] in adverbs:
        tokens = tokens[1:]
    return tokens


def has_verb(tokens: list[str]) -> bool:
    """Whether any of the words can be a tensed verb."""
    return not _verbs().isdisjoint(tokens)


def opens_clause(tokens: list[str], longest_subject: int = 8) -> bool:
    """Whether the words start with a subject and its tensed verb."""
    if len(tokens := skip_adverbs(tokens)) < 2:
        return False
    before = tokens[0]
    if before in OPEN_CLAUSE:
        return True
    verbs, finite = sure_verbs(), lexicon().finite
    if before in SUBJECTS_OR_OBJECTS and (rest := skip_adverbs(tokens[1:])):
        if rest[0] in verbs or (rest[0] in finite and before in ("it", "you")):
            return True
    elif before in verbs or before in PREPOSITIONS or before in _BREAKS:
        return False
    for at, word in enumerate(tokens[1 : longest_subject + 1], 2):
        if word in _ENDS_SUBJECT:
            return False
        if (word in finite or word in verbs) and before not in _BEFORE_NOUN:
            following = tokens[at] if at < len(tokens) else ""
            # "the method used by ..." is a noun phrase, and "barks" is a verb only if an object follows.
            if word in AUXILIARIES or following in DETERMINERS or (word in verbs and following not in ("by", "of")):
                return True
        before = word
    return False


def opens_verb_phrase(tokens: list[str]) -> bool:
    """Whether the words start with a verb that has no subject: a command, or the second of two verbs."""
    if len(tokens := skip_adverbs(tokens)) < 2:
        return False
    first, following, words = tokens[0], tokens[1], lexicon()
    if first in AUXILIARIES:
        return True
    if first in words.mostly_verb:
        return following not in ("of", ",")
    return following in _OPENS_OBJECT and (first in words.finite or first in words.base)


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
