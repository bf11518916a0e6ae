"""The complete search: best first, over the moves that an expander offers.

Two things keep it small, besides the expander's own reduction:

- Nodes with the same applications and the same contents are merged.
- Of synonyms such as "couch" and "sofa", only the first is tried. They fail or succeed together, so
  the others, its *relatives*, are queued once a node below it has passed the structural goal.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import count

from fcg.errors import Runaway
from fcg.node import Node
from fcg.search.contents import Contents
from fcg.search.forecast import Unforeseeable
from fcg.search.problem import Problem
from fcg.search.reduction import ReducingExpander
from fcg.search.state import Move, PlainExpander, SearchState


class BestFirst:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._queue: list[tuple[float, int, SearchState]] = [(0.0, 0, SearchState(problem.start))]
        self._count = count(1)
        self._seen: dict[tuple[int, int, int], SearchState | dict[Hashable, SearchState]] = {}
        index = problem.index
        sets = {name for name, declared in index.types.items() if declared.kind.startswith("set")}
        self._contents = Contents(sets - index.vocabulary.retyped.keys())

    def __iter__(self) -> Iterator[Node]:
        problem, goal = self._problem, self._problem.goal
        expander: ReducingExpander | PlainExpander
        try:
            expander = ReducingExpander(problem)
        except (Unforeseeable, Runaway):
            expander = PlainExpander(problem)
        while self._queue:
            problem.budget.check()
            state = heappop(self._queue)[2]
            if self._is_duplicate(state) or (expansion := expander.expand(state)) is None:
                continue
            if (expansion.stuck or not goal.exhaustive) and goal.structural(state.node):
                if all(test(state.node) for test in goal.others):
                    yield state.node
                self._release_relatives(state)
            if expansion.moves and not problem.at_depth_limit(state.node):
                self._push(state, expansion.moves)

    def _push(self, parent: SearchState, moves: list[Move]) -> None:
        problem, settings = self._problem, self._problem.settings
        broad = settings.strategy == "breadth-first"
        for move in moves if broad else reversed(moves):
            node = parent.node
            for rule, outcome in move.supplied:
                node = problem.child(node, rule, outcome, move.stage, ())
            node = problem.child(node, move.rule, move.outcome, move.stage, move.facts)
            state = SearchState(node, parent, move)
            if settings.strategy == "best-first":
                gain = sum([h(node) for h in problem.heuristics]) - move.rule.rank[0]
                if "cxn-sets" in settings.heuristics:
                    gain -= move.stage - parent.node.stage
                state.priority = parent.priority + gain
            # Among equals the newest goes first, which is depth first.
            heappush(
                self._queue, (-state.priority, next(self._count) * (1 if broad else -1), state)
            )

    def _release_relatives(self, state: SearchState) -> None:
        """Queues the relatives of every move that leads to a state."""
        stack = [state]
        while stack:
            state = stack.pop()
            if not state.leads_to_goal:
                state.leads_to_goal = True
                stack += state.merged
                if state.parent and state.move:
                    stack.append(state.parent)
                    if state.move.relatives:
                        self._push(state.parent, state.move.relatives())

    def _is_duplicate(self, state: SearchState) -> bool:
        """The same applications in another order usually, but not always, have the same result."""
        key = state.key, state.node.stage, state.node.depth
        seen = self._seen.setdefault(key, state)
        if seen is state:
            return False
        if isinstance(seen, SearchState):
            seen = self._seen[key] = {self._contents.of(seen.node.structure): seen}
        original = seen.setdefault(self._contents.of(state.node.structure), state)
        if original is state:
            return False
        original.merged.append(state)
        if original.leads_to_goal:
            self._release_relatives(state)
        return True
