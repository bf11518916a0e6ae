"""Finding and weighing a grammar's applications without making them, for the greedy search.

It suits constructions that match a fragment of a tree, such as

    (?verb -- (sense giving))
    (?object -- (head ?verb) (relation obj) (word gift) (fills (NOT ?verb)))

`(head ?verb)` is a *pointer*, which leads from one unit to the other. `obj` is no category, so it
matches only itself and can be a *key*. `giving` and `gift` are categories: they are *weighed*, by
looking up their links to what the units hold. The negation is a *bar*.

All constructions share one discrimination network, as in Rete (Forgy 1982). Each of its edges
follows a pointer and looks the next unit's keys up, so a fragment that is not in the input costs
nothing. It may propose too much but never too little. Only applying a construction decides.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple, TypeAlias

from fcg.categories import CategorialNetwork
from fcg.compiler.index import Index
from fcg.compiler.plan import Merge, Plan, Role
from fcg.compiler.shape import Card, Shape
from fcg.errors import GrammarWarning
from fcg.logic import Term, Var, leaves, show, variables
from fcg.patterns import FeaturePattern, Not, Unordered, Whole
from fcg.structure import Features

_Units: TypeAlias = Mapping[Term, Features]
# The weight negated, the card's order and the units' places rank a candidate.
Candidate: TypeAlias = tuple[float, int, list[int], tuple[Term, ...], Card, "IndexedLock"]
_ZEROS = repeat(0.0)
_UNLINKED: dict[str, float] = {}
# With fewer constructions, trying each at every node is quick enough to need no warning.
MANY_CONSTRUCTIONS = 100


class Unsuited(Exception):
    """Why the network cannot follow some construction's weight, or whether it applies."""


class Pointer(NamedTuple):
    """How a unit is reached from an earlier one: that one names it or, if `inverse`, it that."""

    source: int
    feature: str
    inverse: bool


class IndexedLock:
    """What one shape tests. Its atoms are given as their places in a card."""

    def __init__(self, shape: Shape, plan: Plan, written: Mapping[str, Card]) -> None:
        self._shape = shape
        self._places: dict[Term, int] = {role.name: role.index for role in plan.searched}
        self.atoms: list[list[tuple[str, int]]] = [[] for _ in plan.searched]
        self._pointers: dict[int, Pointer] = {}
        self._bars: list[tuple[int, str, Term | None]] = []
        self.unweighed: list[Term] = []  # these must not be categories, or they would use links
        plain = all(step.kind in ("name", "feature") for step in plan.steps)
        fixed = any(role.kind == "named" or type(role.name) is not Var for role in plan.roles)
        if not plain or fixed:
            raise Unsuited("tests root, or names a unit that it does not search for")
        if plan.overwritten:
            raise Unsuited("overwrites a feature")
        for role in plan.searched:
            for entry in role.matched:
                self._read_test(role, entry, written)
        for merge in plan.merges:
            absent = (merge.role.index, merge.feature, None) in self._bars
            if merge.role.kind == "searched" and not absent:
                self.unweighed += leaves(merge.pattern.term)
        once = any(role.marks for role in plan.searched) or any(map(self._bars_itself, plan.merges))
        if not once:
            raise Unsuited("does not shut itself out, by a footprint or a negation")
        if not self.atoms[0]:
            raise Unsuited("tests no atom in its first unit")
        if len(self._pointers) != len(plan.searched) - 1:
            raise Unsuited("has a unit that no feature joins to an earlier one")
        self.pointers = [self._pointers[i] for i in range(1, len(plan.searched))]

    def _read_test(self, role: Role, entry: FeaturePattern, written: Mapping[str, Card]) -> None:
        at, feature, pattern = role.index, entry.feature, entry.value
        term = pattern.term
        if type(pattern) is Whole and term == ():
            self._bars.append((at, feature, None))
        elif type(pattern) is Unordered and not pattern.elements:
            self._bars += [(at, feature, e.term) for e in pattern.excluded if type(e) is Whole]
        elif type(pattern) is Not:
            return
        elif type(term) is not Var and term in self._shape.blanks:
            if at and feature in written:  # only the first unit is watched for changes
                raise _changing(feature, written[feature])
            self.atoms[at].append((feature, self._shape.blanks[term]))
        elif feature in written:
            raise _changing(feature, written[feature])
        elif (other := self._places.get(term, at)) != at:
            self._pointers.setdefault(max(at, other), Pointer(min(at, other), feature, other < at))
        else:
            self.unweighed += leaves(term)

    def _bars_itself(self, merge: Merge) -> bool:
        at, term = (merge.role.index, merge.feature), merge.pattern.term
        if (*at, None) in self._bars:
            return term != () and (type(term) is not Var or term in self._places)
        return type(term) is tuple and any((*at, item) in self._bars for item in term)

    def barred(self, card: Card, units: _Units, names: Sequence[Term]) -> bool:
        for at, feature, term in self._bars:
            if held := units[names[at]].get(feature):
                if term is None:
                    return True
                place = self._places.get(term)
                item = card.atom(term) if place is None else names[place]
                if type(held) is tuple and item in held:
                    return True
        return False


