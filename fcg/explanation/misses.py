"""The closest miss: the units on which a construction comes nearest to applying.

>>> import dsl
>>> demo = dsl.load("demo")
>>> (miss,) = closest_miss(demo, demo["noun-phrase-cxn"], [demo.comprehend("a dogs").node]).misses
>>> miss.kind, miss.role, miss.path, miss.expected, miss.found
('conflict', ?noun, ('number',), 'sg', 'pl')

It is an A* search (Hart, Nilsson and Raphael 1968) over the construction's tests, in which a test
may fail at a price.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import heapify, heappop, heappush
from itertools import accumulate
from typing import Literal, NamedTuple

from fcg.compiler.application import match_order
from fcg.compiler.plan import Merge, Plan, Role, Step
from fcg.construction import Construction, Name
from fcg.grammar import Grammar
from fcg.logic import Bindings, Term, Var, substitute, variables
from fcg.node import Node
from fcg.patterns import Context, Path, Pattern, Whole
from fcg.search.budget import Budget
from fcg.search.problem import search_context

# After this many states the search stops going back, and finishes its current attempt.
MAX_STATES = 3_000
# A wrong category is further off than a failure to agree, and a used-up unit further still.
_PRICES = {"value": 1.3, "conflict": 1.0, "excluded": 1.4, "input": 1.1, "footprint": 1.5}


class Miss(NamedTuple):
    """One test that fails. `role` is the construction's name for the `unit` of the structure."""

    kind: Literal["value", "conflict", "excluded", "input", "consumed", "footprint", "no-unit"]
    role: Name
    unit: Term | None
    path: tuple[Term, ...]  # the feature, with those that it is nested in
    expected: Term | None
    found: Term | None  # None for an absent feature
    merging: bool = False
    origin: tuple[Var, Term, tuple[Term, ...]] | None = None  # a variable, and where it was bound


class Attempt(NamedTuple):
    """A construction tried on a node. Without `misses`, its locks are met."""

    node: Node
    units: dict[Name, Term]
    misses: tuple[Miss, ...]
    cost: float
    matched: int  # the units and the pieces of input that it has found

    @property
    def distance(self) -> float:
        """One miss in a long construction is nearer than one in a construction of one test."""
        return self.cost / max(self.matched, 0.5)


class _Partial(NamedTuple):
    node: Node
    units: dict[Name, Term]
    bindings: Bindings
    origins: dict[Var, tuple[Term, Path]]
    used: int = 0  # the input that this attempt has taken
    misses: tuple[Miss, ...] = ()
    cost: float = 0
    roles: int = 0  # how many of the searched roles have been dealt with

    def missing(self, miss: Miss, price: float | None = None) -> _Partial:
        price = _PRICES[miss.kind] if price is None else price
        return self._replace(misses=(*self.misses, miss), cost=self.cost + price)

    def value(self, term: Term) -> Term:
        return substitute(substitute(term, self.node.structure.bindings), self.bindings)


def closest_miss(grammar: Grammar, cxn: Construction, nodes: Sequence[Node]) -> Attempt:
    """Among nodes of one direction. Where two come as close, the later one is taken."""
    direction = nodes[0].direction
    context = search_context(grammar.categories, grammar.extensions, Budget(grammar.settings))
    tester = _Tests(Plan(cxn, direction, grammar.index(direction).types), context)
    tests, floors = tester.in_order(), [tester.floors(node) for node in nodes]
    queue = [(floors[i][0], -i, 0, i, _Partial(node, {}, {}, {})) for i, node in enumerate(nodes)]
    heapify(queue)
    made = len(queue)
    while True:
        _, place, undone, _, state = heappop(queue)
        if -undone == len(tests):
            break
        if made > MAX_STATES:
            queue.clear()
        for after in tests[-undone](state):
            made += 1
            least = round(after.cost + floors[-place][after.roles], 3)
            heappush(queue, (least, place, undone - 1, made, after))
    return Attempt(
        state.node, state.units, state.misses, state.cost, len(state.units) + state.used.bit_count()
    )


