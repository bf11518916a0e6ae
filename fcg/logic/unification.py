"""Unification with the occurs check, and the matching of sets that is built on it.

Bindings go in and come out, and are never changed in place. Failure is `None`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from fcg.logic.terms import MAX_DEPTH, Bindings, Dotted, Term, Var, check_depth, dotted, too_deep

# Tells whether two different symbols count as the same: the categorial network.
Linked: TypeAlias = Callable[[str, str], bool] | None


def walk(term: Term, bindings: Bindings) -> Term:
    """What a variable stands for, one level deep."""
    while type(term) is Var and term in bindings:
        term = bindings[term]
    return term


def occurs(variable: Var, items: tuple[Term, ...], bindings: Bindings, depth: int = 1) -> bool:
    """Whether a variable is in a list that is `depth` deep, or behind another variable in it."""
    pending: list[tuple[Term, int]] = []
    seen = None
    while True:
        for item in items:
            if type(item) is str:
                continue
            if type(item) is Var:
                if item is variable:
                    return True
                if item in bindings:
                    seen = seen or set()
                    if item not in seen:
                        seen.add(item)
                        pending.append(((bindings[item],), 0))
            elif isinstance(item, tuple):
                if depth >= MAX_DEPTH:
                    raise too_deep()
                pending.append((item, depth + 1))
        if not pending:
            return False
        items, depth = pending.pop()


def unify(
    pattern: Term, term: Term, bindings: Bindings | None = None, linked: Linked = None
) -> Bindings | None:
    """The most general extension of `bindings` that makes the two terms equal, or None.

    `linked` is asked only about symbols written in `pattern`, not those behind a variable.
    """
    if pattern is term and type(term) is not str:
        check_depth(term)
    if bindings is None:
        return _unify((pattern,), (term,), {}, linked, 0)
    if type(pattern) is str and type(term) is str:
        return bindings if pattern == term or (linked and linked(pattern, term)) else None
    return _unify((pattern,), (term,), bindings.copy(), linked, 0)


def _unify(
    patterns: Term, terms: Term, bindings: Bindings, linked: Linked, depth: int
) -> Bindings | None:
    """Unifies two lists of one length, adding to `bindings` in place."""
    if depth > MAX_DEPTH:
        raise too_deep()
    i = -1
    for a in patterns:  # counting by hand is faster than zip on short lists
        i += 1
        b = terms[i]
        if a is b:
            continue
        links = linked
        while type(a) is Var and a in bindings:
            a, links = bindings[a], None
        while type(b) is Var and b in bindings:
            b = bindings[b]
        if type(a) is Var:
            if a is not b:
                if type(b) is not str and isinstance(b, tuple) and occurs(a, b, bindings):
                    return None
                bindings[a] = b
        elif type(b) is Var:
            if type(a) is not str and isinstance(a, tuple) and occurs(b, a, bindings):
                return None
            bindings[b] = a
        elif type(a) is tuple and type(b) is tuple:
            if len(a) != len(b):
                return None
            if a is not b and _unify(a, b, bindings, links, depth + 1) is None:
                return None
        elif isinstance(a, tuple):
            aligned = align(a, b) if isinstance(b, tuple) else None
            if aligned is None or _unify(*aligned, bindings, links, depth + 1) is None:
                return None
        elif a != b and not (links and type(b) is str and links(a, b)):
            return None
    return bindings


def align(one: Term, other: Term) -> tuple[Term, Term] | None:
    """Two lists, one with a tail, as plain lists of one length that each end in their rest."""
    a, a_tail = one if type(one) is Dotted else (one, ())
    b, b_tail = other if type(other) is Dotted else (other, ())
    n = min(len(a), len(b))
    if n == 0:
        return None if a or b else ((), ())
    return (*a[:n], dotted(a[n:], a_tail)), (*b[:n], dotted(b[n:], b_tail))


def injections(
    patterns: Sequence[Any],
    elements: Sequence[Any],
    bindings: Bindings,
    match: Callable[[Any, Any, Bindings], Sequence[Bindings]],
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
