"""Errors for malformed grammars and input. Failing to find a solution is a result, not an error."""

from __future__ import annotations

from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple


class Position(NamedTuple):
    """A place in a source text. Lines and columns count from 1."""

    file: str
    text: str
    offset: int

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.text.rfind("\n", 0, self.offset)

    def __repr__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The source line, cut to a window if it is long, over a caret."""
        start = self.offset - min(self.column - 1, 70)
        line = self.text[start : start + 100].partition("\n")[0]
        line = "".join(c if c.isprintable() else " " for c in line).rstrip()
        return f"  {line}\n  {' ' * (self.offset - start)}^"


class _Located(Exception):
    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message, position)
        self.message = message
        self.position = position

    def __str__(self) -> str:
        if self.position is None:
            return self.message
        return f"{self.position}: {self.message}\n{self.position.excerpt()}"


class FcgError(_Located):
    """The base of every error that a user's grammar, file or input can cause."""


class GrammarError(FcgError):
    """A grammar or construction is malformed."""


class InputError(FcgError):
    """An utterance, meaning or data file is malformed, or too large."""


class Runaway(GrammarError):
    """One step of a search has outgrown `MAX_SIZE`. The search reports it as a limit."""

    MAX_SIZE = 100_000

    def __init__(self, *_: object) -> None:
        super().__init__(f"a construction makes more than {self.MAX_SIZE:,} matches or atoms")


class GrammarWarning(_Located, UserWarning):
    """Part of a grammar has no effect, or makes it very slow."""


def suggestion(name: object, known: Collection[str], prefix: str = "") -> str:
    """The end of a message that offers the nearest known name, or nothing if none is near."""
    close = get_close_matches(str(name)[:100], known, 1)
    return f"; did you mean {prefix}{close[0]}?" if close else ""