class _Tests:
    def __init__(self, plan: Plan, context: Context) -> None:
        self._plan = plan
        self._context = context
        self._alone: dict[tuple[Role, int], float] = {}

    def floors(self, node: Node) -> list[float]:
        """The least that the roles from each one on can cost, were they independent.

        Nodes share units, and bindings only add to a cost, so it is worked out for the first.
        """
        least = []
        for role in self._plan.searched:
            start = _Partial(node, {}, {}, {})
            costs = [self._no_unit(role, start).cost]
            for name, features in node.structure.units.items():
                if (key := (role, id(features))) not in self._alone or name == "root":
                    ways = self._fill(role, name, start)
                    self._alone[key] = min((way.cost for way in ways), default=costs[0])
                costs.append(self._alone[key])
            least.append(min(costs))
        return [round(total, 3) for total in accumulate(least[::-1], initial=0.0)][::-1]

    def in_order(self) -> list[Callable[[_Partial], Iterator[_Partial]]]:
        """A fact is looked for as soon as the units that it mentions are chosen."""
        plan, roles = self._plan, self._plan.searched
        tests: list[Callable[[_Partial], Iterator[_Partial]]] = []
        waiting = [step for step in plan.steps if step.kind == "fact"]
        for i in range(len(roles) + 1):
            later = {*variables(tuple([(r.name, *(e.term for e in r.matched)) for r in roles[i:]]))}
            ready = [step for step in waiting if later.isdisjoint(variables(step.pattern.term))]
            waiting = [step for step in waiting if step not in ready]
            tests += [partial(self._fact, step) for step in ready]
            tests += [partial(self._unit, role) for role in roles[i : i + 1]]
        others = [step for step in plan.steps if step.kind in ("no-fact", "order", "no-order")]
        tests += [partial(self._condition, step) for step in others]
        tests += [partial(self._named, role) for role in plan.roles if role.kind == "named"]
        return tests + [partial(self._merge, merge) for merge in plan.merges]

    def _unit(self, role: Role, state: _Partial) -> Iterator[_Partial]:
        state = state._replace(roles=state.roles + 1)
        for name in state.node.structure.units:
            yield from self._fill(role, name, state)
        yield self._no_unit(role, state)

    def _fill(self, role: Role, name: Term, state: _Partial) -> list[_Partial]:
        named = Whole(role.name).match(name, state.bindings, self._context)
        stand_in = name == "root" != role.name
        if not named or name in state.units.values() or (stand_in and self._plan.root_is_taken):
            return []
        features = state.node.structure.features(name)
        states = [self._chosen(state._replace(bindings=named[0]), role, name)]
        for entry in role.matched:
            stored = features.get(entry.feature)
            states = [
                after
                for before in states
                for after in self._compare(before, role, (entry.feature,), entry.value, stored)
            ]
        # Root may fill any role, but as a near miss it is never what was meant.
        return [after for after in states if not stand_in or after.cost == state.cost]

    def _no_unit(self, role: Role, state: _Partial) -> _Partial:
        wanted = tuple([state.value(e.term) for e in role.matched if e.value.term != ()])
        miss = Miss("no-unit", role.name, None, (), wanted, None)
        return state.missing(miss, 1 + _PRICES["value"] * len(wanted))

    def _named(self, role: Role, state: _Partial) -> Iterator[_Partial]:
        name = state.value(role.name)
        yield self._chosen(state, role, name) if name in state.node.structure.units else state

    def _chosen(self, state: _Partial, role: Role, name: Term) -> _Partial:
        state = state._replace(units={**state.units, role.name: name})
        marks = {repr(mark) for mark in role.marks}
        if any(type(f) is not str and repr(f) in marks for f in state.node.structure.units[name]):
            return state.missing(Miss("footprint", role.name, name, (), None, None))
        return state

    def _compare(
        self,
        state: _Partial,
        role: Role,
        path: Path,
        pattern: Pattern,
        stored: Term | None,
        merging: bool = False,
    ) -> list[_Partial]:
        """The ways in which a value fits or, if there is none, the one way in which it does not."""
        context, unit = self._context, state.units[role.name]
        stored = substitute(stored, state.node.structure.bindings)
        origins = _origins(pattern, unit, path) | state.origins
        if ways := pattern.ways(stored, state.bindings, context, merging):
            return [state._replace(bindings=b, origins=origins) for b in ways[:10]]
        mismatches, bindings = pattern.misses(stored, state.bindings, context, merging, path)
        bound = {v: at for v, at in origins.items() if v in state.origins or v in bindings}
        state = state._replace(bindings=bindings, origins=bound)
        for inner, expected, found, excluded in mismatches:
            values = state.value(expected), None if found is None else state.value(found)
            miss = Miss(
                "excluded" if excluded else "value", role.name, unit, inner, *values, merging
            )
            known = [v for v in variables(expected) if v in bound and state.value(v) is not v]
            if known and found is not None and not excluded:
                miss = miss._replace(kind="conflict", origin=(known[0], *bound[known[0]]))
            state = state.missing(miss)
        return [state]

    def _fact(self, step: Step, state: _Partial) -> Iterator[_Partial]:
        structure, role = state.node.structure, self._plan.facts[step.at].role
        expected, fits = state.value(step.pattern.term), False
        miss = Miss("input", role.name if role else "root", "root", (step.feature,), expected, None)
        for mask, term in structure.root.facts.get(step.feature, ()):
            for b in step.pattern.match(state.value(term), state.bindings, self._context):
                if not mask & state.used:
                    fits = True
                    origins = _origins(step.pattern, "root", (step.feature,)) | state.origins
                    after = state._replace(bindings=b, used=state.used | mask, origins=origins)
                    gone = mask & ~structure.present
                    yield (
                        after.missing(miss._replace(kind="consumed", found=term), 1)
                        if gone
                        else after
                    )
        if not fits or variables(expected):
            yield state.missing(miss)

    def _condition(self, step: Step, state: _Partial) -> Iterator[_Partial]:
        structure, context = state.node.structure, self._context
        if step.kind == "no-fact":
            left = state.value(structure.features("root").get(step.feature, ()))
            assert type(left) is tuple
            ways = [b for x in left for b in step.pattern.match(x, state.bindings, context)]
        else:
            ways = match_order(step.pattern, structure, state.bindings, context)
        miss = Miss("input", "root", "root", (step.feature,), state.value(step.pattern.term), None)
        if step.kind == "order":
            yield from [state._replace(bindings=b) for b in ways] or [state.missing(miss)]
        else:
            yield state.missing(miss._replace(kind="excluded")) if ways else state

    def _merge(self, merge: Merge, state: _Partial) -> Iterator[_Partial]:
        name, path = state.units.get(merge.role.name), (merge.feature,)
        # What has failed to match would only fail again.
        if name is None or any(m.unit == name and m.path[:1] == path for m in state.misses):
            yield state
        else:
            stored = state.node.structure.features(name).get(merge.feature)
            yield from self._compare(state, merge.role, path, merge.pattern, stored, True)


def _origins(pattern: Pattern, unit: Term, path: Path) -> dict[Var, tuple[Term, Path]]:
    return {leaf: (unit, inner) for inner, leaf in pattern.places(path) if type(leaf) is Var}
