"""A sentence that a grammar declares as a test of itself."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from fcg.errors import Position
from fcg.logic import Network

Kind: TypeAlias = Literal["accepts", "rejects", "round-trip", "means", "says"]


@dataclass(frozen=True)
class Example:
    kind: Kind
    utterance: str
    meaning: Network | None = None
    position: Position | None = field(default=None, compare=False, repr=False)
