"""The forecast: every application that may ever happen to an input, each found once.

>>> import dsl
>>> from fcg import Direction
>>> from fcg.processing import Processing
>>> problem = Processing(dsl.load("demo"), Direction.COMPREHENSION, "a big dog", {}).problem()
>>> for event in Forecast(problem).events:
...     print(event.index, event.family.plan.cxn.name, [*bits(event.parents)])
0 dog-cxn []
1 big-cxn []
2 adjective-noun-cxn [0, 1]
3 a-cxn []
4 noun-phrase-cxn [2, 3]

An *event* is a family of constructions on certain units and facts, and its *parents* are the events
that make those units. Its *resources* are the input that it consumes and the footprints that it
leaves. Two events with a resource in common, such as two senses of "dog", exclude each other. So do
their descendants, and no event is built on units that exclude each other. This is like the
unfolding of a Petri net (McMillan 1992).

The events are found by running the finders with nothing ever taken away: input is not consumed,
variables match anything, and a unit only collects what it may come to hold. So every real
derivation is a set of these events, but some sets are no derivation, and the forecast only guides
the search. Sets of events are integers, with one bit for each.
"""

from __future__ import annotations

from collections.abc import Hashable

from fcg.compiler.family import Family, Proposal
from fcg.compiler.finder import ABSENT
from fcg.compiler.plan import Role
from fcg.compiler.pools import Unit
from fcg.logic import Term, Var, leaves, rename
from fcg.patterns import ANY, Lost, Pattern, Unordered, Whole
from fcg.root import LOOSE, Fact, bits
from fcg.search import spares
from fcg.search.memory import WorkingMemory
from fcg.search.problem import Problem
from fcg.structure import Features

# A forecast past these bounds is taken to be endless, which the real search need not be.
MAX_EVENTS = 20_000
EVENTS_PER_FACT = 500
PROPOSALS_PER_EVENT = 20
MAX_HEIGHT_BEYOND_INPUT = 50


class Unforeseeable(Exception):
    """The grammar does something that a forecast cannot foresee."""


class Event:
    __slots__ = (
        "adopted", "bit", "facts", "family", "height", "held", "index", "made", "names", "own",
        "parents", "past", "position", "units", "values",
    )  # fmt: skip
    index: int
    bit: int
    family: Family
    units: tuple[Unit, ...]  # in the searched roles
    facts: tuple[Fact, ...]
    names: list[Term]  # of the unit in every role
    values: tuple[Term, ...]  # of the family's carried variables
    position: int
    height: int
    parents: int  # the events that make its units
    past: int  # those, theirs, and so on, with itself
    own: int  # its resources
    held: int  # the resources of its whole past
    made: dict[Term, Unit]
    adopted: dict[tuple[Term, Term], None]  # (parent, child) under a hierarchy feature


