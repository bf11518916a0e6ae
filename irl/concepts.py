"""Grounded concepts as a grammar carries them. `games.grounded` learns and applies them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Channel(NamedTuple):
    """A Gaussian over one sensory channel, and how much that channel counts."""

    name: str
    mean: float
    deviation: float
    weight: float = 1.0


@dataclass(frozen=True)
class Concept:
    """A channel that is not listed does not count."""

    channels: tuple[Channel, ...]
    examples: int = 1
    bias: float = 0.0


@dataclass(frozen=True)
class Relation:
    """It holds where the bias, plus each slope times how far an object lies beyond the landmark on
    that channel, is positive."""

    slopes: dict[str, float]
    examples: int = 1
    bias: float = 0.0


@dataclass(frozen=True)
class Category:
    """Concepts among which `query` chooses, such as the colours."""

    concepts: tuple[str, ...]


@dataclass(frozen=True)
class Perception:
    """The channels of an agent, over all the objects that it has seen.

    With a `threshold`, a concept holds of the objects whose similarity to it exceeds that.
    Without, it holds where it is likelier than its `rivals` or, having none, than objects at large.
    """

    channels: tuple[Channel, ...]
    examples: int = 1
    threshold: float | None = None
    rivals: tuple[tuple[str, ...], ...] = ()
