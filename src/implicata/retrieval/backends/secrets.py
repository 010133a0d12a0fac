"""Keys: where they come from, and how they are kept out of the cache, logs and messages."""

import logging
import os
from urllib.parse import quote_plus

from implicata.errors import InputError
from implicata.retrieval.backends.protocol import Key

_MASK = "[key]"
_SHORTEST_KEY = 8
"""Anything shorter is a placeholder, and masking it would garble the words of a reply."""
_LONGEST_REASON = 400

_known: frozenset[str] = frozenset()


def read_key(key: Key, backend: str) -> str:
    global _known
    value = os.environ.get(key.variable, "").strip()
    if not value:
        raise InputError(f"{backend} needs a key. Set the variable {key.variable}, or replay with --offline.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{key.variable} holds characters that no key has. Copy the key into it again.")
    if len(value) >= _SHORTEST_KEY:
        _known |= {value, quote_plus(value), value.replace("/", "\\/")}
    # These two log the URL of a request.
    for name in ("urllib3.connectionpool", "urllib3.connection"):
        logging.getLogger(name).addFilter(_mask_record)
    return value


def masked(data: bytes) -> bytes:
    for secret in _known:
        data = data.replace(secret.encode(), _MASK.encode())
    return data


def worded(reason: object) -> str:
    """A service's own words, made fit for a message: one short line, with no key and no control codes."""
    text = masked(str(reason).encode(errors="replace")).decode()
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return line[:_LONGEST_REASON].rstrip(".")


def _mask_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = masked(record.getMessage().encode(errors="replace")).decode(), None
    return True
