"""Partial-order reduction: expanding a node by only as many moves as it takes to lose no solution.

In "the dog sees a cat" five words can be applied in any order, which makes 2**5 nodes. But every
solution must consume "cat" at some time, and no other application changes how that goes. So it is
enough to apply "cat" now. If the word had two senses, the node would get one child for each.

The moves made are those of a *stubborn set* of events (Valmari 1991) that can happen now. The set
starts as a *landmark*: events of which every solution below the node has one, such as the senses of
"cat". It is then closed under two rules, so that whichever of its events comes first in a
derivation could as well happen now:

- An event that lacks a unit brings in the event that makes the unit.
- Any other event brings in all that interfere with it and could come before it.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, partial

from fcg.compiler.family import Rule
from fcg.logic import Var
from fcg.node import Node
from fcg.root import bits
from fcg.search.forecast import Event, Forecast
from fcg.search.interference import Interference
from fcg.search.problem import Problem, next_stage
from fcg.search.state import Expansion, Move, SearchState
from fcg.search.viability import Viability


class ReducingExpander:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.events = Forecast(problem).events
        self.viability = Viability(problem, self.events)
        self.in_stage: dict[int, int] = defaultdict(int)
        for event in self.events:
            for stage in event.family.stages:
                self.in_stage[stage] |= event.bit

    @cached_property
    def interference(self) -> Interference:
        spanning = self.problem.settings.scoping.features
        return Interference(self.events, self.problem.start.structure, spanning)

    @cached_property
    def ranked(self) -> list[Event]:
        random = self.problem.random

        def rank(event: Event) -> tuple[int, tuple[float, ...], *tuple[float, ...]]:
            family = event.family
            if random:
                return family.stages[0], family.rank[:2], random.random()
            return family.stages[0], family.rank, -event.position, family.order

        return sorted(self.events, key=rank)

    def stages(self, first: int, end: float = float("inf")) -> int:
        """The events in any of a range of construction sets."""
        mask = 0
        for stage, events in self.in_stage.items():
            if first <= stage < end:
                mask |= events
        return mask

    def expand(self, state: SearchState) -> Expansion | None:
        """None if the state cannot lead to a solution."""
        alive = self.viability.everything
        if state.parent and state.move:
            event = self.events[state.move.serial]
            state.fired = state.parent.fired | event.bit
            alive = state.parent.alive & ~self.viability.conflicts[event.index]
            alive &= self.stages(state.node.stage) & ~(event.bit if event.own else 0)
        pruned = self.viability.prune(state.node, state.fired, alive)
        if pruned is None:
            return None
        state.alive, requirements = pruned
        return _MoveChooser(self, state).expand(requirements)


class _MoveChooser:
    """The choice of moves at one node."""

    def __init__(self, expander: ReducingExpander, state: SearchState) -> None:
        self.expander = expander
        self.problem = expander.problem
        self.viability = expander.viability
        self.node: Node = state.node
        self.fired = state.fired
        self.alive = state.alive
        self._moves: dict[int, list[Move]] = {}
        self._holders: dict[Var, int] = {}

    def expand(self, requirements: list[int]) -> Expansion:
        expander, goal, sets = self.expander, self.problem.goal, self.problem.settings.sets
        if sets == "exhaustive":
            # Even a move that leads nowhere keeps the search in its set.
            stage = next(
                (
                    s
                    for s in sorted(expander.in_stage)
                    if s >= self.node.stage and self.best(expander.in_stage[s])
                ),
                None,
            )
            if stage is None:
                return Expansion([], True)
            self.alive &= expander.in_stage[stage]
            requirements = []
        best = self.best(self.alive)
        if best is None:
            return Expansion(
                [], goal.exhaustive and not self.best(expander.stages(self.node.stage))
            )

        landmarks = [options for options in requirements if options & best.bit]
        if goal.exhaustive and all(options != best.bit for options in landmarks):
            # Nothing may apply to a solution, so the best event either happens or is disabled.
            landmarks.append(best.bit | self.disablers(best))
        landmark = min(landmarks or requirements, key=int.bit_count, default=self.alive)
        chosen = self.close(landmark)
        events = [best] if chosen == best.bit else [e for e in expander.ranked if e.bit & chosen]
        return Expansion([move for event in events for move in self.moves(event)], False)

    def best(self, among: int) -> Event | None:
        """The best of some events that can happen now."""
        unfired = ~self.fired
        for event in self.expander.ranked:
            if event.bit & among and not event.parents & unfired and self.moves(event):
                return event
        return None

    def moves(self, event: Event) -> list[Move]:
        if event.index not in self._moves:
            excluded = (
                event.parents & ~self.fired or self.viability.rivals[event.index] & self.fired
            )
            self._moves[event.index] = [] if excluded else self._family_moves(event)
        return self._moves[event.index]

    def _family_moves(self, event: Event) -> list[Move]:
        first, *others = self.problem.rules(event.family)
        apply = partial(_apply, self.problem, self.node, event)
        if others and not self.problem.heuristics and self._output_is_inert(event):
            moves = apply([first])
            return [move._replace(relatives=partial(apply, others)) for move in moves]
        return apply([first, *others])

    def _output_is_inert(self, event: Event) -> bool:
        """Whether the output will never be merged with other output, which can bind variables."""
        output, units = self.node.direction.output, self.node.structure.units
        compatible = ~self.viability.conflicts[event.index]
        return all(
            output not in units.get(name, ())
            and event.names.count(name) == 1
            and self.expander.interference.only_one_at(event, (name, output), compatible)
            for role, name in zip(event.family.plan.roles, event.names, strict=True)
            if output in role.written
        )

    def before(self, event: Event) -> int:
        """The events that can still happen ahead of this one."""
        later = event.bit if event.bit & self.fired else self.viability.descendants[event.index]
        return self.alive & ~later

    def interfering(self, event: Event, among: int) -> int:
        if not among:
            return 0
        return among & self.expander.interference.of(event, self.node.structure, self._holders)

    def disablers(self, event: Event) -> int:
        """The events after which one that can happen now may no longer be able to."""
        among = self.before(event)
        mask = self.viability.rivals[event.index] | self.interfering(event, among)
        if self.problem.settings.sets == "onward":
            mask |= self.expander.stages(self.moves(event)[0].stage + 1)
        return mask & among

    def close(self, landmark: int) -> int:
        """The stubborn set that starts from a landmark."""
        events, onward = self.expander.events, self.problem.settings.sets == "onward"
        chosen = pending = landmark
        while pending and chosen != self.alive:
            event = events[pending.bit_length() - 1]
            pending ^= event.bit
            if missing := event.parents & ~self.fired:
                needed = 0 if missing & (chosen | ~self.alive) else 1 << max(bits(missing))
            else:
                among = self.before(event) & ~self.viability.conflicts[event.index]
                needed = self.interfering(event, among)
                if onward and self.moves(event):
                    # After this move, no construction of an earlier set can apply any more.
                    stages = event.family.stages
                    needed |= (
                        among
                        if len(stages) > 1
                        else among & self.expander.stages(self.node.stage, stages[0])
                    )
            pending |= needed & ~chosen
            chosen |= needed
        return chosen


def _apply(problem: Problem, node: Node, event: Event, rules: list[Rule]) -> list[Move]:
    stage = next_stage(event.family, node.stage)
    if stage is None or any(mask & ~node.structure.present for mask, _ in event.facts):
        return []
    names, bases = event.names[: len(event.units)], event.family.plan.bases
    return [
        Move(rule, outcome, stage, event.index, event.facts)
        for rule in rules
        for outcome in rule.apply(
            node.structure, names, event.facts, bases, event.index, problem.context
        )
    ]