def _changing(feature: str, writer: Card) -> Unsuited:
    return Unsuited(f"tests {show(feature)}, which {show(writer.cxn.written_name)} may change")


class _Branch:
    """A fragment that some constructions start with."""

    __slots__ = ("edges", "ends")

    def __init__(self) -> None:
        self.edges: dict[tuple[Pointer, tuple[str, ...]], _Branches] = {}
        # By the units and features that they weigh: the cards that end here, with their categories.
        self.ends: dict[tuple[tuple[int, str], ...], list[tuple[Card, list[str], IndexedLock]]] = {}


_Branches: TypeAlias = dict[tuple[Term | None, ...], _Branch]  # by the values of a unit's keys


class Joins:
    """The network for all of a grammar's constructions. Make it with `of`."""

    def __init__(self, index: Index, categories: CategorialNetwork) -> None:
        self.categories = categories
        self.inverse: set[str] = set()  # the features that are followed backwards
        # By the first unit's keys, and by the features that it may still have to be given.
        self.starts: dict[tuple[tuple[str, ...], frozenset[str]], _Branches] = {}
        plans = {shape: survey.plan for shape, survey in index.surveys.items()}
        examples = {card.shape: card for card in index.cards}
        self._written = {m.feature: examples[s] for s, plan in plans.items() for m in plan.merges}
        self._tested = {e.feature for p in plans.values() for r in p.searched for e in r.matched}

    @classmethod
    def of(cls, index: Index, categories: CategorialNetwork) -> Joins | None:
        """None if the grammar is unsuited. If it is large too, a warning gives the cause."""
        return index.derived(lambda: cls._built(index, categories), "joins", categories.version)

    @classmethod
    def _built(cls, index: Index, categories: CategorialNetwork) -> Joins | None:
        joins, known = cls(index, categories), set(categories)
        locks: dict[Shape, IndexedLock] = {}
        card = None
        try:
            if len(index.stages) > 1:
                raise Unsuited("its constructions are in several sets")
            # Such a link is never used, but the network would look it up.
            if looped := [c for c in categories if c in categories.neighbours(c)]:
                raise Unsuited(f"{show(looped[0])} is linked to itself")
            for card in index.cards:
                if card.shape not in locks:
                    locks[card.shape] = joins._lock(card.shape, index.surveys[card.shape].plan)
                joins._add(card, locks[card.shape], known)
        except Unsuited as error:
            if index.scores.total() >= MANY_CONSTRUCTIONS:
                cause = f"{show(card.cxn.written_name)} {error}" if card else error
                message = f"the greedy search cannot index this grammar and will be slow: {cause}"
                warnings.warn(
                    GrammarWarning(message, card.cxn.position if card else None), stacklevel=1
                )
            return None
        return joins

    def _lock(self, shape: Shape, plan: Plan) -> IndexedLock:
        if plan.calls_python:
            raise Unsuited("has a procedural attachment")
        tested = [merge.pattern.term for merge in plan.merges if merge.feature in self._tested]
        if not {role.name for role in plan.roles}.issuperset(variables(tuple(tested))):
            raise Unsuited("may put a variable into a feature that some lock tests")
        lock = IndexedLock(shape, plan, self._written)
        self.inverse.update(pointer.feature for pointer in lock.pointers if pointer.inverse)
        return lock

    def _add(self, card: Card, lock: IndexedLock, categories: Container[Term]) -> None:
        if any(card.atom(term) in categories for term in lock.unweighed):
            raise Unsuited("uses a category other than as the whole value of a feature it tests")
        weighed: dict[tuple[int, str, str], None] = {}
        branch = None
        for at, tests in enumerate(lock.atoms):
            keys, values = [], []
            for feature, place in tests:
                if (atom := card.atoms[place]) in categories:
                    weighed[at, feature, str(atom)] = None
                else:
                    keys.append(feature)
                    values.append(atom)
            if branch is None:
                awaited = frozenset([feature for feature, _ in tests if feature in self._written])
                table = self.starts.setdefault((tuple(keys), awaited), {})
            else:
                table = branch.edges.setdefault((lock.pointers[at - 1], tuple(keys)), {})
            branch = table.get(tuple(values)) or table.setdefault(tuple(values), _Branch())
        assert branch is not None
        end = card, [category for _, _, category in weighed], lock
        branch.ends.setdefault(tuple([test[:2] for test in weighed]), []).append(end)


