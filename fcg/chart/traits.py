"""What the outlines of a grammar's constructions add up to, and whether that makes packing sound.

The chart takes every unit to be used once, by its parent. That is so in two cases:

- Every slot claims its unit with the same footprint, as those of `def-phrase` do.
- In comprehension of tokens, the structure must be connected. Each `meets` is consumed once, so a
  unit with two parents leaves two units at the top.

In the second case, and wherever there are refinements, a construction on one unit might still apply
after the unit has been used. The combiner *watches* for that.
"""

from __future__ import annotations

from typing import NamedTuple

from fcg.compiler.index import Index
from fcg.compiler.outline import Slot
from fcg.compiler.plan import read_features
from fcg.construction import Direction
from fcg.patterns import Path


class Traits(NamedTuple):
    characters: bool
    claimed: bool  # the first case above
    steady: bool  # no later binding can make a construction on one unit apply
    in_rows: bool  # the constructions agree with the kind of form on how parts are joined
    watches: bool  # the combiner must check that no used unit can be used again
    visible: frozenset[str]  # the features that can decide anything
    edges: frozenset[tuple[Path, int]]  # where units hold their left (0) and right (1) edges
    keyed: tuple[Path, ...]  # the features by which slots are filed


def traits(index: Index) -> Traits:
    outlines = [survey.outline for survey in index.surveys.values() if survey.outline]
    forward = index.direction is Direction.COMPREHENSION
    characters = forward and index.vocabulary.uses_characters
    claims = [outline.claims for outline in outlines if outline.claims is not None]
    claimed = not claims or bool(frozenset.intersection(*claims))

    visible: set[str] = {feature for outline in outlines for feature in outline.tested}
    visible.update(entry.feature for entry, _ in read_features(index.settings.top, index.types))
    copied = {pair for outline in outlines for pair in outline.copied}
    while more := {source for source, target in copied if target in visible} - visible:
        visible |= more
    edges = frozenset().union(*[outline.edges for outline in outlines])
    visible.update(path[0] for path, _ in edges)
    return Traits(
        characters,
        claimed,
        all(outline.steady for outline in outlines if outline.is_unary),
        not forward
        or all(len(o.meetings) == (0 if characters else len(o.row) - 1) for o in outlines),
        not claimed or any(outline.refines for outline in outlines),
        frozenset(visible),
        edges,
        tuple({p.key[0]: None for o in outlines for p in o.row if type(p) is Slot and p.key[0]}),
    )
