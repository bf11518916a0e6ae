"""A sentence that a grammar declares as a test of itself."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from fcg.errors import Position
from fcg.logic import Network

Kind: TypeAlias = Literal[
    "accepts", "rejects", "round-trip", "readings", "paraphrases",
    "means", "means-first", "means-only", "never-means",
    "says", "says-first", "says-only", "never-says",
]  # fmt: skip


@dataclass(frozen=True)
class Example:
    kind: Kind
    utterance: str
    meaning: Network | None = None
    position: Position | None = field(default=None, compare=False, repr=False)
    other_utterances: tuple[str, ...] = ()  # of `says-only` and `paraphrases`
    other_meanings: tuple[Network, ...] = ()  # of `means-only`
    readings: int | None = None
