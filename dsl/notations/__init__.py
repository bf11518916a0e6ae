"""The four ways to write a meaning. Each is read as predicates, which are all that the engine sees.

>>> notation = Notation("term")
>>> notation.read("capital(ohio)")
((capital ?x1 ?x2) (ohio ?x2))
>>> notation.write(_)
'capital(ohio)'
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dsl.notations.penman import from_penman, is_penman, to_penman
from dsl.notations.sequences import read_sequence, write_sequence
from dsl.notations.terms import STYLES, read_term, style_of, write_term
from dsl.notations.trees import network_of
from dsl.reader import read_meaning
from fcg import InputError, Settings
from fcg.logic import Network, Predicate, equivalent, show

NOTATIONS = ("predicates", "penman", "term", "sequence")
MAX_CHARACTERS = 100_000  # of one meaning
SAMPLE = 1000  # the meanings that show a corpus's notation

__all__ = ["NOTATIONS", "STYLES", "Notation"]


class Notation(NamedTuple):
    """`style` holds those of `STYLES` in which terms are written. Any style is read."""

    name: str = "predicates"
    style: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Settings) -> Notation:
        """The notation that a grammar states."""
        name = next((x for x in settings.notation if x in NOTATIONS), "predicates")
        return cls(name, tuple([x for x in settings.notation if x in STYLES]))

    @classmethod
    def guessed(cls, texts: Sequence[str], name: str | None = None) -> Notation:
        """The notation that some meanings are in, or just their style if it has a `name`."""
        texts = texts[:: len(texts) // SAMPLE + 1]
        if name is None:
            votes = Counter(map(_looks_like, texts))
            # A name alone gets no vote, since it may be a term or a sequence. A tie is a sequence.
            name = max(NOTATIONS, key=lambda x: votes[x] + (x == "sequence") / 2)
        if name not in NOTATIONS:
            raise InputError(f"there is no notation {name}, only {', '.join(NOTATIONS)}")
        return cls(name, style_of(texts) if name == "term" else ())

    def read(self, text: str) -> Network:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"a meaning may have {MAX_CHARACTERS:,} characters at most")
        if self.name == "term":
            return network_of(read_term(text))
        if self.name == "sequence":
            return read_sequence(text)
        return from_penman(text) if self.name == "penman" else read_meaning(text)

    def read_typed(self, text: str) -> Network:
        """As `read`, but a list of predicates is taken as well, as `comprehend` gives it."""
        is_list = self.name == "predicates" or text.lstrip().startswith("((")
        return read_meaning(text) if is_list else self.read(text)

    def write(self, meaning: Sequence[Predicate]) -> str:
        """Raises `InputError` for a meaning that the notation cannot hold."""
        if self.name == "term":
            return write_term(meaning, self.style)
        if self.name == "sequence":
            return write_sequence(meaning)
        return to_penman(meaning, False) if self.name == "penman" else show(tuple(meaning))

    def plain(self, meaning: Sequence[Predicate]) -> Network:
        """The meaning as it would be read from its text: what is shared or repeated is copied."""
        if self.name in ("term", "sequence"):
            return self.read(self.write(meaning))
        return Network(meaning)

    def same(self, one: Sequence[Predicate], other: Sequence[Predicate]) -> bool:
        """Exact match, up to the names of variables. It fails for what cannot be written."""
        if self.name not in ("term", "sequence"):
            return equivalent(one, other)
        try:
            return self.write(one) == self.write(other)
        except InputError:
            return False


def _looks_like(text: str) -> str | None:
    if is_penman(text):
        return "penman"
    if text.lstrip().startswith("("):
        return "predicates"
    return "term" if "(" in text else "sequence" if len(text.split()) > 1 else None
