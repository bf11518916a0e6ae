"""The greedy search: make the heaviest application, for as long as its weight is above 0.

An application weighs its construction's score and the links that it uses. Take two constructions
that would give "to school" a role, and that shut each other out:

    goal-cxn  (?filler (word goal-filler))  :score -1   (link goal-filler school 3)   weighs 2
    time-cxn  (?filler (word time-filler))  :score 0.5  (link time-filler school -2)  weighs -1.5

The first applies. The second would not apply even alone. So a grammar can be a linear classifier,
with "nothing" as the class of weight 0. Equal weights go by the order of definition, and then by
the order of the units. There is one path, and so one solution at most.

`by_definition` makes every application at every node, and suits any grammar. `by_joins` takes the
same path for grammars that `joins.py` can index, and makes only the applications on that path.
"""

from __future__ import annotations

from heapq import heappop, heappush

from fcg.compiler.application import links_used
from fcg.logic import Term, variables
from fcg.node import Node
from fcg.search.joins import Candidate, Joins, Matcher
from fcg.search.problem import Problem
from fcg.search.state import Move, PlainExpander, SearchState
from fcg.structure import Features, Structure


def greedy(problem: Problem) -> Node | None:
    """The end of the path, if it passes the goal. Either way it is `problem.reached`."""
    if _is_settled(problem.start.structure) and (
        joins := Joins.of(problem.index, problem.categories)
    ):
        by_joins(problem, joins)
    else:
        by_definition(problem)
    node = problem.reached
    return node if problem.goal.passes(node) and not problem.budget.reached else None


def _is_settled(structure: Structure) -> bool:
    """Whether an input is all units, without the variables that a key would not find."""
    values = [value for unit in structure.units.values() for value in unit.values()]
    return not structure.present and ({*map(type, values)} == {str} or not variables(tuple(values)))


def by_definition(problem: Problem) -> None:
    expander, state = PlainExpander(problem), SearchState(problem.start)
    while expansion := expander.expand(state):
        node = state.node
        weighed = [(_precedence(problem, node, move), move) for move in expansion.moves]
        best = min(weighed, key=lambda pair: pair[0], default=None)
        if not best or best[0][0] >= 0 or problem.at_depth_limit(node):
            return
        move = best[1]
        for spare, outcome in move.supplied:
            node = problem.child(node, spare, outcome, move.stage, ())
        problem.reached = problem.child(node, move.rule, move.outcome, move.stage, move.facts)
        state = SearchState(problem.reached, state, move)


def _precedence(problem: Problem, node: Node, move: Move) -> tuple[float, int, list[int]]:
    """Lower goes first."""
    plan, (after, names) = move.rule.plan, move.outcome
    links = links_used(plan, node.structure, names, move.facts, problem.context)
    weight = move.rule.card.score + problem.categories.weight(links)
    units: list[Term] = [*after.units]
    places = [units.index(name) for name in names[: len(plan.searched)]]
    return -round(weight, 9), move.rule.order, places + [mask for mask, _ in move.facts]


def by_joins(problem: Problem, joins: Joins) -> None:
    """One agenda serves the whole path, since weights never change and failures are final."""
    node, index = problem.start, problem.index
    matcher = Matcher(joins, node.structure.units, problem.budget.check_time)
    agenda: list[Candidate] = []
    changed = [*node.structure.units]
    before: dict[Term, Features] = {}
    while True:
        units = node.structure.units
        for name in changed:
            for candidate in matcher.candidates(units, name, before.get(name, {})):
                heappush(agenda, candidate)
        outcomes = None
        while not outcomes:
            if not agenda:
                return
            minus_weight, _, _, names, card, lock = heappop(agenda)
            if not lock.barred(card, units, names):
                rule = index.rule(card)
                outcomes = rule.apply(
                    node.structure, names, (), rule.plan.bases, node.depth + 1, problem.context
                )
        if problem.at_depth_limit(node):
            return
        problem.reached = node = problem.child(node, rule, outcomes[0], 0, (), -minus_weight)
        before, changed = units, [*node.touched]
