"""The features that constructions test and give, worked out once for all those of one shape.

Ten thousand nouns have one shape (`fcg.compiler.shape`). Its `Usage` says that each gives a unit
`(cat #0)`, and a check then only has to look at the first atom of each.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from fcg.compiler.shape import Card, Shape, split
from fcg.compiler.survey import Survey
from fcg.construction import Direction, Name
from fcg.grammar import Grammar
from fcg.logic import Term, Var
from fcg.patterns import Key, Path, Pattern
from fcg.settings import FeatureTypes


def mentioned(path: Path, pattern: Pattern) -> Iterator[Key]:
    """Each nested feature of a pattern, with its atoms, a variable, or None for a list."""
    lists = [part.term for part in pattern.parts() if part.is_plain]
    return ((inner, leaf if leaf in lists else None) for inner, leaf in pattern.places(path))


class Mention(NamedTuple):
    """A feature of a unit and what it holds, in a shape."""

    unit: Name
    path: Path
    atom: Term | None
    blank: int | None  # where each card has its own atom, if it does

    def of(self, card: Card) -> Term | None:
        return self.atom if self.blank is None else card.atoms[self.blank]


class Usage:
    """One shape in one direction."""

    def __init__(self, shape: Shape, direction: Direction, types: FeatureTypes) -> None:
        self._blanks = shape.blanks
        self.survey = Survey(shape, direction, types, ())
        self.plan = plan = self.survey.plan
        self.tested = [
            mention
            for role in plan.searched
            for entry in role.matched
            for mention in self._mentions(role.name, entry.feature, entry.value)
        ]
        self.needs = [mention for mention in self.tested if mention.unit != "root"]
        self.merged = [
            (merge, self._mentions(merge.role.name, merge.feature, merge.pattern))
            for merge in plan.merges
        ]
        gives = [mention for _, mentions in self.merged for mention in mentions]
        self.gives_own = {(f.path, f.blank) for f in gives if f.blank is not None}
        self.gives: set[Key] = {(f.path, f.atom) for f in gives if f.blank is None}
        self.paths = {f.path[: i + 1] for f in gives for i in range(len(f.path))}
        # The features that may come to hold anything.
        self.open = {f.path for f in gives if type(f.atom) is Var}
        self.open.update((fact.feature,) for fact in plan.facts if fact.role)

    def _mentions(self, unit: Name, feature: str, pattern: Pattern) -> list[Mention]:
        return [
            Mention(unit, path, x, None if x is None or type(x) is Var else self._blanks.get(x))
            for path, x in mentioned((feature,), pattern)
        ]

    @cached_property
    def mentions(self) -> dict[tuple[str | None, Term | None], tuple[Mention, bool]]:
        """The first mention of each name, and whether any lock has that name.

        A feature is listed as `(None, feature)`, and a value as `(feature, value)`.
        """
        found: dict[tuple[str | None, Term | None], tuple[Mention, bool]] = {}
        parts = [(self.tested, True), *((mentions, merge.lock) for merge, mentions in self.merged)]
        for mentions, lock in parts:
            for mention in mentions:
                unit, path = mention.unit, mention.path
                named = [(None, Mention(unit, path[: i + 1], x, None)) for i, x in enumerate(path)]
                for owner, one in [*named, *[(path[-1], mention)] * (type(mention.atom) is str)]:
                    first, tested = found.get((owner, one.atom), (one, False))
                    found[owner, one.atom] = first, tested or lock
        return found


# A shape is only ever used with one set of feature types.
_USAGES: WeakKeyDictionary[Shape, dict[Direction, Usage]] = WeakKeyDictionary()


def by_shape(cards: Iterable[Card]) -> dict[Shape, list[Card]]:
    groups: dict[Shape, list[Card]] = {}
    for card in cards:
        groups.setdefault(card.shape, []).append(card)
    return groups


def usages(grammar: Grammar, direction: Direction) -> dict[Usage, list[Card]]:
    groups = {}
    for shape, cards in by_shape(grammar.cards).items():
        known = _USAGES.setdefault(shape, {})
        if direction not in known:
            known[direction] = Usage(shape, direction, grammar.settings.types)
        groups[known[direction]] = cards
    return groups


def content(card: Card) -> Hashable:
    """What a construction is known by from one reading to the next, wherever it has moved."""
    return card.name, card.shape, *card.atoms, *card.variables


def own_name(card: Card, name: Name) -> Name:
    """What a construction calls a unit or a variable of its shape."""
    if type(name) is not Var:
        return name
    variables = card.variables or split(card.cxn, {})[2]  # a card from the cache has none
    return variables[card.shape.blanks[name]]
