"""Scoped form: word order stated between units, as in `(meets ?det ?noun ?np)`.

A unit spans its own token and those of the units below it. In a dependency grammar for Babel, a
word's dependents do not count: in "give me tea", "give" still meets "me" once it has taken "tea".
These facts are not stored in root, because spans grow as phrases are built: they are worked out
when a lock asks for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from time import monotonic
from typing import TypeGuard

from fcg.form.render import Rendering, Unwritable, arrange, render
from fcg.logic import Bindings, Predicate, Term, Var, leaves, substitute, walk
from fcg.settings import Scoping
from fcg.structure import Structure

_BINARY = ("meets", "precedes", "before", "adjacent")
_EDGES = ("first", "last")
SPAN = "span of"  # stands for an element of root's `boundaries`; no symbol is written so


class TooSlow(Unwritable):
    """The time ran out before the words had their order."""


def _untimed() -> None:
    pass


def is_scoped(term: Term) -> TypeGuard[Predicate]:
    return type(term) is tuple and (
        (len(term) == 4 and term[0] in _BINARY) or (len(term) == 3 and term[0] in _EDGES)
    )


class Extents:
    """The tokens under each unit."""

    def __init__(
        self, structure: Structure, scoping: Scoping, tokens: Mapping[Term, tuple[int, int]]
    ):
        self._structure = structure
        self._scoping = scoping
        self._tokens = tokens

    def children(self, name: Term) -> list[Term]:
        features, own = self._structure.units.get(name, {}), self._scoping.span_feature
        listing = [own] if own and (name in self._tokens or own in features) else []
        return [
            child
            for feature in listing or self._scoping.hierarchy[:1]
            for child in leaves(substitute(features.get(feature, ()), self._structure.bindings))
        ]

    def below(self, name: Term, apart: Term | None = None) -> list[Term]:
        """The tokens at or under a unit, but for those under `apart`."""
        found, stack = {name: None}, [name]
        while stack:
            for child in self.children(stack.pop()):
                if child not in found and child != apart:
                    found[child] = None
                    stack.append(child)
        return [name for name in found if name in self._tokens]

    def span(self, name: Term) -> tuple[int, int] | None:
        edges = [edge for token in self.below(name) for edge in self._tokens[token]]
        return (min(edges), max(edges)) if edges else None

    def holds(self, kind: Term, one: Term, other: Term) -> bool:
        if not (a := self.span(one)) or not (b := self.span(other)):
            return False
        if kind in _EDGES:
            children = self.children(other)
            spans = [span for span in map(self.span, children) if span]
            outer = a == min(spans, default=0) if kind == "first" else a[1] == b[1]
            return one in children and outer
        if kind == "before" and not (self.children(one) and self.children(other)):
            return False
        if self._scoping.lasting and one in self._tokens and other in self._tokens:
            return _in_order(kind, a, b) or _in_order(kind, self._tokens[one], self._tokens[other])
        return _in_order(kind, a, b)


def _in_order(kind: Term, a: tuple[int, int], b: tuple[int, int]) -> bool:
    if kind in ("precedes", "before"):
        return a[1] <= b[0]
    return a[1] == b[0] or (kind == "adjacent" and b[1] == a[0])


def order_facts(
    structure: Structure, scoping: Scoping, wanted: Predicate, bindings: Bindings
) -> Iterator[Term]:
    """The facts that hold and that no unit has consumed, as far as they may match `wanted`."""
    tokens = structure.root.spans
    extents, kind = Extents(structure, scoping, tokens), wanted[0]

    def candidates(term: Term) -> Sequence[Term]:
        name = walk(walk(term, bindings), structure.bindings)
        return list({**tokens, **structure.units}) if type(name) is Var else (name,)

    if kind == SPAN:
        spans = ((name, extents.span(name)) for name in candidates(wanted[1]))
        yield from ((kind, name, *span) for name, span in spans if span)
        return
    if scoping.kinds is not None and kind not in scoping.kinds:
        return
    for pair in product(candidates(wanted[1]), candidates(wanted[2])):
        if extents.holds(kind, *pair) and not any(
            is_scoped(held)
            and held[0] == kind
            and substitute(held[1:3], structure.bindings) == pair
            for held in structure.gather("form")
        ):
            yield kind, *pair


def unscoped(
    form: Sequence[Term],
    structure: Structure,
    scoping: Scoping,
    check_time: Callable[[], None] = _untimed,
) -> list[Term]:
    """The form with its scoped constraints restated between tokens."""
    plain = [term for term in form if not is_scoped(term)]
    strings = {term[1]: term for term in plain if type(term) is tuple and term[:1] == ("string",)}
    extents = Extents(structure, Scoping(scoping.hierarchy), dict.fromkeys(strings, (0, 0)))
    heads = scoping.span_feature not in (None, *scoping.hierarchy[:1])

    def sides(term: Predicate) -> tuple[list[Term], list[Term]]:
        """Among its own dependents, a head is just its word. Elsewhere it brings them along."""
        check_time()
        kind, one, other = term[:3]
        if kind in _EDGES and one == other:
            return [one], [token for token in extents.below(one) if token != one]

        def side(name: Term, apart: Term) -> list[Term]:
            tokens = extents.below(name, apart)
            if not heads or name not in strings or kind in _EDGES:
                return tokens
            if name == term[-1] or tokens != extents.below(name):
                return [name]
            shared = extents.below(term[-1], name)  # such as the subject of two verbs
            return [token for token in tokens if token not in shared]

        return side(one, other), side(other, one)

    def ordered(tokens: Sequence[Term]) -> list[Term]:
        others = [term for term in plain if type(term) is tuple and term[:1] != ("string",)]
        return arrange([*(strings[token] for token in tokens), *others]) or list(tokens)

    # A phrase's edges are known once the order within it is, so the small ones go first.
    pairs = [(term[0], *sides(term)) for term in form if is_scoped(term)]
    for kind, left, right in sorted(pairs, key=lambda pair: len(pair[1]) + len(pair[2])):
        check_time()
        if kind == "last":
            left, right = right, left
        if kind == "adjacent" and arrange([*plain, *_before(left, right)]) is None:
            left, right = right, left
        plain += _before(left, right)
        if kind in ("meets", "adjacent") and left and right:
            plain.append(("meets", ordered(left)[-1], ordered(right)[0]))
    return plain


def _before(left: Sequence[Term], right: Sequence[Term]) -> list[Predicate]:
    return [("precedes", a, b) for a, b in product(left, right) if a != b]


def in_phrases(
    form: Sequence[Term],
    structure: Structure,
    scoping: Scoping,
    check_time: Callable[[], None] = _untimed,
) -> list[Term]:
    """As `unscoped`, and where the order is free each phrase is kept in one piece."""
    plain = unscoped(form, structure, scoping, check_time)
    tokens = dict.fromkeys(arrange(plain) or (), (0, 0))
    extents = Extents(structure, Scoping(scoping.hierarchy), tokens)
    for phrase in sorted(map(extents.below, structure.units), key=len):
        if len(phrase) > 1:
            check_time()
            order = [token for token in arrange(plain) or () if token in phrase]
            joined = [*plain, *(("meets", *pair) for pair in pairwise(order))]
            plain = joined if arrange(joined) else plain
    return plain


def render_scoped(
    form: Sequence[Term], structure: Structure, scoping: Scoping, seconds: float
) -> Rendering:
    deadline = monotonic() + seconds

    def check_time() -> None:
        if monotonic() > deadline:
            raise TooSlow(f"putting the words in order takes more than {seconds:g} s")

    return render(in_phrases(form, structure, scoping, check_time), seconds)
