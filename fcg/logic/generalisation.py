"""Anti-unification (Plotkin 1970): what two terms, or two networks, have in common.

>>> anti_unify(("sees", "ann", "ann"), ("sees", "bob", "bob"))[:3]
(('sees', ?g1, ?g1), {?g1: 'ann'}, {?g1: 'bob'})
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from fcg.logic.terms import (
    Bindings,
    Dotted,
    Predicate,
    Term,
    Var,
    check_depth,
    dotted,
    leaves,
    variables,
)


class Generalisation(NamedTuple):
    """Substituting `left` or `right` into `pattern` gives back either original.

    For networks, the predicates that found no partner are in `left_rest` and `right_rest`.
    """

    pattern: Term
    left: Bindings
    right: Bindings
    left_rest: tuple[Predicate, ...] = ()
    right_rest: tuple[Predicate, ...] = ()


def anti_unify(one: Term, other: Term) -> Generalisation:
    """The most specific term of which both are instances. It makes no list with a tail."""
    check_depth(one)
    check_depth(other)
    taken = set(variables((one, other)))
    names = (v for v in (Var(f"g{i}") for i in count(1)) if v not in taken)
    differences: dict[tuple[Term, Term], Var] = {}

    def common(a: Term, b: Term) -> Term:
        if a == b:
            return a
        if type(a) is tuple and type(b) is tuple and len(a) == len(b):
            return tuple(map(common, a, b))
        if type(a) is Dotted and type(b) is Dotted and len(a.items) == len(b.items):
            return dotted(tuple(map(common, a.items, b.items)), common(a.tail, b.tail))
        if (a, b) not in differences:
            differences[a, b] = next(names)
        return differences[a, b]

    pattern = common(one, other)
    return Generalisation(
        pattern,
        {variable: a for (a, _), variable in differences.items()},
        {variable: b for (_, b), variable in differences.items()},
    )


def anti_unify_networks(one: Sequence[Predicate], other: Sequence[Predicate]) -> Generalisation:
    """Pairs as many predicates of one name and length as possible, and generalises over them.

    The best pairing is NP-hard to find. This one is greedy: it pairs next the two predicates
    that bring the fewest new differences, given those paired so far.
    """
    left, right = list(one), list(other)
    check_depth(left + right)
    pairs: list[tuple[Predicate, Predicate]] = []
    partners: dict[Term, Term] = {}

    def cost(a: Term, b: Term) -> tuple[int, int]:
        aligned = list(zip(leaves(a), leaves(b), strict=False))
        clashes = sum(partners.get(x, y if type(x) is Var else x) != y for x, y in aligned)
        return clashes, -sum(x == y or x in partners for x, y in aligned)

    while options := [(a, b) for a in left for b in right if a[0] == b[0] and len(a) == len(b)]:
        a, b = min(options, key=lambda pair: cost(*pair))
        left.remove(a)
        right.remove(b)
        pairs.append((a, b))
        partners.update((x, y) for x, y in zip(a, b, strict=True) if type(x) is Var)
    # The unpaired predicates are passed too, so that new variables avoid the names in them.
    rest = (*left, *right)
    found = anti_unify((tuple(a for a, _ in pairs), rest), (tuple(b for _, b in pairs), rest))
    assert type(found.pattern) is tuple
    return Generalisation(found.pattern[0], found.left, found.right, tuple(left), tuple(right))
