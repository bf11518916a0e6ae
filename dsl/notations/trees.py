"""Meanings that are trees: each predicate defines its first variable from the others.

>>> network_of(Subterm(("capital",), (Subterm(("ohio",)),)))
((capital ?x1 ?x2) (ohio ?x2))
>>> tree_of(_).children[0].name
'ohio'
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from fcg import InputError
from fcg.logic import MAX_DEPTH, Lattice, Predicate, Shortcut, Term, Var, show

MAX_NODES = 100_000  # a few predicates that each use the next one twice stand for a huge tree


class Subterm(NamedTuple):
    label: tuple[Term, ...]  # the predicate's name, and its constants
    children: tuple[Subterm, ...] = ()

    @property
    def name(self) -> str:
        return str(self.label[0])


class Subterms(Lattice):
    """The predicates of a tree, each before those below it.

    In `want(boy, run(boy))` a grammar may say "boy" once, and use its variable twice.
    """

    def shortcuts(self, names: Container[Term]) -> Iterator[Shortcut]:
        """Each predicate again, with an equal subterm from elsewhere in place of one of its own."""
        values: dict[Term, int] = {}  # the same number for equal subterms
        numbers: dict[tuple[object, ...], int] = {}
        below: dict[Term, range] = {}
        for i, (name, own, *rest) in reversed([*enumerate(self)]):
            parts = [(values[x],) if type(x) is Var else x for x in rest]
            values[own] = numbers.setdefault((name, *parts), len(numbers))
            below[own] = range(i, max([below[x].stop for x in rest if x in below], default=i + 1))
        twins: dict[int, list[Term]] = {}
        for own, value in values.items():
            twins.setdefault(value, []).append(own)
        for i, predicate in enumerate(self):
            for at, child in enumerate(predicate[2:], 2):
                for twin in twins[values[child]] if child in values else ():
                    if twin is not child:
                        yield (*predicate[:at], twin, *predicate[at + 1 :]), (i, *below[child])


def network_of(tree: Subterm) -> Subterms:
    predicates: list[Predicate] = []
    stack, count = [(tree, Var("x1"))], 1
    while stack:
        node, own = stack.pop()
        names = [Var(f"x{count + i}") for i in range(1, len(node.children) + 1)]
        count += len(names)
        predicates.append((node.label[0], own, *names, *node.label[1:]))
        stack += [*zip(node.children, names, strict=True)][::-1]
    return Subterms(predicates)


def tree_of(meaning: Sequence[Predicate]) -> Subterm:
    """A variable that is used twice gives two copies of what it stands for."""
    defined = {p[1]: p for p in meaning if len(p) > 1 and type(p[1]) is Var}
    used = {x for p in meaning for x in p[2:] if type(x) is Var}
    roots = [name for name in defined if name not in used]
    if len(defined) < len(meaning) or len(roots) != 1 or used - defined.keys():
        raise InputError(f"this meaning is not one tree: {show(tuple(meaning))[:200]}")
    room, unreached = MAX_NODES, {*defined}

    def tree(name: Var, depth: int) -> Subterm:
        nonlocal room
        if (room := room - 1) < 0 or depth > MAX_DEPTH:
            raise InputError("this meaning is circular, or too large to be written out")
        unreached.discard(name)
        head, _, *rest = defined[name]
        children = tuple([tree(x, depth + 1) for x in rest if type(x) is Var])
        return Subterm((head, *(x for x in rest if type(x) is not Var)), children)

    whole = tree(roots[0], 0)
    if unreached:
        raise InputError("a part of this meaning is circular")
    return whole
