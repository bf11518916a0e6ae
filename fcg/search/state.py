"""A node as the complete search sees it, and the two ways to expand one."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from fcg.compiler.application import Outcome
from fcg.compiler.family import Rule
from fcg.search.memory import Memory
from fcg.search.node import Node
from fcg.search.problem import Problem, next_stage


class Move(NamedTuple):
    """One way on from a node. `serial` tells the application apart from all others."""

    rule: Rule
    outcome: Outcome
    stage: int
    serial: int
    # Moves of the same family, which can only lead to a solution if this one leads to the goal.
    relatives: Callable[[], list[Move]] | None = None


class State:
    __slots__ = (
        "alive",
        "fired",
        "fruitful",
        "key",
        "merged",
        "move",
        "node",
        "parent",
        "priority",
    )

    def __init__(self, node: Node, parent: State | None = None, move: Move | None = None) -> None:
        self.node = node
        self.parent = parent
        self.move = move
        self.priority = 1.0
        # The same for any order of the same moves. Tuple hashes are near linear, hence the square.
        self.key: int = (
            parent.key + hash((move.serial, move.rule.order)) ** 2 if parent and move else 0
        )
        self.fruitful = False
        self.merged: list[State] = []  # duplicates of this state
        self.fired = 0
        self.alive = -1


class Expansion(NamedTuple):
    moves: list[Move]  # best first
    stuck: bool  # no construction applies, not even one that would lead nowhere


class PlainExpander:
    """Matches each node afresh and makes every move. It serves where there is no chart."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._serials: dict[Hashable, int] = {}

    def expand(self, state: State) -> Expansion | None:
        problem, node = self._problem, state.node
        structure, moves, taken = node.structure, [], set()
        earlier: State | None = state
        while earlier and earlier.move:
            taken.add(earlier.move.serial)
            earlier = earlier.parent
        labels = {
            (family, tuple([unit.name for unit in units]), facts): (
                family.rank,
                -position,
                family.order,
            )
            for family, units, facts, _, position, _ in Memory(problem, structure).start(structure)
        }
        for label in sorted(labels, key=labels.__getitem__):
            problem.budget.check()
            family, names, facts = label
            stage = next_stage(family, node.stage)
            if stage is None:
                continue
            serial = self._serials.setdefault(label, len(self._serials))
            while serial in taken:
                serial = self._serials.setdefault(serial, len(self._serials))
            for rule in problem.rules(family):
                outcomes = rule.apply(
                    structure, names, facts, rule.plan.bases, serial, problem.context
                )
                moves += [Move(rule, outcome, stage, serial) for outcome in outcomes]
        if problem.settings.sets == "exhaustive":
            first = min((move.stage for move in moves), default=0)
            moves = [move for move in moves if move.stage == first]
        return Expansion(moves, not moves)
