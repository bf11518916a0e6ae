"""A chart's forest as plain phrases, for callers who weigh or evaluate the analyses themselves.

Inside the chart a row is built one part at a time. Here it is whole again:

    np 0-8   <- np-pp-cxn (np 0-2, pp 2-8)      the man [in the park on the hill]
             <- np-pp-cxn (np 0-5, pp 5-8)      [the man in the park] on the hill
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from fcg.chart.automaton import State
from fcg.chart.labels import Hole
from fcg.chart.signatures import HOLE, Signature
from fcg.chart.spans import Span, Spans
from fcg.root import Token

Constituents: TypeAlias = tuple["Packed | Hole", ...]


class Packed:
    """All the phrases over one stretch that no lock can tell apart.

    Each of its `ways` is the name of a construction, and what fills its slots from left to right.
    """

    __slots__ = ("end", "has_hole", "start", "ways")

    def __init__(self, start: int, end: int, has_hole: bool) -> None:
        self.start, self.end, self.has_hole = start, end, has_hole
        self.ways: list[tuple[str, Constituents]] = []

    def __repr__(self) -> str:
        return f"<Packed {self.start}-{self.end} {' '.join(name for name, _ in self.ways)}>"


class Packing(NamedTuple):
    """Each of the `phrases` comes after its constituents, and is part of one of the `tops`."""

    tops: list[Packed]
    phrases: list[Packed]


def packing(spans: Spans, tops: Iterable[Span]) -> Packing:
    """A way in which a phrase would be part of itself is left out."""
    columns = spans.columns
    done: dict[Span, Packed | None] = {}  # None while its constituents are under way
    rows: dict[Span, list[tuple[Span | Hole, ...]]] = {}

    def rows_of(state: Span) -> list[tuple[Span | Hole, ...]]:
        """The ways to fill the slots of a row so far. It recurs no deeper than a row is long."""
        what, start, end = state
        assert type(what) is State
        bit = 1 << start
        found = rows[state] = list[tuple[Span | Hole, ...]]()
        for middle, part, (_, starts, before, _) in columns[end].arrivals[what]:
            if starts & bit:
                earlier = before and (before, start, middle)
                heads = (rows.get(earlier) or rows_of(earlier)) if earlier else [()]
                if type(part) is Token:
                    found += heads
                else:
                    last = (
                        Hole(middle, end, what.place.atom) if part is HOLE else (part, middle, end)
                    )
                    found += [(*head, last) for head in heads]
        return found

    phrases: list[Packed] = []
    tops = list(tops)
    stack: list[tuple[Span, list[tuple[str, tuple[Span | Hole, ...]]] | None]]
    stack = [(top, None) for top in tops]
    while stack:
        vertex, ways = stack.pop()
        signature = vertex[0]
        assert type(signature) is Signature
        if ways is not None:
            packed = Packed(vertex[1], vertex[2], signature.gapped)
            for name, row in ways:
                parts = tuple([x if isinstance(x, Hole) else done[x] for x in row])
                if None not in parts:
                    packed.ways.append((name, parts))  # type: ignore[arg-type]
            if packed.ways:
                done[vertex] = packed
                phrases.append(packed)
        elif vertex not in done:
            done[vertex], (_, start, end) = None, vertex
            ways = [
                (made.card.name, row)
                for made, state, starts in columns[end].sources[signature]
                if starts >> start & 1
                for row in rows.get((state, start, end)) or rows_of((state, start, end))
            ]
            stack.append((vertex, ways))
            stack += [(x, None) for _, row in ways for x in row if not isinstance(x, Hole)]
    return Packing([whole for top in tops if (whole := done[top])], phrases)
