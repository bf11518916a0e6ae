"""A construction as a shape that many share, and the atoms that fill it.

The entries for "dog" and "cat" differ in a word, a predicate and the names of their variables. With
those replaced by numbered blanks they are one shape:

    ((?0 (cat #0) (args (?1))) <- (?0 (HASH meaning ((#1 ?1))) -- (HASH form ((string ?0 "#2")))))

A shape is checked and surveyed once, however large the lexicon, and a grammar is cached as its
shapes and a row of atoms for each construction.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias, overload

from fcg.construction import (
    ConditionalUnit,
    Construction,
    ContributingUnit,
    Feature,
    FeatureType,
    Name,
    is_hashed,
)
from fcg.logic import Dotted, Term, Text, Var, leaves

# The contributing and the conditional units, whether footprints are automatic, and the types.
Body: TypeAlias = tuple[Term, Term, bool, tuple[tuple[str, FeatureType], ...]]

_BLANK = "\1blank "  # no atom that a person writes starts with it
_OPERATORS = ("not", ">>")


@cache
def _blank(is_variable: bool, is_text: bool, number: int) -> Term:
    name = f"{_BLANK}{number}"
    return Var(name) if is_variable else Text(name) if is_text else name


class Shape:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.blanks: dict[Term, int] = {}
        self.fixed: set[Term] = set()  # its other atoms
        for leaf in leaves(body[:2]):
            name = leaf.name if type(leaf) is Var else leaf.value if type(leaf) is Text else leaf
            if type(name) is str and name.startswith(_BLANK):
                self.blanks[leaf] = int(name.removeprefix(_BLANK))
            else:
                self.fixed.add(leaf)

    def construction(
        self, name: str, atoms: Sequence[Term] = (), names: Sequence[str] = ()
    ) -> Construction:
        """The shape filled with atoms and the names of variables or, without them, as it is."""
        units: Any = self.body[:2]  # as plain lists, whose form filling does not change
        if atoms or names:
            values = {
                blank: Var(names[i]) if type(blank) is Var else atoms[i]
                for blank, i in self.blanks.items()
            }
            units = filled(units, values)
        (contributing, conditional), (footprints, types) = units, self.body[2:]
        return Construction(
            name,
            tuple([ContributingUnit(*unit) for unit in contributing]),
            tuple([ConditionalUnit(*unit) for unit in conditional]),
            automatic_footprints=footprints,
            feature_types=dict(types),
        )


def filled(term: tuple[Term, ...], values: Mapping[Term, Term]) -> tuple[Term, ...]:
    """A list with some of its atoms and variables replaced."""
    items = [filled(x, values) if isinstance(x, tuple) else values.get(x, x) for x in term]
    return Dotted._make(items) if type(term) is Dotted else tuple(items)


def split(
    cxn: Construction, types: Mapping[str, FeatureType]
) -> tuple[Body, tuple[Term, ...], list[Var]]:
    """A construction's shape, its atoms and its variables.

    Strings, the values of features and all of a meaning become blanks. Other symbols decide how a
    feature is read, so they stay.
    """
    typed = {**types, **cxn.feature_types} if cxn.feature_types else types
    blanks: dict[Term, Term] = {}
    atoms: list[Term] = []
    variables: list[Var] = []

    def blank(leaf: Term) -> Term:
        if leaf in _OPERATORS:
            return leaf
        if type(leaf) is Var:
            blanks[leaf] = made = _blank(True, False, len(variables))
            variables.append(leaf)
        else:
            blanks[leaf] = made = _blank(False, type(leaf) is Text, len(atoms))
            atoms.append(leaf)
        return made

    def value(term: tuple[Term, ...], every: bool) -> tuple[Term, ...]:
        items = []
        for item in term:
            if isinstance(item, tuple):
                item = value(item, every)
            elif every or type(item) is Var or type(item) is Text:
                item = blanks.get(item) or blank(item)
            items.append(item)
        return Dotted._make(items) if type(term) is Dotted else tuple(items)

    def features(listed: tuple[Term, ...]) -> tuple[Term, ...]:
        items: list[Term] = []
        for feature in listed:
            if type(feature) is not tuple or not feature or type(feature[0]) is not str:
                (feature,) = value((feature,), False)
            elif len(feature) == 2 and not isinstance(feature[1], tuple) and feature[0] != "not":
                feature = feature[0], blanks.get(feature[1]) or blank(feature[1])
            elif is_hashed(feature):
                feature = value(feature[:2], False) + value(feature[2:], feature[1] == "meaning")
            elif feature[0] in typed:
                feature = (feature[0], *value(feature[1:], feature[0] == "meaning"))
            else:
                feature = (feature[0], *features(feature[1:]))
            items.append(feature)
        return tuple(items)

    def unit(name: Name, *parts: tuple[Feature, ...]) -> Term:
        named = blanks.get(name) or blank(name) if type(name) is Var else name
        return (named, *map(features, parts))

    body = (
        tuple([unit(*contributing) for contributing in cxn.contributing]),
        tuple([unit(*conditional) for conditional in cxn.conditional]),
        cxn.automatic_footprints,
        tuple(cxn.feature_types.items()),
    )
    return body, tuple(atoms), variables


class Card:
    """What a grammar keeps of a construction. One from a cache is only built when it is needed."""

    __slots__ = ("_cxn", "atoms", "name", "order", "score", "sets", "shape", "variables")

    def __init__(
        self,
        name: str,
        shape: Shape,
        atoms: Sequence[Term],
        score: float,
        sets: tuple[str, ...],
        cxn: Construction | Callable[[Card], Construction],
        variables: Sequence[Var] = (),
    ) -> None:
        self.variables = variables
        self.name = name
        self.shape = shape
        self.atoms = atoms
        self.score = score
        self.sets = sets
        self.order = 0  # the constructions that were added later have higher ones
        self._cxn = cxn

    @property
    def cxn(self) -> Construction:
        if not isinstance(cxn := self._cxn, Construction):
            cxn = self._cxn = cxn(self)
        return cxn

    def rescore(self, score: float) -> None:
        self._cxn, self.score = replace(self.cxn, score=score), score

    def values(self) -> dict[Term, Term]:
        """The atom for each of the shape's blanks."""
        return {x: self.atoms[i] for x, i in self.shape.blanks.items() if type(x) is not Var}

    @overload
    def atom(self, term: Term) -> Term: ...
    @overload
    def atom(self, term: None) -> None: ...
    def atom(self, term: Term | None) -> Term | None:
        """What this construction has where its shape has `term`. Variables stay as they are."""
        place = None if term is None else self.shape.blanks.get(term)
        if place is None:
            return tuple(map(self.atom, term)) if type(term) is tuple else term
        return term if type(term) is Var else self.atoms[place]
