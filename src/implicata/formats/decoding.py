"""The one place where bytes become text: by the byte order mark, else as UTF-8, else as Windows-1252."""

import codecs
import io
from collections.abc import Iterator
from itertools import count
from typing import IO, Any, cast

from implicata.errors import InputError
from implicata.files import StrPath

LONGEST_LINE = 8_000_000
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def decode(data: bytes, *, keep_mark: bool = False) -> str:
    """The text, with its line endings as they are. `keep_mark` keeps a byte order mark as one character."""
    if data.isascii():
        return data.decode()
    from bs4 import UnicodeDammit

    # Latin-1 has the five bytes that Windows-1252 lacks.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    return f"\ufeff{text}" if keep_mark and data.startswith(_MARKS) else text


def decoded_by_line(data: bytes, path: StrPath) -> str:
    """A whole document. A stray byte in another encoding spoils no line but its own."""
    return "".join(decoded_lines(io.BytesIO(data), path, len(data)))


def peekable(stream: IO[bytes]) -> io.BufferedReader:
    return cast(io.BufferedReader, stream if hasattr(stream, "peek") else io.BufferedReader(cast(Any, stream)))


def decoded_lines(stream: IO[bytes], path: StrPath, longest: int = LONGEST_LINE) -> Iterator[str]:
    """Each line with its ending (LF, CRLF or CR), as soon as it has arrived, and with no byte order mark."""
    buffered = peekable(stream)
    start = buffered.peek(4)[:4]
    wide = start.startswith(_MARKS[1:])
    encoding = ("utf-32" if b"\0\0" in start else "utf-16") if wide else "latin-1"
    reader = io.TextIOWrapper(buffered, encoding, newline="")
    for number in count(1):
        try:
            line = reader.readline(longest + 1)
        except UnicodeError as error:
            raise InputError(f"is cut short or is not {encoding.upper()}. Save it as UTF-8.", path) from error
        if not line:
            return
        if "\0" in line:
            raise InputError("holds a NUL character, so it is not plain text. Save it as UTF-8.", path, number)
        if len(line) > longest:
            raise InputError(f"has more than {longest:,} characters. Put one pair on a line.", path, number)
        yield line.removeprefix("\ufeff") if wide else decode(line.encode("latin-1"))
