"""Unification and set matching, delegated to SWI-Prolog.

Atoms are numbered from 0 and variables from -1, so that Prolog sees only integers and lists.
Which atoms are equal is then decided in one place, and janus has no value to convert wrongly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from fcg.logic.prolog.runtime import Service
from fcg.logic.terms import MAX_DEPTH, Atom, Bindings, Dotted, Term, Var, dotted, too_deep
from fcg.logic.unification import Backend, Linked

_Code: TypeAlias = int | list["_Code"] | tuple[list["_Code"], "_Code"]  # the last is a dotted list
_SEAM = Service("holophrase_seam", Path(__file__).with_suffix(".pl"))


class _Problem:
    """Patterns and elements in numbers, with the bindings and links that bear on them."""

    def __init__(
        self, patterns: Sequence[Term], elements: Sequence[Term], bindings: Bindings, linked: Linked
    ) -> None:
        self._bindings = bindings
        self._codes: dict[Term, int] = {}
        self._atoms: list[Atom] = []
        self._variables: list[Var] = []
        left = self._encode(patterns, 0)
        written = self._atoms.copy()
        right = self._encode(elements, 0)
        # The list grows as the values bring new variables, so a chain of them needs no recursion.
        known = [
            (self._codes[variable], *self._encode((bindings[variable],), 0))
            for variable in self._variables
            if variable in bindings
        ]
        links = [
            (i, j)
            for i, one in enumerate(written if linked else ())
            for j, other in enumerate(self._atoms)
            if linked and type(one) is type(other) is str and linked(one, other)
        ]
        self._data = (left, right, len(self._variables), known, links, MAX_DEPTH)

    def _encode(self, items: Sequence[Term], depth: int) -> list[_Code]:
        if depth > MAX_DEPTH:
            raise too_deep()
        codes = self._codes
        encoded: list[_Code] = []
        for item in items:
            if type(item) is Dotted:
                *front, tail = self._encode((*item.items, item.tail), depth + 1)
                encoded.append((front, tail))
            elif isinstance(item, tuple):
                encoded.append(self._encode(item, depth + 1))
            else:
                if item not in codes:
                    if type(item) is Var:
                        codes[item] = ~len(self._variables)
                        self._variables.append(item)
                    else:
                        codes[item] = len(self._atoms)
                        self._atoms.append(item)
                encoded.append(codes[item])
        return encoded

    def _decode(self, code: _Code) -> Term:
        if isinstance(code, int):
            return self._variables[~code] if code < 0 else self._atoms[code]
        if isinstance(code, list):
            return tuple(map(self._decode, code))
        return dotted(tuple(map(self._decode, code[0])), self._decode(code[1]))

    def solution(self, after: list[int]) -> tuple[list[int], Bindings] | None:
        """The next matching after the one that took these elements, and the elements it takes."""
        found = _SEAM.call("solve", self._data, after)
        if found is None:
            return None
        places, values = found
        learnt = {self._variables[~code]: self._decode(value) for code, value in values}
        return places, {**self._bindings, **learnt}


def unify(
    pattern: Term, term: Term, bindings: Bindings | None = None, linked: Linked = None
) -> Bindings | None:
    found = _Problem((pattern,), (term,), bindings or {}, linked).solution([])
    return None if found is None else found[1]


def match_set(
    patterns: Sequence[Term],
    elements: Sequence[Term],
    bindings: Bindings | None = None,
    linked: Linked = None,
) -> Iterator[Bindings]:
    problem = _Problem(patterns, elements, bindings or {}, linked)
    found = problem.solution([])
    while found:
        yield found[1]
        found = problem.solution(found[0]) if patterns else None


def backend() -> Backend:
    """The back end for the option `backend=`. Raises FcgError if SWI-Prolog is not installed."""
    _SEAM.start()
    return Backend(unify, match_set)
