"""A node as the complete search sees it, and the plain way to expand one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeAlias

from fcg.compiler.application import Outcome
from fcg.compiler.family import Family, Rule
from fcg.compiler.pools import Unit
from fcg.node import Node
from fcg.root import Fact
from fcg.search import spares
from fcg.search.memory import WorkingMemory
from fcg.search.problem import Problem, next_stage

_Label: TypeAlias = tuple[Family, tuple[Hashable, ...], tuple[Fact, ...]]


class Move(NamedTuple):
    """One way on from a node. `serial` tells the application apart from all others."""

    rule: Rule
    outcome: Outcome
    stage: int
    serial: int
    facts: Sequence[Fact]
    supplied: Sequence[tuple[Rule, Outcome]] = ()  # the words without a meaning that it needs
    # Moves of the same family, which can only lead to a solution if this one leads to the goal.
    relatives: Callable[[], list[Move]] | None = None


class SearchState:
    __slots__ = (
        "alive",
        "fired",
        "key",
        "leads_to_goal",
        "merged",
        "move",
        "node",
        "parent",
        "priority",
    )

    def __init__(
        self, node: Node, parent: SearchState | None = None, move: Move | None = None
    ) -> None:
        self.node = node
        self.parent = parent
        self.move = move
        self.priority = 1.0
        # A sum, so that the order of the moves does not matter. A tuple's hash is nearly linear in
        # its items, so without the square different moves would often have the same sum.
        self.key: int = (
            parent.key + hash((move.serial, move.rule.order)) ** 2 if parent and move else 0
        )
        self.leads_to_goal = False
        self.merged: list[SearchState] = []  # duplicates of this state
        self.fired = 0  # the forecast's events that have happened
        self.alive = -1  # and those that can still be part of a solution


class Expansion(NamedTuple):
    moves: list[Move]  # best first
    stuck: bool  # no construction applies, not even one that would lead nowhere


class PlainExpander:
    """Matches each node afresh and makes every move. It serves where there is no forecast."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._serials: dict[Hashable, int] = {}

    def expand(self, state: SearchState) -> Expansion | None:
        problem, node = self._problem, state.node
        structure, moves, taken = node.structure, [], set()
        earlier: SearchState | None = state
        while earlier and earlier.move:
            taken.add(earlier.move.serial)
            earlier = earlier.parent
        ranked: dict[_Label, tuple[tuple[float, ...], int, int, int, Sequence[Unit]]] = {}
        proposals = spares.start(problem, WorkingMemory(problem, structure), structure)
        for family, units, facts, _, position, _ in proposals:
            label = family, tuple([spares.label(unit) for unit in units]), facts
            ranked[label] = problem.rank(family, facts), -position, family.order, len(ranked), units
        for label in sorted(ranked, key=lambda label: ranked[label][:4]):
            problem.budget.check()
            family, _, facts = label
            stage = next_stage(family, node.stage)
            if stage is None:
                continue
            serial = self._serials.setdefault(label, len(self._serials))
            while serial in taken:
                serial = self._serials.setdefault(serial, len(self._serials))
            if not (ready := spares.supply(problem, structure, ranked[label][4], serial)):
                continue
            for rule in problem.rules(family):
                outcomes = rule.apply(*ready[:2], facts, rule.plan.bases, serial, problem.context)
                moves += [
                    Move(rule, outcome, stage, serial, facts, ready[2]) for outcome in outcomes
                ]
        if problem.settings.sets == "exhaustive":
            first = min((move.stage for move in moves), default=0)
            moves = [move for move in moves if move.stage == first]
        return Expansion(moves, not moves)
