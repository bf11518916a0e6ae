"""The best analyses of an input that has no solution, for explanations."""

from __future__ import annotations

from collections.abc import Callable

from fcg.node import Node
from fcg.search.dive import Choice, dive
from fcg.search.goals import top_units
from fcg.search.problem import Problem

MAX_DIVES = 40


def shortfall(problem: Problem, node: Node) -> tuple[int, int]:
    """The input that is left, and the pieces that the rest is in."""
    structure = node.structure
    left = structure.present & structure.root.content(node.direction.input)
    return left.bit_count(), len(top_units(structure, problem.goal.hierarchy))


def best_paths(fresh_problem: Callable[[], Problem]) -> list[Node]:
    """Dives again with one of the first path's choices ruled out, and goes on from what is better.

    The first path may take the wrong one of two homonyms, and so show a fault where there is none.
    """

    def ending(banned: frozenset[Choice]) -> tuple[tuple[int, int], Node, list[Choice]]:
        choices: list[Choice] = []
        dive(problem := fresh_problem(), banned, choices)
        return shortfall(problem, problem.reached), problem.reached, choices

    banned: frozenset[Choice] = frozenset()
    least, node, choices = ending(banned)
    best = [node]
    for _ in range(MAX_DIVES):
        if not choices:
            break
        choice = choices.pop(0)
        cost, node, later = ending(banned | {choice})
        if cost < least:
            least, best, choices, banned = cost, [node], later, banned | {choice}
        elif cost == least and node.depth >= best[0].depth:
            best.append(node)
    return best
