"""Streams the entries of a JSON file's one long list. Read whole, CLEVR's would take gigabytes.

ijson does the parsing. It is given a line at a time, so that a fault has its line, and so that a
file is refused before an endless entry fills the memory.
"""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from dsl.files import open_bytes
from fcg import InputError

MAX_ENTRY = 32 << 20  # characters
MAX_NESTING = 1_000  # ijson takes memory in the square of the depth
_BLOCK = 4_096  # CLEVR's own files are one line, so a line is read in blocks
_LONG = 1 << 20  # past this, an entry is no longer read by lines, which may be too many


def entries(path: Path, key: str, single: str | None = None) -> Iterator[Any]:
    """The file is the list, or an object that has it under `key`.

    It may also be just one entry, which is known by its key `single`.
    """
    import ijson

    with open_bytes(path) as file:
        encoding = json.detect_encoding(start := file.peek(4))
        is_list = start.decode(encoding, "ignore").lstrip().startswith("[")
        source = _Source(io.TextIOWrapper(file, encoding), path)
        try:
            for entry in ijson.items(source, "item" if is_list else f"{key}.item", use_float=True):
                source.next_entry()
                yield entry
            whole = [] if source.opening is None else json.loads("".join(source.opening))
        except UnicodeError:
            raise InputError(f"{path}: this is not UTF-8 text") from None
        except (ijson.JSONError, ValueError, RecursionError) as error:
            raise source.error(f"this is not JSON: {_reason(error)}") from None
    if isinstance(whole, dict) and single in whole:
        yield whole
    elif (whole.get(key) if isinstance(whole, dict) else whole) != []:
        raise InputError(f'{path}: expected an object with a list of "{key}"')


class _Source:
    """The file as ijson reads it."""

    def __init__(self, text: TextIO, path: Path) -> None:
        self._text, self._path = text, path
        self._line, self._block = 1, ""
        self._size = self._depth = 0  # since the last entry
        self.opening: list[str] | None = []  # all that was read, unless an entry was found

    def next_entry(self) -> None:
        self._size, self._depth, self.opening = 0, 0, None

    def read(self, wanted: int) -> bytes:
        if not wanted:
            return b""
        self._line += self._block.count("\n") if "\n" in self._block else 0  # `in` is far quicker
        # ijson scans an unfinished string again for each block, so the blocks grow with it.
        read = self._text.read if self._size > _LONG else self._text.readline
        self._block = block = read(max(_BLOCK, self._size // 4))
        self._size += len(block)
        if self._size > MAX_ENTRY:
            raise self.error(f"an entry may hold {MAX_ENTRY >> 20} MB")
        if self._size > _BLOCK:  # counting takes time, and one block cannot do much harm
            self._depth += sum(map(block.count, "[{")) - sum(map(block.count, "]}"))
            if self._depth > MAX_NESTING:
                raise self.error(f"lists may be nested {MAX_NESTING:,} deep")
        if self.opening is not None:
            self.opening.append(block)
        return block.encode()

    def error(self, message: str) -> InputError:
        return InputError(f"{self._path}:{self._line}: {message}")


def _reason(error: Exception) -> str:
    """ijson's message has the reason, then the text around the fault, then an arrow."""
    message = error.args[0]
    text = message.decode(errors="replace") if type(message) is bytes else str(message)
    reason, *rest = text.split("\n")
    near = rest[0].strip() if rest else ""
    return reason.removesuffix(".") + (f", near {near!r}" if near else "")
