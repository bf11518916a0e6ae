"""Finding an input's solutions: in the chart where that is sound, and otherwise by search.

Either way the *dive* goes first, which follows one path and solves most inputs. The chart or the
complete search only starts if that fails, or if more solutions are asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from fcg.chart import covers
from fcg.chart.automaton import Automaton
from fcg.chart.dive import first_path
from fcg.chart.forest import Forest, V
from fcg.chart.meanings import Meanings
from fcg.chart.rankings import ranking
from fcg.chart.replay import DerivationTree, Replay, trees
from fcg.chart.signatures import Unpackable
from fcg.chart.spans import Spans
from fcg.compiler.anchors import input_atoms
from fcg.construction import Direction
from fcg.logic import show
from fcg.node import Node
from fcg.root import TextRoot
from fcg.search.best_first import BestFirst
from fcg.search.coverage import unusable
from fcg.search.dive import dive
from fcg.search.greedy import greedy
from fcg.search.partial import best_paths, shortfall
from fcg.search.problem import Problem

MAX_PARTIAL = 8


def obstacle(problem: Problem, for_solutions: bool = True) -> str | None:
    """What keeps an input out of the chart, if anything does before it is tried."""
    return next(_obstacles(problem, for_solutions), None)


def obstacles(problem: Problem) -> list[str]:
    """All that keeps an input out of the chart, with what shows only once the chart is built."""
    if found := list(_obstacles(problem, True)):
        return found
    root, automaton = problem.start.structure.root, Automaton.of(problem)
    demands = covers.Demands(problem)
    try:
        if isinstance(root, TextRoot):
            Spans(problem, automaton, root, demands.free)
        else:
            Meanings(problem, automaton, demands)
    except Unpackable as error:
        return [error.message]
    return []


def _obstacles(problem: Problem, for_solutions: bool) -> Iterator[str]:
    index, goal, structure = problem.index, problem.goal, problem.start.structure
    root, forward = structure.root, index.direction is Direction.COMPREHENSION
    if len(index.stages) > 1:
        yield "its constructions are in several sets, which have an order"
    if problem.heuristics or problem.settings.strategy in ("breadth-first", "greedy"):
        yield "it has a search order of its own"
    plain = isinstance(root, TextRoot) if forward else root.ground
    content = root.content(index.direction.input)
    if structure.units != {"root": {}} or not plain or not content:
        yield "the input is empty, or is not plain text or meaning"
        return
    if for_solutions and content & ~goal.required(root, index.direction):
        yield "its goal tests let input be left over"
    if not (forward or goal.connected):
        yield "its goal tests let an utterance be in several pieces"
    if card := index.rows.obstacle(
        input_atoms(root, problem.categories, index.settings.linking), root
    ):
        name, flaw = show(card.cxn.written_name), index.surveys[card.shape].flaw
        yield f"{name} does not build a phrase from a row of words and units: {flaw}"
        return
    traits = Automaton.of(problem).traits
    if not traits.in_rows:
        yield "it mixes tokens and characters"
    if not (
        traits.claimed or (forward and goal.connected and traits.steady and not traits.characters)
    ):
        yield "a unit can be part of two phrases"


class Solver:
    """The solutions of one problem."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._root = problem.start.structure.root
        self._uses_chart = not obstacle(problem)
        self._replay = Replay(problem)

    def solutions(self) -> Iterator[Node]:
        """Every node that passes the goal, at least once, in the grammar's order."""
        problem = self._problem
        if problem.settings.strategy == "greedy":
            yield from filter(None, [greedy(problem)])
            return
        if problem.goal.impossible and self._uses_chart:
            return
        dives = not (
            problem.weighted or problem.heuristics or problem.settings.strategy == "breadth-first"
        )
        node = None
        if self._uses_chart and isinstance(self._root, TextRoot):
            with suppress(Unpackable):
                yield from self._comprehensions(self._root, dives)
                return
            self._uses_chart = False
        if dives and (node := dive(problem)):
            yield node
        problem.budget.reached = None  # the limit only counts if the full search meets it too
        if self._uses_chart:
            with suppress(Unpackable):
                for forest in self._meanings.forests():
                    yield from self._listed(forest)
                return
        if node or not (problem.goal.impossible or unusable(problem)):
            yield from self._searched()

    def count(self) -> int:
        """The number of analyses. It is too low if the budget says that a limit was reached."""
        problem, root = self._problem, self._root
        if problem.goal.impossible:
            return 0
        if problem.settings.strategy == "greedy":
            return int(greedy(problem) is not None)
        with suppress(Unpackable):
            if self._uses_chart:
                forest: Forest[Any] = (
                    self._forest(root) if isinstance(root, TextRoot) else self._meanings.whole()
                )
                total = (
                    sum(1 for _ in self._listed(forest)) if problem.goal.others else forest.count()
                )
                problem.budget.reached = (
                    "depth" if forest.endless and total else problem.budget.reached
                )
                return total
        return 0 if unusable(problem) else sum(1 for _ in BestFirst(problem))

    def _searched(self) -> Iterator[Node]:
        problem = self._problem
        if not problem.weighted:
            yield from BestFirst(problem)
            return
        nodes = sorted(BestFirst(problem), key=lambda node: -round(problem.weight(node), 9))
        if not problem.budget.reached:  # the best may be among those that were cut off
            yield from nodes

    @cached_property
    def _demands(self) -> covers.Demands:
        return covers.Demands(self._problem)

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self._problem, Automaton.of(self._problem), self._demands)

    def _forest(self, root: TextRoot) -> Forest[covers.Cover]:
        problem, automaton = self._problem, Automaton.of(self._problem)
        spans = Spans(problem, automaton, root, self._demands.free)
        return covers.solutions(problem, automaton, root, spans, self._demands)

    def _comprehensions(self, root: TextRoot, dives: bool) -> Iterator[Node]:
        problem = self._problem
        path = first_path(problem, Automaton.of(problem), root, self._demands) if dives else None
        if path:
            yield from self._replayed(path)
        forest = self._forest(root)
        # Where all scores are equal the grammar states no order, so any solution may be the first.
        unordered = len(problem.index.scores) == 1 and not (problem.random or root.unusual)
        if dives and not path and unordered and (derivation := forest.first()):
            yield from self._replayed(trees(derivation))
        yield from self._listed(forest)

    def _listed(self, forest: Forest[V]) -> Iterator[Node]:
        """The solutions among a forest's derivations, best first."""
        budget = self._problem.budget
        for derivation in forest.ranked(ranking(self._problem)):
            nodes = budget.nodes
            yield from self._replayed(trees(derivation))
            budget.nodes = nodes + 1  # only one path is kept, so a solution counts as one node
            budget.check()
        if forest.endless and forest.graph.top:
            budget.reached = "depth"

    def _replayed(self, ordered: list[DerivationTree]) -> Iterator[Node]:
        """The node of one derivation, unless it is too deep or fails a goal test."""
        problem = self._problem
        if len(ordered) >= problem.settings.max_depth:
            problem.budget.reached = "depth"
            problem.budget.nodes += len(ordered)
            problem.budget.check()
        else:
            node = self._replay(ordered)
            if all(test(node) for test in problem.goal.others):
                yield node


def best_partial(fresh_problem: Callable[[], Problem]) -> list[Node]:
    """The analyses that leave the least input, in the fewest pieces."""
    problem = fresh_problem()
    if problem.settings.strategy == "greedy":
        greedy(problem)
        return [problem.reached]
    root = problem.start.structure.root
    if isinstance(root, TextRoot) and not obstacle(problem, for_solutions=False):
        with suppress(Unpackable):
            forest = covers.partial(problem, root, Spans(problem, Automaton.of(problem), root))
            replay = Replay(problem)
            deepest = problem.settings.max_depth - 1
            nodes = (replay(trees(found)[:deepest]) for found in forest.ranked(covers.Fewest()))
            least = shortfall(problem, first := next(nodes))
            rest = takewhile(lambda node: shortfall(problem, node) == least, nodes)
            return [first, *islice(rest, MAX_PARTIAL - 1)]
    return best_paths(fresh_problem)[:MAX_PARTIAL]
