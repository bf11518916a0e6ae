"""Which of a forecast's events can still be part of a solution.

A solution has *requirements*, each a set of events of which it needs one. Each piece of input that
must be consumed needs one of its consumers. If the structure must be connected, each unit but the
top one needs an event that adopts it. An event is *alive* until it conflicts with every way that is
left to meet some requirement.

Take "kick the bucket", in which "bucket" is known only as part of the idiom:

    "bucket" needs {idiom}
    the verb "kick" conflicts with the idiom, so it dies, with all that would be built on it

A requirement with no living event shows that the node has no solution, before any search below it.
"""

from __future__ import annotations

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from fcg.logic import Term, Var, leaves, substitute
from fcg.node import Node
from fcg.root import bits
from fcg.search.forecast import Event
from fcg.search.problem import Problem


class Viability:
    def __init__(self, problem: Problem, events: list[Event]) -> None:
        self.events = events
        self.everything = (1 << len(events)) - 1
        self._connected = problem.goal.connected
        structure = problem.start.structure

        self.descendants = below = [event.bit for event in events]  # each with itself
        for event in reversed(events):
            for parent in bits(event.parents):
                below[parent] |= below[event.index]
        users: dict[int, int] = defaultdict(int)
        holders: dict[int, int] = defaultdict(int)
        resources = [list(bits(event.own)) for event in events]
        for event, own in zip(events, resources, strict=True):
            for resource in own:
                users[resource] |= event.bit
                holders[resource] |= below[event.index]
        self.rivals: list[int] = []  # those that share a resource with it, itself among them
        self.conflicts: list[int] = []  # those that no derivation has together with it
        for event, own in zip(events, resources, strict=True):
            rivals = conflicts = 0
            for resource in own:
                rivals, conflicts = rivals | users[resource], conflicts | holders[resource]
            conflicts &= ~below[event.index]
            for parent in bits(event.parents):
                conflicts |= self.conflicts[parent]
            self.rivals.append(rivals)
            self.conflicts.append(conflicts)

        required = problem.goal.required(structure.root, problem.index.direction)
        self._consumers = list({users[resource]: None for resource in bits(required)})
        if self._connected and 0 not in self._consumers:
            self._survey_hierarchy(problem)

    def _survey_hierarchy(self, problem: Problem) -> None:
        structure = problem.start.structure
        children: dict[Term, list[Term]] = defaultdict(list)
        for name, features in structure.units.items():
            for feature in problem.goal.hierarchy:
                children[name] += leaves(substitute(features.get(feature, ()), structure.bindings))
        self._adopted = {"root", *(child for listed in children.values() for child in listed)}
        self._adopters: dict[Term, int] = defaultdict(int)
        for event in self.events:
            for parent, child in event.adopted:
                children[parent].append(child)
                self._adopters[child] |= event.bit
        if any(type(child) is Var for child in (*self._adopted, *self._adopters)):
            self._connected = False  # it may come to list any unit
            return
        makers: dict[Term, int] = defaultdict(int)
        for event in self.events:
            for name in event.made:
                makers[name] |= event.bit
        self._tops = self._possible_tops(children, [*structure.units, *makers])
        if self._tops.isdisjoint(structure.units):
            self._consumers.append(_union([makers[name] for name in self._tops]))
        self._needs = [
            (event, self._adopters[name] & ~self.conflicts[event.index])
            for event in reversed(self.events)
            for name in event.made
            if name not in self._tops and name not in self._adopted
        ]

    def _possible_tops(self, children: dict[Term, list[Term]], names: list[Term]) -> set[Term]:
        """The units below which there may be a consumer for every piece of the input."""
        places = {name: 1 << i for i, name in enumerate(dict.fromkeys(names))}
        below: dict[Term, int] = {}
        try:
            for name in TopologicalSorter(children).static_order():
                below[name] = _union(
                    [places.get(name, 0), *(below[c] for c in children.get(name, ()))]
                )
        except CycleError:
            return set(places) - {"root"}  # units on a cycle are listed without being below the top
        touched = [_union([places[name] for name in event.names]) for event in self.events]
        needs = [{touched[i] for i in bits(consumers)} for consumers in self._consumers]
        outside = {
            n: ~(below.get(n, 0) | place | below.get("root", 0) | 1) for n, place in places.items()
        }
        return {
            name
            for name in places
            if name != "root" and all(any(not t & outside[name] for t in need) for need in needs)
        }

    def prune(self, node: Node, fired: int, alive: int) -> tuple[int, list[int]] | None:
        """The events still alive and the open requirements, or None if the node is hopeless."""
        requirements = [options for options in self._consumers if not options & fired]
        if 0 in requirements:
            return None
        orphans: list[int] = []
        if self._connected:
            for name in node.structure.units:
                if name not in self._adopted and not (adopters := self._adopters[name]) & fired:
                    (orphans if name in self._tops else requirements).append(adopters)
        while True:
            before = alive
            top = next((i for i, adopters in enumerate(orphans) if not adopters & alive), None)
            if top is not None:
                requirements += orphans[:top] + orphans[top + 1 :]
                orphans = []
            for event, adopters in self._needs if self._connected else ():
                if event.bit & alive and not adopters & (alive | fired):
                    alive &= ~self.descendants[event.index]
            for options in requirements:
                options &= alive
                if not options:
                    return None
                doomed = alive
                while options and doomed:
                    low = options & -options
                    doomed &= self.conflicts[low.bit_length() - 1]
                    options ^= low
                alive ^= doomed
            if alive == before:
                if len(orphans) > 1:  # one of any two must be adopted
                    requirements.append(orphans[0] | orphans[1])
                return alive, [options & alive for options in requirements]


def _union(masks: list[int]) -> int:
    union = 0
    for mask in masks:
        union |= mask
    return union
