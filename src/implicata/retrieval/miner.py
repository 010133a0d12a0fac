"""Finds connectives that join two clauses or sentences, and cuts out their arguments."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from implicata.retrieval.connectives import CONNECTIVES, Connective, Use
from implicata.text import grammar
from implicata.text.grammar import has_verb, opening_words
from implicata.text.lexicon import lexicon
from implicata.text.sentences import Span, paragraphs, sentences

LONGEST_SENTENCE = 2_000
"""Characters. Anything longer is a table or a list without full stops, and is not mined."""


class Link(NamedTuple):
    """An explicit relation. Arg2 holds the connective, so it comes first in "Although A, B"."""

    connective: Connective
    span: Span
    arg1: Span
    arg2: tuple[Span, ...]
    """Two pieces when the connective stands inside it."""
    between_sentences: bool


def _having(uses: Use) -> frozenset[str]:
    return frozenset(text for text, connective in CONNECTIVES.items() if connective.uses & uses)


def _any_of(texts: Iterable[str]) -> str:
    """A pattern for the longest of the texts, grouped by first letter because `re` tries branches in turn."""
    ordered = sorted(texts, key=lambda text: (text[0], -len(text), text))
    branches = (
        f"{re.escape(letter)}(?:{'|'.join(re.escape(text[1:]) for text in group)})"
        for letter, group in groupby(ordered, key=lambda text: text[0])
    )
    return "|".join(branches).replace("'", "['’]").replace("\\ ", r"\s+")


_COORDINATORS, _SUBORDINATORS, _ADVERBS, _COMMAS, _MEDIALS, _GERUNDS, _INFINITIVES, _PHRASES, _ = map(
    _having, Use
)
_DEPENDENT = _SUBORDINATORS | _GERUNDS | _INFINITIVES
_ADVERBIALS = _ADVERBS | _COMMAS
_WORD_END = r"(?![\w'’-])"
_OPENER = re.compile(
    rf"[\s\"“‘(\[—–,]*({_any_of(CONNECTIVES.keys() - {':'})}){_WORD_END}(\s*,)?\s*", re.IGNORECASE | re.ASCII
)
_INSIDE = re.compile(
    rf"[\s—]({_any_of(_COORDINATORS | _DEPENDENT | _MEDIALS | _ADVERBIALS - {'i mean', 'first'})})"
    rf"{_WORD_END}(\s*,)?\s*"
)
_STRONG_STOP = re.compile(r"[;:]\s+")
_COMMA = re.compile(r",[\"”’]?\s+")
_THAT = re.compile(r"that\s+")
_QUOTE = re.compile(r"[\"“‘]")
_JOINT_MARKS = ",—–-)"
# After these, a subordinator opens a clause that belongs to what follows: "and if it rains, we stay".
_BEFORE_FRONTED = frozenset("and but or so that because then which is".split())
_TAKES_WHETHER = frozenset(
    "ask asked asks asking see know wonder wondered wondering check determine sure decide tell test".split()
)
_TAKES_AS = frozenset(
    "such well same far much many long known described regarded seen serve served serves used defined".split()
)
_DEGREE_WORDS = frozenset("many much few little far long often".split())


def find_links(text: str) -> Iterator[Link]:
    """Every explicit relation in a text. Arguments never lie in different paragraphs."""
    for paragraph in paragraphs(text):
        previous = None
        for sentence in sentences(text, *paragraph):
            yield from sentence_links(text, sentence, previous)
            previous = sentence if sentence[1] - sentence[0] <= LONGEST_SENTENCE else None


def sentence_links(text: str, sentence: Span, previous: Span | None) -> Iterator[Link]:
    """The relations inside one sentence, and the one that ties it to the sentence before."""
    start, end = sentence
    if end - start > LONGEST_SENTENCE:
        return
    between_sentences = True
    colon = None
    for stop in [*_STRONG_STOP.finditer(text, start, end), None]:
        part = (start, stop.start() if stop else end)
        links = list(_part_links(text, part, previous, between_sentences))
        yield from links
        if colon and previous and _colon_joins(text, previous, part, links):
            yield Link(CONNECTIVES[":"], colon, previous, (part,), False)
        if stop:
            previous, between_sentences = part if has_verb(text, *part) else None, False
            colon = (stop.start(), stop.start() + 1) if text[stop.start()] == ":" else None
            start = stop.end()


def opening_connective(arg2: str) -> tuple[Connective, str] | None:
    """The connective with which Arg2 ties itself to what came before, and Arg2 without it.

    A bare "and" is not one, nor is a set phrase or a subordinator whose main clause is inside Arg2.
    """
    end = len(arg2)
    connective, span, start = _backward_opener(arg2, 0, end)
    if connective and span and connective.text != "and" and connective.text not in _PHRASES:
        return connective, arg2[start:]
    if connective or not (match := _OPENER.match(arg2)):
        return None
    word = _key(match)
    if word not in _DEPENDENT or not _takes_clause(word, opening_words(arg2, match.end(), end)):
        return None
    # A capital letter opens a sentence, whose main clause may follow without a comma.
    stands_alone = match[1][0].islower() or word in ("because", "whereas")
    if stands_alone and _main_clause_after(arg2, match.end(), end) is None:
        return CONNECTIVES[word], arg2[match.end() :]
    return None


def _key(match: re.Match[str]) -> str:
    word = match[1].lower()
    return word if word in CONNECTIVES else " ".join(word.replace("’", "'").split())


def _part_links(text: str, part: Span, previous: Span | None, between_sentences: bool) -> Iterator[Link]:
    """The relations of one stretch between full stops, semicolons and colons."""
    start, end = part
    connective, span, start = _backward_opener(text, start, end)
    if connective and span and previous and start < end:
        yield Link(connective, span, previous, ((start, end),), between_sentences)
    position = start
    if (match := _OPENER.match(text, start, end)) and _key(match) in _DEPENDENT:
        position = match.end(1)
        if link := _fronted(text, match, end):
            yield link
    while match := _INSIDE.search(text, position, end):
        position = match.end(1)
        word = _key(match)
        if word in _ADVERBIALS and _is_medial(text, start, match, word):
            if previous and not connective:
                connective = CONNECTIVES[word]
                subject = (start, start + len(text[start : match.start()].rstrip(", ")))
                yield Link(
                    connective, match.span(1), previous, (subject, (match.end(), end)), between_sentences
                )
        elif link := _joining(text, start, end, match, word):
            position = max(position, link.span[1])
            yield link


def _backward_opener(text: str, start: int, end: int) -> tuple[Connective | None, Span | None, int]:
    """The coordinator or adverbial that opens a span, and where the rest starts.

    In "And then" and "But instead" the second word says more, so it is the connective.
    """
    found: tuple[Connective | None, Span | None, int] = (None, None, start)
    while match := _OPENER.match(text, found[2], end):
        word = _key(match)
        if found[0] and word in ("and", "but", "or", "for", "first", "actually", "i mean"):
            break
        rest = match.end()
        if word in _PHRASES:
            rest = that.end() if (that := _THAT.match(text, rest, end)) else rest
            joins = grammar.opens_clause(opening_words(text, rest, end))
        elif word in _COORDINATORS:
            joins = bool(match[2]) or _coordinator_opens(word, opening_words(text, rest, end))
        else:
            joins = word in _ADVERBS or (word in _COMMAS and (bool(match[2]) or _commaless(text, match, end)))
        if not joins:
            break
        found = (CONNECTIVES[word], match.span(1), rest)
        if word not in ("and", "but"):
            break
    return found


def _commaless(text: str, match: re.Match[str], end: int) -> bool:
    """Writers drop the comma before a plain subject: "However it rained", but "However hard we tried"."""
    tokens = opening_words(text, match.end(), end)
    if not tokens or _key(match) in (
        "that is",
        "i mean",
        "that said",
        "besides",
        "after all",
        "following this",
    ):
        return False
    if (
        tokens[0] in grammar.SUBJECTS
        or tokens[0] in ("it", "there", "you")
        or tokens[0] in grammar.CONTRACTED
    ):
        return _key(match) != "however" or _main_clause_after(text, match.end(), end) is None
    takes_noun = _key(match).endswith(("after", "this", "that"))
    return not takes_noun and tokens[0] in ("the", "this") and grammar.opens_clause(tokens)


def _coordinator_opens(word: str, tokens: list[str]) -> bool:
    if not tokens:
        return False
    if word == "for":
        return tokens[0] in grammar.SUBJECTS or (
            tokens[0] in ("it", "there") and grammar.opens_clause(tokens, 1)
        )
    if word == "so":
        return tokens[0] not in _DEGREE_WORDS and (
            grammar.opens_clause(tokens)
            or grammar.opens_question(tokens)
            or (tokens[0] in lexicon().base and tokens[0] in lexicon().mostly_verb)
            or any(tokens[0] in kind for kind in (grammar.WH_WORDS, grammar.PREPOSITIONS, _SUBORDINATORS))
            or tokens[0] in grammar.DETERMINERS
        )
    return True


def _is_medial(text: str, start: int, match: re.Match[str], word: str) -> bool:
    """Whether an adverbial stands inside the first clause: "He, however, left", "She then left"."""
    before = opening_words(text, start, match.start()) if match.start() - start < 70 else []
    if not before or not _COORDINATORS.isdisjoint(before[-2:]) or not _SUBORDINATORS.isdisjoint(before):
        return False
    after = opening_words(text, match.end(), min(match.end() + 30, match.endpos))
    if before[-1] == ",":
        opens_verb = bool(after) and (after[0] in lexicon().finite or after[0] in grammar.AUXILIARIES)
        return (
            bool(match[2])
            and before.count(",") == 1
            and (opens_verb or not has_verb(text, start, match.start()))
        )
    if word not in _MEDIALS or not after or not grammar.WH_WORDS.isdisjoint(before) or "only" in before:
        return False
    follows_auxiliary = before[-1] in grammar.AUXILIARIES or before[-1] in grammar.CONTRACTED
    return follows_auxiliary or after[0] in lexicon().finite


def _takes_clause(word: str, tokens: list[str]) -> bool:
    """Whether what follows a subordinator or preposition is a clause rather than a noun phrase."""
    if not tokens:
        return False
    if word in _INFINITIVES or (word in _GERUNDS and grammar.opens_gerund(tokens)):
        return True
    if word not in _SUBORDINATORS or tokens[0] == "of":
        return False
    if word in ("as", "before", "after", "since", "until", "till", "once", "in case"):
        return not tokens[0][0].isdigit() and grammar.opens_clause(tokens, 3)
    return len(tokens) > 1 and (
        grammar.opens_clause(tokens, 12)
        or word in ("because", "although", "whereas", "even though", "unless")
    )


def _main_clause_after(text: str, start: int, end: int) -> re.Match[str] | None:
    """The comma that ends a fronted clause."""
    for comma in _COMMA.finditer(text, start, end):
        tokens = opening_words(text, comma.end(), end)
        if tokens[:1] not in (["and"], ["or"], ["but"]) and grammar.opens_main_clause(tokens):
            return comma
    return None


def _fronted(text: str, match: re.Match[str], end: int) -> Link | None:
    word, start = _key(match), match.end()
    if not _takes_clause(word, opening_words(text, start, end)):
        return None
    if not (comma := _main_clause_after(text, start, end)):
        return None
    return Link(CONNECTIVES[word], match.span(1), (comma.end(), end), ((start, comma.start()),), False)


def _joining(text: str, start: int, end: int, match: re.Match[str], word: str) -> Link | None:
    """The relation of a connective that stands between two clauses, if this one does."""
    connective, span, rest = CONNECTIVES[word], match.span(1), match.end()
    left = text[start : span[0]].rstrip()
    if not left or rest >= end:
        return None
    marked = left[-1] in _JOINT_MARKS or left[-2:-1] == ","
    if word in _DEPENDENT:
        last = left.rsplit(None, 1)[-1].lower().strip(",")
        if last in _BEFORE_FRONTED:
            return _fronted(text, match, end)
        if (word == "if" and last in _TAKES_WHETHER) or (word == "as" and last in _TAKES_AS):
            return None
        joins = _takes_clause(word, opening_words(text, rest, end))
    elif word in _COORDINATORS:
        if word in ("for", "yet") and not marked:
            return None
        opener, opener_span, after = _backward_opener(text, span[0], end)
        if opener and opener_span:
            connective, span, rest = opener, opener_span, after
        joins = _coordinates(word, opening_words(text, rest, end), marked, left)
    else:
        tokens = opening_words(text, rest, end)
        joins = (
            marked
            and word in _ADVERBS
            and (grammar.opens_main_clause(tokens) or grammar.opens_gerund(tokens))
        )
    if not joins or not has_verb(text, start, span[0]):
        return None
    return Link(connective, span, (start, start + len(left.rstrip(",—–- "))), ((rest, end),), False)


def _coordinates(word: str, tokens: list[str], marked: bool, left: str) -> bool:
    """Whether a coordinator joins clauses or verb phrases, rather than nouns or adjectives."""
    if not tokens:
        return False
    if word in ("for", "so"):
        return (word == "for" or marked or grammar.opens_clause(tokens, 1)) and _coordinator_opens(
            word, tokens
        )
    if word in ("but", "yet"):
        return grammar.opens_main_clause(tokens) or (marked and not grammar.AUXILIARIES.isdisjoint(tokens))
    if grammar.opens_clause(tokens, 6 if marked else 1) or grammar.opens_question(tokens):
        return True
    if marked and tokens[0] in _SUBORDINATORS:
        return True
    # Two verbs that share an object ("read and write files") are one clause.
    return grammar.opens_verb_phrase(tokens) and (
        marked or left.rsplit(None, 1)[-1] not in lexicon().mostly_verb
    )


def _colon_joins(text: str, before: Span, after: Span, links: list[Link]) -> bool:
    """Whether a colon stands between two statements, with no word that names their relation."""
    if any(link.arg1 == before for link in links) or _QUOTE.match(text, after[0]):
        return False
    return before[1] - before[0] > 25 and grammar.opens_clause(opening_words(text, *after))
