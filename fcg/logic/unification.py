"""Unification with the occurs check (Robinson 1965), and the matching of sets that is built on it.

Bindings go in and come out, and are never changed in place. Failure is `None`.

>>> x, y = Var("x"), Var("y")
>>> unify(("sees", x, "rex"), ("sees", "ann", y))
{?x: 'ann', ?y: 'rex'}
>>> list(match_set([("dog", x)], [("dog", "rex"), ("cat", "tom"), ("dog", "fido")]))
[{?x: 'rex'}, {?x: 'fido'}]

This is the engine's innermost loop. It is written for speed, with `walk` inlined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar, overload

from fcg.logic.terms import MAX_DEPTH, Bindings, Dotted, Term, Var, check_depth, dotted, too_deep

# Tells whether two different symbols count as the same: the categorial network.
Linked: TypeAlias = Callable[[str, str], bool] | None
Wanted = TypeVar("Wanted")


@overload
def walk(term: Term, bindings: Bindings) -> Term: ...
@overload
def walk(term: None, bindings: Bindings) -> None: ...
def walk(term: Term | None, bindings: Bindings) -> Term | None:
    """What a variable stands for, one level deep."""
    while type(term) is Var and term in bindings:
        term = bindings[term]
    return term


def _occurs(
    variable: Var, items: tuple[Term, ...], bindings: Bindings, room: int, seen: set[Var] | None
) -> bool:
    """Whether a variable is in a list. `seen` keeps a shared value from being searched twice."""
    if not room:
        raise too_deep()
    for item in items:
        if type(item) is not str:
            while type(item) is Var:
                if item is variable:
                    return True
                if item not in bindings or (seen and item in seen):
                    break
                seen = seen or set()
                seen.add(item)
                item = bindings[item]
            else:
                if isinstance(item, tuple) and _occurs(variable, item, bindings, room - 1, seen):
                    return True
    return False


def unify(
    pattern: Term, term: Term, bindings: Bindings | None = None, linked: Linked = None
) -> Bindings | None:
    """The most general extension of `bindings` that makes the two terms equal, or None.

    `linked` is asked only about symbols written in `pattern`, not those behind a variable.
    """
    known = bindings or {}
    if type(pattern) is tuple and type(term) is tuple and pattern is not term:
        if len(pattern) != len(term):
            return None
        return _unify(pattern, term, known.copy(), linked, MAX_DEPTH - 1)
    # Most of the engine's calls are about symbols and variables, and are spared a second call.
    while type(pattern) is Var and pattern in known:
        pattern, linked = known[pattern], None
    while type(term) is Var and term in known:
        term = known[term]
    if type(term) is str or type(term) is Var:
        if pattern is term:
            return known
        if type(pattern) is Var:
            return {**known, pattern: term}
        if type(pattern) is str:
            if type(term) is Var:
                return {**known, term: pattern}
            same = pattern == term or (linked and type(term) is str and linked(pattern, term))
            return known if same else None
    elif pattern is term:
        check_depth(term)
    return _unify((pattern,), (term,), known.copy(), linked, MAX_DEPTH)


def _unify(
    patterns: tuple[Term, ...],
    terms: tuple[Term, ...],
    bindings: Bindings,
    linked: Linked,
    room: int,
) -> Bindings | None:
    """Unifies two lists of one length, adding to `bindings` in place."""
    i = -1
    for a in patterns:  # on short lists, counting by hand is faster than zip
        i += 1
        b = terms[i]
        if a is b:
            continue
        links, shared = linked, None
        if type(a) is not tuple or type(b) is not tuple:
            while type(b) is Var and b in bindings:
                b = bindings[b]
            while type(a) is Var and a in bindings:
                shared, a, links = a, bindings[a], None
            if type(a) is Var:
                if a is not b:
                    if isinstance(b, tuple) and _occurs(a, b, bindings, room, None):
                        return None
                    bindings[a] = b
                continue
            if type(b) is Var:
                if isinstance(a, tuple) and _occurs(b, a, bindings, room, None):
                    return None
                bindings[b] = a
                continue
            if a is b:
                continue
            if not (isinstance(a, tuple) and isinstance(b, tuple)):
                if a == b or (links and type(a) is type(b) is str and links(a, b)):
                    continue
                return None
            if type(a) is Dotted or type(b) is Dotted:
                if (aligned := align(a, b)) is None:
                    return None
                a, b, shared = *aligned, None
        if not room:
            raise too_deep()
        if len(a) != len(b) or _unify(a, b, bindings, links, room - 1) is None:
            return None
        if shared:
            # The two lists are equal now. Making them one object spares a second comparison, which
            # would take exponential time on bindings that each hold the next one twice.
            bindings[shared] = b
    return bindings


def align(
    one: tuple[Term, ...], other: tuple[Term, ...]
) -> tuple[tuple[Term, ...], tuple[Term, ...]] | None:
    """Two lists, one with a tail, as plain lists of one length that each end in their rest."""
    a, a_tail = one if type(one) is Dotted else (one, ())
    b, b_tail = other if type(other) is Dotted else (other, ())
    n = min(len(a), len(b))
    if n == 0:
        return None
    return (*a[:n], dotted(a[n:], a_tail)), (*b[:n], dotted(b[n:], b_tail))


def injections(
    patterns: Sequence[Wanted],
    elements: Sequence[Term],
    bindings: Bindings,
    match: Callable[[Wanted, Term, Bindings], Sequence[Bindings]],
) -> Iterator[Bindings]:
    """Every way to give each pattern an element of its own, under `match`."""
    stack = [(0, 0, bindings)]
    while stack:
        done, used, bindings = stack.pop()
        if done == len(patterns):
            yield bindings
            continue
        for i in range(len(elements) - 1, -1, -1):
            if not used >> i & 1:
                for extended in reversed(match(patterns[done], elements[i], bindings)):
                    stack.append((done + 1, used | 1 << i, extended))


def match_set(
    patterns: Sequence[Term],
    elements: Sequence[Term],
    bindings: Bindings | None = None,
    linked: Linked = None,
) -> Iterator[Bindings]:
    """Every way to unify each pattern with a different element, lazily."""

    def match(pattern: Term, element: Term, bindings: Bindings) -> list[Bindings]:
        result = unify(pattern, element, bindings, linked)
        return [] if result is None else [result]

    return injections(patterns, elements, bindings or {}, match)


class Backend(NamedTuple):
    """The seam through which constructions unify and match sets."""

    unify: Callable[[Term, Term, Bindings, Linked], Bindings | None]
    match_set: Callable[[Sequence[Term], Sequence[Term], Bindings, Linked], Iterator[Bindings]]


PYTHON = Backend(unify, match_set)
