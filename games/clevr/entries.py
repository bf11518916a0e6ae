"""The entries of a JSON file's one long list, read one at a time.

`json` reads a file whole. The streaming parsers refuse UTF-16 and NaN, which Windows and pandas
write, and give no line for a fault. So `json`'s own decoder is run over a moving window.
"""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn, TextIO

from fcg import InputError

CHUNK = 1 << 16
MAX_ENTRY = 32 << 20  # characters, and as much white space may stand between two
_NOT_SPACE = re.compile(r"[^ \t\n\r]")


def entries(path: Path, key: str, mark: str | None = None) -> Iterator[Any]:
    """The file is the list, or an object that has it under `key`, or one entry that has `mark`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            binary: Any = file
            text = io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)[:4]))
            yield from _Window(text, path).document(key, mark)
    except UnicodeError:
        raise InputError(
            f"{path}: this is not UTF-8 text; if it is gzipped, its name must end in .gz"
        ) from None
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}"
        ) from None


class _Window:
    def __init__(self, file: TextIO, path: Path) -> None:
        self._file, self._path = file, path
        self._text, self._at = "", 0
        self._line, self._column = 1, 1  # where the window starts
        self._decode = json.JSONDecoder().raw_decode

    def document(self, key: str, mark: str | None) -> Iterator[Any]:
        found, rest = self._next() == "[", {}
        if found:
            yield from (self._value() for _ in self._members("]"))
        elif self._next() != "{":
            self._value()
        else:
            for _ in self._members("}"):
                if self._next() != '"':
                    self._fail("Expecting a name in double quotes", self._at)
                name = self._value()
                self._take(":")
                if name == key and self._next() == "[":
                    found = True
                    yield from (self._value() for _ in self._members("]"))
                else:
                    rest[name] = self._value()
        if self._next():
            self._fail("Extra data", self._at)
        if not found and mark not in rest:
            raise InputError(f'{self._path}: expected an object with a list of "{key}"')
        yield from [] if found else [rest]

    def _members(self, closing: str) -> Iterator[None]:
        """Pauses before each member of the list or object that opens here."""
        self._at += 1
        if self._next() == closing:
            self._at += 1
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, marks: str) -> str:
        if not (mark := self._next()) or mark not in marks:
            self._fail(f"Expecting '{marks[0]}' delimiter", self._at)
        self._at += 1
        return mark

    def _next(self) -> str:
        """The next character that is no white space, or "" at the end."""
        for _ in range(MAX_ENTRY // CHUNK + 2):
            found = _NOT_SPACE.search(self._text, self._at)
            self._at = found.start() if found else len(self._text)
            if found or not self._move():
                return self._text[self._at : self._at + 1]
        self._too_large()

    def _value(self) -> Any:
        self._next()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
                if not (cut and self._move()):
                    self._fail(error.msg, error.pos)
            else:
                if end < len(self._text) - 20 or not self._move():  # or a number may go on
                    self._at = end
                    return value

    def _move(self) -> bool:
        """Drops what has been read and reads on, unless the file is at its end."""
        if (held := len(self._text) - self._at) >= MAX_ENTRY:
            self._too_large()
        if more := self._file.read(max(CHUNK, min(held, MAX_ENTRY - held))):
            self._line, self._column = self._place(self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _place(self, at: int) -> tuple[int, int]:
        lines = self._text.count("\n", 0, at)
        column = at - self._text.rfind("\n", 0, at) if lines else self._column + at
        return self._line + lines, column

    def _too_large(self) -> NoReturn:
        line, column = self._place(self._at)
        raise InputError(f"{self._path}:{line}:{column}: an entry may hold {MAX_ENTRY >> 20} MB")

    def _fail(self, message: str, at: int) -> NoReturn:
        line, column = self._place(at)
        raise InputError(f"{self._path}:{line}:{column}: this is not JSON: {message}")
