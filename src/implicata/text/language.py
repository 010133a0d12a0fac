"""Tells when a pair is plainly not English, which is all that the miner and the encoder know."""

from implicata.text.lexicon import lexicon
from implicata.text.tokens import WORD

_FEWEST_WORDS = 4
_KNOWN_SHARE = 0.34
_COMMON = 40
"""Sentences that must hold a word for it to count as English rather than quoted from elsewhere."""


def looks_english(text: str) -> bool:
    """False if most letters are not Latin, or if hardly any of the words that are not names are English."""
    if not text.isascii():
        letters = [letter for letter in text if letter.isalpha()]
        if (
            sum(letter > "\u024f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters)
            > len(letters) / 2
        ):
            return False
    counts = lexicon()
    ordinary = [word for word in WORD.findall(text.replace("’", "'")) if word.islower() and len(word) > 1]
    known = sum(word in counts.lower_case and counts.frequency[word] >= _COMMON for word in ordinary)
    return len(ordinary) < _FEWEST_WORDS or known >= _KNOWN_SHARE * len(ordinary)
