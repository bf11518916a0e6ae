"""Unification with the occurs check, and the matching of sets that is built on it.

Bindings go in and come out, and are never changed in place. Failure is `None`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from fcg.logic.terms import Bindings, Dotted, Term, Var, dotted

# Tells whether two different symbols count as the same: the categorial network.
Linked: TypeAlias = Callable[[str, str], bool] | None


def walk(term: Term, bindings: Bindings) -> Term:
    """What a variable stands for, one level deep."""
    while type(term) is Var and term in bindings:
        term = bindings[term]
    return term


def occurs(variable: Var, term: Term, bindings: Bindings) -> bool:
    stack, seen = [term], set()
    while stack:
        term = stack.pop()
        if term is variable:
            return True
        if isinstance(term, tuple):
            stack.extend(term)
        elif type(term) is Var and term in bindings and term not in seen:
            seen.add(term)
            stack.append(bindings[term])
    return False


def unify(
    pattern: Term, term: Term, bindings: Bindings | None = None, linked: Linked = None
) -> Bindings | None:
    """The most general extension of `bindings` that makes the two terms equal, or None.

    `linked` is asked only about symbols written in `pattern`, not those behind a variable.
    """
    given = result = {} if bindings is None else bindings
    pending: list[tuple[Term, Term, Linked]] = []
    while True:
        while type(pattern) is Var and pattern in result:
            pattern, linked = result[pattern], None
        while type(term) is Var and term in result:
            term = result[term]
        if pattern is term:
            pass
        elif type(pattern) is Var or type(term) is Var:
            if type(pattern) is not Var:
                pattern, term = term, pattern
            if isinstance(term, tuple) and occurs(pattern, term, result):
                return None
            if result is given:
                result = given.copy()
            result[pattern] = term
        elif isinstance(pattern, tuple):
            if not isinstance(term, tuple):
                return None
            if type(pattern) is Dotted or type(term) is Dotted:
                aligned = _align(pattern, term)
                if aligned is None:
                    return None
                pattern, term = aligned
            if len(pattern) != len(term):
                return None
            for i in range(len(pattern) - 1, -1, -1):
                if pattern[i] is not term[i]:
                    pending.append((pattern[i], term[i], linked))
        elif pattern != term and not (linked and linked(pattern, term)):
            return None
        if not pending:
            return result
        pattern, term, linked = pending.pop()


def _align(one: Term, other: Term) -> tuple[Term, Term] | None:
    """Two lists, one with a tail, as plain lists of one length that each end in their rest."""
    a, a_tail = one if type(one) is Dotted else (one, ())
    b, b_tail = other if type(other) is Dotted else (other, ())
    n = min(len(a), len(b))
    if n == 0:
        return None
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
