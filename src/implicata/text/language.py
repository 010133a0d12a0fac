"""Tells when a pair is plainly not English, which is all that the miner and the encoder know."""

from implicata.text.lexicon import lexicon
from implicata.text.tokens import WORD

# Common in English and, unlike "a", "in", "is" or "was", rare in its neighbours.
_ONLY_ENGLISH = frozenset(
    """the and to that it with this by be are not have at from but or you which they his were had can their
    these our been has there if when would she them what who your for""".split()
)
_COMMON = 40
"""Sentences that must hold a word for it to count as English rather than quoted from elsewhere."""


def looks_english(text: str) -> bool:
    """False if most letters are not Latin, or if most words are unknown and next to none is English grammar."""
    if not text.isascii():
        letters = [letter for letter in text if letter.isalpha()]
        other = sum(letter > "\u024f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters)
        if other > len(letters) / 2:
            return False
    written = [word for word in WORD.findall(text.replace("’", "'")) if word[0].isalpha() and len(word) > 1]
    if len(written) < 5 or sum(word.lower() in _ONLY_ENGLISH for word in written) >= len(written) / 15:
        return True
    frequency = lexicon().frequency
    unknown = [word for word in written if frequency.get(word.lower(), 0) < _COMMON]
    # Names are unknown in any language, so some of the unknown words must be in lower case.
    return len(unknown) <= len(written) / 2 or sum(map(str.islower, unknown)) < 2
