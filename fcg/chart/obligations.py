"""Which predicates a phrase must take in now, because nothing around it could express them later.

With three adjectives for a noun, a chart has a noun phrase for each of the eight subsets, and these
multiply through the sentence. But once "the man" is a noun phrase, nothing can add "old": whatever
else expresses `(old x)` needs `(man x)`, which is used up. So "man" *owes* `(old x)`, and is only
used once it has it. This is Kay's (1996) rule on internal indices, worked out from the joints and
not assumed, so that it loses no solution.

A modifier leaves its head's signature as it was, so modifiers can come in any order. To find one
solution, it is enough to take those that are owed in one order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fcg.chart.combiner import Application
from fcg.chart.signatures import Signature
from fcg.root import bits


class Joint(NamedTuple):
    application: Application
    parent: Signature
    children: tuple[Signature, ...]
    mask: int  # the predicates that the construction itself consumes
    head: int | None  # the one child that has the parent's signature, if the joint is a modifier's


class _Coverings(NamedTuple):
    """A summary of several sets of predicates."""

    always: int  # what all of them have
    given: dict[int, int]  # for each predicate in any of them, what all those that have it have

    @classmethod
    def of(cls, mask: int) -> _Coverings:
        return cls(mask, {1 << place: mask for place in bits(mask)})


def _together(parts: Iterable[_Coverings | None]) -> _Coverings | None:
    """The unions of one set from each part, where those do not overlap."""
    always = 0
    given: dict[int, int] = {}
    for part in parts:
        if part is None or always & part.always:
            return None
        given = {p: mask | part.always for p, mask in given.items() if not mask & part.always}
        for p, mask in part.given.items():
            if not mask & always:
                given[p] = given.get(p, -1) & (mask | always)
        always |= part.always
    return _Coverings(always, given)


def _include(table: dict[Signature, _Coverings], key: Signature, more: _Coverings | None) -> bool:
    """Adds further sets to a summary, and tells whether that has changed it."""
    if more is None:
        return False
    old = table.get(key) or _Coverings(-1, {})
    given = {**old.given, **{p: mask & old.given.get(p, -1) for p, mask in more.given.items()}}
    table[key] = _Coverings(old.always & more.always, given)
    return table[key] != old


class Obligations:
    def __init__(
        self,
        joints: Sequence[Joint],
        tops: Iterable[Signature],
        required: int,
        check_time: Callable[[], None],
    ) -> None:
        self._required = required
        joints = list({joint[1:]: joint for joint in joints}.values())  # synonyms are alike here
        inside: dict[Signature, _Coverings] = {}

        def covered(joint: Joint, apart: int | None = None) -> list[_Coverings | None]:
            others = [child for i, child in enumerate(joint.children) if i != apart]
            return [_Coverings.of(joint.mask), *map(inside.get, others)]

        changed = True
        while changed:
            check_time()
            changed = any([_include(inside, j.parent, _together(covered(j))) for j in joints])  # noqa: C419

        whole = [top for top in tops if top in inside and sum(inside[top].given) == required]
        # What surrounds a phrase: with the modifiers that it may yet take, and without them.
        around = dict.fromkeys(whole, _Coverings(0, {}))
        self._beyond = dict(around)
        uses = [
            (joint, place, child, _together(covered(joint, place)))
            for joint in reversed(joints)
            for place, child in enumerate(joint.children)
        ]
        changed = bool(whole)
        while changed:
            check_time()
            changed = False
            for joint, place, child, beside in uses:
                context = _together([around.get(joint.parent), beside])
                changed |= _include(around, child, context)
                if place != joint.head:
                    _include(self._beyond, child, context)

    def owed(self, signature: Signature, mask: int) -> int | None:
        """What an item must get from its own modifiers. None if it can be part of no solution."""
        beyond = self._beyond.get(signature)
        if beyond is None or beyond.always & mask:
            return None
        elsewhere = sum([p for p, needed in beyond.given.items() if not needed & mask])
        return self._required & ~mask & ~elsewhere
