"""Where a grammar's regular expression matches a text, within a time limit."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import prod
from time import monotonic
from typing import TYPE_CHECKING

from fcg.errors import GrammarError, InputError
from fcg.logic import Term, Text, show

if TYPE_CHECKING:
    import regex

# Each repeat of a group takes memory, even where it matches nothing.
MAX_REPEATS = 1_000_000
_LOOKS_AHEAD = re.compile(r"\(\?[=!]|\\[bBZzmM]|\$")


@lru_cache(maxsize=1024)
def _compiled(source: str) -> regex.Pattern[str]:
    import regex

    if prod(map(int, re.findall(r"\)\{([1-9]\d*)", source))) > MAX_REPEATS:
        raise GrammarError(
            f"{show(Text(source))} repeats its groups more than {MAX_REPEATS:,} times"
        )
    try:
        return regex.compile(source)
    except (regex.error, OverflowError, RecursionError) as error:
        raise GrammarError(f"{show(Text(source))} is not a regular expression: {error}") from None


class Expression:
    """One regular expression on one text. All its matching together has `seconds`."""

    def __init__(self, pattern: Term, text: str, seconds: float) -> None:
        if type(pattern) is not Text:
            raise GrammarError(f"{show(pattern)} is not a regular expression: it is no string")
        self._source = pattern.value
        self._compiled = _compiled(pattern.value)
        self._text = text
        self._seconds = seconds
        self._left = max(seconds, 0.01)

    def own_ends(self) -> dict[int, int]:
        """For each place where it matches, the end of the match that it prefers."""
        found = (
            self._timed(self._compiled.match, at, len(self._text)) for at in range(len(self._text))
        )
        return {match.start(): match.end() for match in found if match}

    def spans(self, own: dict[int, int], ends: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The matches from `own_ends`, each followed by the others that stop at one of `ends`."""
        for start, preferred in own.items():
            if preferred > start:
                yield start, preferred
            for i in range(bisect_right(ends, start), len(ends)):
                if not self._timed(self._compiled.fullmatch, start, ends[i], partial=True):
                    break  # no longer stretch can match either
                if ends[i] != preferred and self.matches(start, ends[i]):
                    yield start, ends[i]

    def matches(self, start: int, end: int) -> bool:
        if not _LOOKS_AHEAD.search(self._source):
            return bool(self._timed(self._compiled.fullmatch, start, end))
        # To cut the text off at `end` would hide what follows from a lookahead or a boundary.
        ending = _compiled(f"(?:{self._source})(?<=\\A(?s:.{{{end}}}))")
        return bool(self._timed(ending.match, start, len(self._text)))

    def _timed(
        self,
        method: Callable[..., regex.Match[str] | None],
        start: int,
        end: int,
        partial: bool = False,
    ) -> regex.Match[str] | None:
        began = monotonic()
        try:
            return method(self._text, start, end, partial=partial, timeout=max(self._left, 0))
        except TimeoutError:
            raise InputError(
                f"the regular expression {show(Text(self._source))} takes more than"
                f" {self._seconds:g} s on this input"
            ) from None
        finally:
            self._left -= monotonic() - began
