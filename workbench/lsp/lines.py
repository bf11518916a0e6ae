"""Between offsets in a text and an editor's lines and columns.

An editor counts columns in bytes, UTF-16 units or characters, as agreed at the start. pygls can
convert these too, but it also ends a line at a form feed or U+2028, which editors do not.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import TypeAlias

LinePosition: TypeAlias = dict[str, int]
Range: TypeAlias = dict[str, LinePosition]

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def plain_newlines(text: str) -> str:
    """As a file is read. No line or column changes by it."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Lines:
    def __init__(self, text: str, units: str) -> None:
        self.text = text
        self._codec, self._width = _CODECS[units]
        self._starts = [0, *accumulate([len(line) + 1 for line in text.split("\n")])]

    def length(self, start: int, end: int) -> int:
        return len(self.text[start:end].encode(self._codec, "surrogatepass")) // self._width

    def place(self, offset: int) -> LinePosition:
        line = bisect_right(self._starts, offset := min(offset, len(self.text))) - 1
        return {"line": line, "character": self.length(self._starts[line], offset)}

    def range(self, start: int, end: int) -> Range:
        return {"start": self.place(start), "end": self.place(end)}

    def offset(self, line: int, column: int) -> int:
        """A place beyond the end of a line, or of the text, is that end."""
        if line >= len(self._starts) - 1:
            return len(self.text)
        start, end = self._starts[line], self._starts[line + 1] - 1
        ends = range(start + 1, min(end, start + column) + 1)
        return start + bisect_right(ends, column, key=lambda at: self.length(start, at))
