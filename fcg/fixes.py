"""What diagnostics say, what repairs propose, and what a repaired result reports."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from fcg.construction import Construction
from fcg.logic import Text, show


class Diagnostic(NamedTuple):
    """A problem with one word: it is unknown, or it is known but its utterance fails."""

    problem: Literal["unknown-word", "unfit-word"]
    words: tuple[str, ...]
    place: int

    @property
    def word(self) -> str:
        return self.words[self.place]


class Fix(NamedTuple):
    word: str | None  # to be read in its place; None to skip it
    constructions: tuple[Construction, ...] = ()  # added for this utterance alone
    note: str = ""
    size: float = 1.0  # it costs the repair's cost this many times


class Repair(NamedTuple):
    """A fix, with the repair that proposed it."""

    name: str
    diagnostic: Diagnostic
    fix: Fix
    cost: float

    def __str__(self) -> str:
        word, fix = show(Text(self.diagnostic.word)), self.fix
        if fix.word is None:
            done = f"skipped {word}"
        elif fix.word == self.diagnostic.word:
            done = f"guessed {word}"
        else:
            done = f"read {word} as {show(Text(fix.word))}"
        return f"{done} ({fix.note})" if fix.note else done

    def to_json(self) -> dict[str, Any]:
        return {
            "repair": self.name,
            "problem": self.diagnostic.problem,
            "word": self.diagnostic.word,
            "place": self.diagnostic.place,
            "done": str(self),
            "cost": self.cost,
        }
