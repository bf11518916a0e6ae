"""Which events can change whether, or how, another one applies.

A *cell* is one feature of one unit, or a fact that holds variables. Events interfere if one writes
a cell that the other touches, if one consumes what the other looks at in root, or if their cells
hold a common variable. Take the units `sheep (number ?n)` and `the (number ?n)`:

    A merges (number pl) into `sheep`
    B tests (number sg) in `the`         interferes with A, since both cells hold ?n
    C merges (case nom) into `sheep`     is independent of both, so one order is enough
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from fcg.logic import Bindings, Term, Var, substitute, variables
from fcg.search.forecast import Event
from fcg.structure import Features, Mark, Structure


class Interference:
    def __init__(self, events: list[Event], start: Structure, hierarchy: Sequence[str]) -> None:
        scoped = any(event.family.plan.orders for event in events)
        self._hierarchy = frozenset(hierarchy if scoped else ())
        self._events = events
        self._root = start.root
        self._touchers: dict[Hashable, int] = defaultdict(int)
        self._writers: dict[Hashable, int] = defaultdict(int)
        self._cells = [dict(self._cells_of(event)) for event in events]
        self._looks = [self._looks_at(event) for event in events]
        self._onlookers = [event for event in events if self._looks[event.index]]
        self._fixed: dict[int, int] = {}
        self._held: dict[int, tuple[Features, dict[Term, list[Var]]]] = {}
        self._in_facts = {
            term: variables(term) for cells in self._cells for name, term in cells if name is None
        }
        for event, cells in zip(events, self._cells, strict=True):
            for cell, written in cells.items():
                self._touchers[cell] |= event.bit
                if written:
                    self._writers[cell] |= event.bit

    def _looks_at(self, event: Event) -> int:
        """The input that an event tests without consuming it."""
        plan = event.family.plan
        if plan.negates_root or any(unit.name == "root" for unit in event.units):
            return self._root.everything
        return sum(
            [f[0] for wanted, f in zip(plan.facts, event.facts, strict=True) if not wanted.role]
        )

    def _cells_of(self, event: Event) -> Iterator[tuple[tuple[Term | None, Term], bool]]:
        """Each cell, with whether it is written. The unit of a fact's cell is None."""
        roles = list(zip(event.family.plan.roles, event.names, strict=True))
        yield from (((name, entry.name), False) for role, name in roles for entry in role.matched)
        yield from (((name, feature), True) for role, name in roles for feature in role.written)
        # Scoped order depends on the whole hierarchy, and on what order others have consumed.
        if event.family.plan.orders or any(self._hierarchy & {*role.written} for role, _ in roles):
            yield ("", "order"), True
        if not self._root.ground:
            everything = [fact for facts in self._root.facts.values() for fact in facts]
            seen = everything if self._looks_at(event) else event.facts
            yield from (((None, term), False) for _, term in seen)

    def only_one_at(self, event: Event, cell: tuple[Term, str], among: int) -> bool:
        """Whether no other of these events touches the cell."""
        return not self._touchers[cell] & among & ~event.bit

    def of(self, event: Event, structure: Structure, holders: dict[Var, int]) -> int:
        """The events that interfere with one. `holders` is a cache, empty for a new structure."""
        mask = self._fixed.get(event.index)
        if mask is None:
            mask = self._fixed[event.index] = self._regardless_of_variables(event)
        for name, feature in self._cells[event.index]:
            for variable in _unbound(
                self._cells_in(structure, name).get(feature, ()), structure.bindings
            ):
                if not holders:
                    self._find_holders(structure, holders)
                mask |= holders[variable]
        return mask

    def _regardless_of_variables(self, event: Event) -> int:
        mask = 0
        for cell, written in self._cells[event.index].items():
            mask |= self._touchers[cell] if written else self._writers[cell]
        if looks := self._looks[event.index]:
            mask |= sum([other.bit for other in self._events if other.own & looks])
        return mask | sum([o.bit for o in self._onlookers if self._looks[o.index] & event.own])

    def _find_holders(self, structure: Structure, holders: dict[Var, int]) -> None:
        for name in (None, *structure.units):
            for feature, held in self._cells_in(structure, name).items():
                if touchers := self._touchers.get((name, feature)):
                    for variable in _unbound(held, structure.bindings):
                        holders[variable] = holders.get(variable, 0) | touchers

    def _cells_in(self, structure: Structure, name: Term | None) -> dict[Term, list[Var]]:
        """The variables stored in each of a unit's cells. Nodes share units, so this is kept."""
        if name is None:
            return self._in_facts
        if (features := structure.units.get(name)) is None:
            return {}
        if id(features) not in self._held:
            found = (
                (f, variables(value))
                for f, value in features.items()
                if type(f) is not Mark and type(value) is not str
            )
            self._held[id(features)] = features, {feature: held for feature, held in found if held}
        return self._held[id(features)][1]


def _unbound(held: Iterable[Var], bindings: Bindings) -> Iterator[Var]:
    for variable in held:
        value = substitute(variable, bindings)
        if type(value) is Var:
            yield value
        elif isinstance(value, tuple):
            yield from variables(value)
