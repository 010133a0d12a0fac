"""Words as the queries, the index and the rules see them."""

import re

WORD = re.compile(r"\w+(?:['’]\w+)*")
_TOKEN_SPACE = re.compile(r" (?=(?:[,.;:!?%)\]]+|n['’]t|['’](?:s|d|m|ll|re|ve))(?: |$))|(?<=[(\[]) ", re.IGNORECASE)


def closed_up(text: str) -> str:
    """Tokenised text as it was written: "do n't , then" becomes "don't, then"."""
    return _TOKEN_SPACE.sub("", text)


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. A contraction is one word, with a straight apostrophe."""
    return WORD.findall(text.lower().replace("’", "'"))


def ngrams(tokens: list[str], size: int) -> list[str]:
    """Every run of `size` words, in text order."""
    return [" ".join(tokens[start : start + size]) for start in range(len(tokens) - size + 1)]