class Forecast:
    def __init__(self, problem: Problem) -> None:
        self.events: list[Event] = []
        self._problem = problem
        self._root = problem.start.structure.root
        known = self._root.size + len(problem.start.structure.units)
        self._room = min(MAX_EVENTS, EVENTS_PER_FACT * known)
        self._tested = problem.index.vocabulary.features
        self._labels: dict[Hashable, Event] = {}
        self._footprints: dict[Hashable, int] = {}
        self._naming: dict[Term, dict[Event, None]] = {}
        self._tested_merges: dict[Role, list[tuple[str, Pattern]]] = {}
        self._claimed: set[str] = set()
        self._overwritten: set[str] = set()
        self._changed: dict[Unit, None] = {}
        self._memory = memory = WorkingMemory(problem, problem.start.structure)
        # Depth first, so that endless recursion shows itself before the forecast has grown wide.
        stack, proposals = spares.start(problem, memory, problem.start.structure), 0
        while stack:
            self._consider(stack.pop())
            proposals += 1
            if self._changed:
                problem.budget.check()
                for unit in self._changed:
                    stack += memory.notice(unit)
                self._changed.clear()
                if proposals + len(stack) > PROPOSALS_PER_EVENT * self._room:
                    raise Unforeseeable
        if self._claimed & self._overwritten:
            raise Unforeseeable  # a footprint that is overwritten can be left twice

    def _consider(self, proposal: Proposal) -> None:
        """Makes an event of a proposal. If it is a known one, its values may be widened."""
        family, units, facts, _, position, values = proposal
        label = family, units, facts
        if known := self._labels.get(label):
            values = tuple(
                [a if a == b else ANY for a, b in zip(known.values, values, strict=True)]
            )
            if values != known.values:
                known.values = values
                if self._names(known) != known.names:
                    raise Unforeseeable
                self._perform(known)
            return
        past = held = parents = 0
        for unit in units:
            if isinstance(unit, spares.Spare):
                raise Unforeseeable
            if held & unit.held and not self._shared(past & unit.past, held & unit.held):
                return
            past, held, parents = past | unit.past, held | unit.held, parents | unit.origin

        event, plan = Event(), family.plan
        event.index = len(self.events)
        event.family, event.units, event.facts, event.position = family, units, facts, position
        event.values = tuple([ANY if type(v) in LOOSE or v is ABSENT else v for v in values])
        event.names = self._names(event)
        event.own = self._resources(event)
        if event.own & held:
            return
        event.height = 1 + max([self.events[i].height for i in bits(parents)], default=0)
        if event.index >= self._room or event.height > self._root.size + MAX_HEIGHT_BEYOND_INPUT:
            raise Unforeseeable
        if not event.own and any(role.kind == "new" for role in plan.roles):
            raise Unforeseeable  # it may happen twice, and make a different unit each time
        event.bit = 1 << event.index
        event.parents, event.past, event.held = parents, past | event.bit, held | event.own
        event.made, event.adopted = {}, {}
        self._overwritten |= plan.overwritten
        self._labels[label] = event
        self.events.append(event)
        self._perform(event)

    def _shared(self, common: int, overlap: int) -> bool:
        """Whether the resources that two pasts both hold are those of their common events."""
        for i in bits(common):
            overlap &= ~self.events[i].own
        return not overlap

    def _names(self, event: Event) -> list[Term]:
        family, names = event.family, [unit.name for unit in event.units]
        for role in family.plan.roles[len(names) :]:
            if role.kind == "new":
                names.append(f"{family.plan.bases[role.index]}#{event.index}")
            elif type(role.name) is not Var:
                names.append(role.name)
            else:
                names.append(event.values[family.carried.index(role.name)])
                if names[-1] is ANY:
                    raise Unforeseeable
        return names

    def _resources(self, event: Event) -> int:
        """The bits of its input, and above those a bit for each footprint that it leaves."""
        plan, own = event.family.plan, 0
        for wanted, fact in zip(plan.facts, event.facts, strict=True):
            if wanted.role:
                own |= fact[0]
        footprints: list[Hashable] = []
        if plan.marked:
            footprints += [(event.names[r.index], mark) for r in plan.roles for mark in r.marks]
        for role, feature, element in plan.claims:
            footprints.append((event.names[role.index], feature, element))
            self._claimed.add(feature)
        for kind, *pair in plan.consumed_orders:
            names: dict[Term, Term] = {role.name: event.names[role.index] for role in plan.roles}
            if names.keys() >= {*pair}:
                footprints.append((kind, *map(names.get, pair)))
        for footprint in footprints:
            own |= 1 << self._root.size + self._footprints.setdefault(
                footprint, len(self._footprints)
            )
        return own

    def _perform(self, event: Event) -> None:
        """Makes the event's units and widens those that it writes to. It may be done again."""
        plan, named = event.family.plan, self._memory.named
        values = self._values(event)
        for role, feature, pattern, _ in plan.merges:
            if feature in self._problem.goal.hierarchy:
                children = leaves(rename(pattern.term, values))
                event.adopted.update({(event.names[role.index], c): None for c in children})
        for role, name in zip(plan.roles, event.names, strict=True):
            if name == "root" and not self._root.facts.keys().isdisjoint(role.written):
                raise Unforeseeable
            if role.kind == "searched":
                self._write(event, values, event.units[role.index], role)
            elif role.kind == "new":
                self._make(event, values, name)
            else:
                others = [unit for unit in named.get(name, ()) if unit.origin != event.bit]
                for unit in others:
                    if self._coexist(event, unit):
                        self._write(event, values, unit, role, trusted=False)
                # Unless a unit of this name is sure to exist by then, this event may make it.
                if not any(unit.origin & event.past == unit.origin for unit in others):
                    self._make(event, values, name)
                self._naming.setdefault(name, {})[event] = None

    def _values(self, event: Event) -> dict[Var, Term]:
        values = dict(zip(event.family.carried, event.values, strict=True))
        for role in event.family.plan.roles:
            if type(role.name) is Var:
                values[role.name] = event.names[role.index]
        return values

    def _coexist(self, event: Event, unit: Unit) -> bool:
        return self._shared(event.past & unit.past, event.held & unit.held)

    def _roles(self, event: Event, name: Term) -> list[Role]:
        return [role for role in event.family.plan.roles if event.names[role.index] == name]

    def _make(self, event: Event, values: dict[Var, Term], name: Term) -> None:
        """Makes an event's unit. The second time, the features that differ become unknown."""
        features: dict[str, Term] = {}
        for role in self._roles(event, name):
            for feature, pattern in self._merges(event, role):
                try:
                    value = pattern.widen(values, features.get(feature), None, self._memory.linked)
                except Lost:
                    value = ANY
                if value is not None:
                    features[feature] = value
        if old := event.made.get(name):
            for feature, value in features.items():
                if old.certain.get(feature) != value:
                    self._lose(old, feature)
            return
        certain: Features = dict(features.items())
        event.made[name] = unit = Unit(name, certain, certain.copy(), event.position)
        unit.origin, unit.past, unit.held, unit.companions = event.bit, event.past, event.held, {}
        self._memory.named.setdefault(name, []).append(unit)
        self._changed[unit] = None
        for other in self._naming.get(name, ()):
            if other is not event and self._coexist(other, unit):
                for role in self._roles(other, name):
                    self._write(other, self._values(other), unit, role, trusted=False)

    def _merges(self, event: Event, role: Role) -> list[tuple[str, Pattern]]:
        """What an event puts in a unit, as far as any lock cares."""
        if role not in self._tested_merges:
            merges = event.family.plan.merges
            self._tested_merges[role] = [
                m[1:3] for m in merges if m.role is role and m.feature in self._tested
            ]
        if self._tested.keys().isdisjoint(self._root.facts):
            return self._tested_merges[role]
        moved = zip(event.family.plan.facts, event.facts, strict=True)
        return [
            *(
                (want.feature, Unordered((Whole(fact[1]),)))
                for want, fact in moved
                if want.role is role
            ),
            *self._tested_merges[role],
        ]

    def _write(
        self, event: Event, values: dict[Var, Term], unit: Unit, role: Role, trusted: bool = True
    ) -> None:
        """Widens a unit by one role's merges. Unless `trusted`, they may precede its maker."""
        merges, read = self._merges(event, role), self._problem.index.vocabulary.read
        for feature, pattern in merges:
            may, certain = unit.possible.get(feature), unit.certain.get(feature)
            try:
                wider = pattern.widen(
                    values, may, certain if trusted else None, self._memory.linked
                )
            except Lost:
                self._lose(unit, feature)
                continue
            if wider != may and certain is not None and not trusted:
                self._lose(unit, feature)
            elif wider is not None and wider != may:
                unit.possible[feature] = wider
                if feature in read:
                    self._changed[unit] = None
            if feature in read and certain is None:
                together = frozenset([name for name, other in merges if other.term != ()])
                if not unit.companions.setdefault(feature, together) <= together:
                    unit.companions[feature] &= together
                    self._changed[unit] = None

    def _lose(self, unit: Unit, feature: str) -> None:
        """From now on the feature may hold anything."""
        if unit.certain.get(feature) is not ANY:
            unit.certain[feature] = unit.possible[feature] = ANY
            self._changed[unit] = None
