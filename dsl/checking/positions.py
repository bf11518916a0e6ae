"""Where a part of a construction was written. Constructions keep only their own position."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from dsl.editing.segments import Segment, segment_at
from dsl.language.forms import lists_in
from dsl.reader import blank_comments
from fcg import Construction, Position
from fcg.construction import HASH
from fcg.logic import Term

_plain = lru_cache(maxsize=8)(blank_comments)
_segment = lru_cache(maxsize=1_024)(Segment)


def place(
    cxn: Construction,
    unit: Term | None = None,
    path: Sequence[Term] = (),
    holding: Term | None = None,
) -> Position | None:
    """The position of a unit's feature, or of as much of it as is there to be seen.

    Of several that fit, it is the one `holding` a given atom. A template's constructions were
    never written, so they have the position of its call.
    """
    start = cxn.position
    if start is None or not start.text.startswith("(", start.offset):  # OFEF has no lists
        return start
    segment = _segment(segment_at(_plain(start.text)[0], start.offset), True)
    if type(segment.form) is not tuple or not segment.form:
        return start
    found = [segment.form]
    for name in (unit, *path) if unit is not None else ():
        inner = [
            item
            for outer in found
            for item in lists_in(outer)
            if item[0] == name or item[:2] == (HASH, name)
        ]
        found = inner or found  # def-phrase does not name its own unit
    holders = [item for outer in found for item in lists_in(outer) if holding in item]
    if unit is not None and holders:
        holders = [outer for outer in found if any(holding in item for item in lists_in(outer))]
    inside = segment.document.position(holders[0] if holders else found[-1])
    return start._replace(offset=start.offset + inside.offset) if inside else start