class Matcher:
    """Walks the network over one input, for the candidates that weigh more than `floor`."""

    def __init__(
        self, joins: Joins, units: _Units, check_time: Callable[[], object], floor: float = 0.0
    ) -> None:
        self._starts = joins.starts
        self._links = joins.categories.neighbourhoods
        self._check_time = check_time
        self._floor = floor
        self._places = {name: place for place, name in enumerate(units)}
        self._pointing: dict[tuple[str, Term | None], list[Term]] = {}
        for feature in joins.inverse:
            for name, features in units.items():
                self._pointing.setdefault((feature, features.get(feature)), []).append(name)

    def candidates(self, units: _Units, name: Term, before: Features) -> Iterable[Candidate]:
        """Those that start from a unit, and did not when it held `before`."""
        unit = units[name]
        found: list[Candidate] = []
        self._places.setdefault(name, len(self._places))
        for (keys, awaited), table in self._starts.items():
            ready = unit.keys() >= awaited and not (before and before.keys() >= awaited)
            if ready and (branch := table.get(tuple(map(unit.get, keys)))):
                self._walk(branch, units, (name,), found)
        return found

    def _walk(
        self, branch: _Branch, units: _Units, names: tuple[Term, ...], found: list[Candidate]
    ) -> None:
        if branch.ends:
            self._check_time()
            links, floor, get = self._links, self._floor, dict.get
            held = [units[name] for name in names]
            for tests, ends in branch.ends.items():
                rows = [links.get(held[at].get(feature), _UNLINKED) for at, feature in tests]
                for card, categories, lock in ends:
                    weight = sum(map(get, rows, categories, _ZEROS), card.score)
                    if weight > floor and (weight := round(weight, 9)) > floor:
                        places = [self._places[name] for name in names]
                        found.append((-weight, card.order, places, names, card, lock))
        for ((source, feature, inverse), keys), table in branch.edges.items():
            reached: Sequence[Term]
            if inverse:
                reached = self._pointing.get((feature, names[source]), ())
            else:
                target = units[names[source]].get(feature, ())
                reached = (target,) if target in units else ()
            for name in reached:
                following = table.get(tuple(map(units[name].get, keys)))
                if following and name not in names:
                    self._walk(following, units, (*names, name), found)
