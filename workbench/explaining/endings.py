"""Why a branch of a search ends where it does, when its last node is none of the solutions.

The trace page marks each leaf of the search tree as one of these:

    repeat     "Solution 1 again, reached by another path."
    dead-end   "No construction applies, and it is no solution: left over: ..."
    open       "The search did not go on from here. One way on, with dog-cxn, ends at step 5. ..."

The search keeps no reasons, as that would slow it. So they are worked out here, afterwards.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from fcg import Direction, FcgError, Grammar, Node, Result
from fcg.form import Unwritable
from fcg.logic import equivalent, fingerprint
from fcg.processing import rendering
from fcg.search import spares
from fcg.search.memory import WorkingMemory
from fcg.search.problem import Problem, next_stage
from workbench.explaining import failures

MAX_STEPS = 100
_NOT_FOLLOWED = "The search did not go on from here."


class Ending(NamedTuple):
    kind: Literal["solution", "repeat", "dead-end", "open"]
    why: str


class Endings:
    """`problem` is a fresh copy of the search's. Its limit on time covers all the endings."""

    def __init__(self, grammar: Grammar, problem: Problem, found: Sequence[Result]) -> None:
        self._grammar, self._problem = grammar, problem
        self._found = [(result, fingerprint(result.meaning or ())) for result in found]

    def of(self, node: Node) -> Ending:
        """Where the search has left a node that could go on, this takes one way on from it."""
        end, steps = node, list[str]()
        with suppress(FcgError):  # a limit on time or size
            while len(steps) < MAX_STEPS:
                self._problem.budget.check_time()
                following = self._following(end)
                if (ending := self._ending(end, stuck=not following)) and not steps:
                    return ending
                if ending:
                    way = f"One way on, with {steps[0]}, ends at step {end.depth}."
                    return Ending("open", f"{_NOT_FOLLOWED} {way} {ending.why}")
                assert following and following.construction
                end = following
                steps.append(following.construction.label)
        return Ending("open", _NOT_FOLLOWED)

    def _ending(self, node: Node, stuck: bool) -> Ending | None:
        goal = self._problem.goal
        passes = (stuck or not goal.exhaustive) and goal.structural(node)
        if passes and all(test(node) for test in goal.others) and (repeat := self._repeat(node)):
            return repeat
        if not stuck:
            return None
        causes = "; ".join(failures.causes(self._grammar, node))
        return Ending("dead-end", f"No construction applies, and it is no solution: {causes}.")

    def _following(self, node: Node) -> Node | None:
        problem, structure, serial = self._problem, node.structure, f"{node.depth}+"
        proposals = spares.start(problem, WorkingMemory(problem, structure), structure)
        for family, units, facts, *_ in proposals:
            ready = spares.supply(problem, structure, units, serial)
            if not ready or (stage := next_stage(family, node.stage)) is None:
                continue
            for rule in family.rules:
                outcomes = rule.apply(*ready[:2], facts, rule.plan.bases, serial, problem.context)
                if outcomes:
                    after, touched = outcomes[0]
                    return Node(after, node.direction, node, rule.plan.cxn, touched, stage)
        return None

    def _repeat(self, node: Node) -> Ending | None:
        if node.direction is Direction.COMPREHENSION:
            mark = fingerprint(meaning := node.meaning)
            same = (m == mark and equivalent(meaning, r.meaning or ()) for r, m in self._found)
        else:
            try:
                pieces = rendering(self._grammar, node, self._problem.settings.max_seconds).pieces
            except Unwritable:
                return None
            same = (pieces == result.utterance for result, _ in self._found)
        number = next((i for i, is_same in enumerate(same, 1) if is_same), None)
        if number is None:
            return Ending("repeat", "A further solution, which is not among those listed.")
        return Ending("repeat", f"Solution {number} again, reached by another path.")
