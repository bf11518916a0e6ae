"""What an edge of a forest can stand for."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from fcg.chart.combiner import Application
from fcg.compiler.application import Link
from fcg.logic import Term
from fcg.root import Token


class Hole(NamedTuple):
    """A stretch that is left open, and what its slot asks for."""

    start: int
    end: int
    category: Term | None  # `noun` for a slot `(cat noun)`; None if the slot names no atom


# An application; a token; a hole; the links that fill a slot or the top; a place that a partial
# analysis skips; or nothing.
EdgeLabel: TypeAlias = Application | Token | Hole | tuple[Link, ...] | Literal["skipped"] | None
