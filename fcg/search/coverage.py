"""A quick proof of failure: some of the input is of no use to any construction."""

from __future__ import annotations

from itertools import islice

from fcg.search.problem import Problem

# If one construction can take its input in more ways than this, the forecast decides sooner.
MAX_WAYS = 2_000


def unusable(problem: Problem) -> int:
    """Input that must be consumed, but that no construction can consume, whatever units exist."""
    structure, direction = problem.start.structure, problem.index.direction
    root = structure.root
    suspects = problem.goal.required(root, direction) & problem.reached.structure.present
    _, tables, anchored = problem.view(root)
    families = [*anchored, *problem.index.anchors.using_input]
    if not suspects or len(root.facts) > 1 or any(f.plan.merges_input for f in families):
        return 0
    for family in families:
        ways = list(islice(family.consumable(tables, problem.context), MAX_WAYS))
        for mask in ways:
            suspects &= ~mask
        if not suspects or len(ways) == MAX_WAYS:
            return 0
    return suspects
