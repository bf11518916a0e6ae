"""A plain exhaustive search, the oracle for the engine's own.

It tries every construction on every choice of units and facts, in every order. It shares with the
engine only the general procedure that applies one construction: no index, finder, shortcut, chart
or reduction.
"""

from itertools import permutations, product

from fcg import Direction, Node
from fcg.compiler.application import apply
from fcg.compiler.plan import Plan
from fcg.logic import show, tidy
from fcg.processing import Processing
from fcg.search.goals import top_units


class TooLarge(Exception):
    pass


def outcomes(plan, node, context):
    structure = node.structure
    units = [
        name
        for name in structure.units
        if name != "root" or not plan.root_is_taken or any(r.name == "root" for r in plan.searched)
    ]
    choices = [
        [f for f in structure.root.facts[wanted.feature] if len(f[1]) == len(wanted.term)]
        for wanted in plan.facts
    ]
    for facts in product(*choices):
        left = structure.present
        for mask, _ in facts:
            if mask & left != mask:
                break
            left ^= mask
        else:
            for names in permutations(units, len(plan.searched)):
                yield from apply(plan, structure, names, facts, plan.bases, node.depth, context)


def children(grammar, plans, node, context):
    settings = grammar.settings
    forward = node.direction is Direction.COMPREHENSION
    order = settings.comprehension_order if forward else settings.formulation_order
    found = []
    for plan in plans:
        stages = [i for i, name in enumerate(order) if name in plan.cxn.sets and i >= node.stage]
        for stage in [0] if settings.sets == "ignored" else stages[:1]:
            for structure, names in outcomes(plan, node, context):
                found.append(Node(structure, node.direction, node, plan.cxn, names, stage))
    if settings.sets == "exhaustive" and found:
        return [child for child in found if child.stage == min(c.stage for c in found)]
    return found


def passes(grammar, node, stuck):
    forward = node.direction is Direction.COMPREHENSION
    tests = {
        "no-applicable-cxns": lambda: stuck,
        "no-input-in-root": lambda: not node.leftover,
        "at-least-one-cxn-applied": lambda: node.depth > 0,
        "connected-structure": lambda: len(top_units(node.structure, ["subunits"])) == 1,
    }
    settings = grammar.settings
    return all(
        tests[name]()
        for name in (settings.comprehension_goals if forward else settings.formulation_goals)
    )


def solutions(grammar, direction, given, max_nodes=1500, max_depth=9):
    """Every node that passes the goal tests."""
    processing = Processing(grammar, direction, given, {})
    plans = [Plan(cxn, direction, grammar.index(direction).types) for cxn in grammar]
    stack = [Node(structure, direction) for structure in processing._structures]
    context, found = processing._problem(stack[0].structure).context, []
    for _ in range(max_nodes):
        if not stack:
            return found
        node = stack.pop()
        if node.depth > max_depth:
            break
        below = children(grammar, plans, node, context)
        if passes(grammar, node, not below):
            found.append(node)
        stack += below
    raise TooLarge


def outline(node):
    """All of a node that does not depend on the names of its units and variables."""

    def blind(value, unordered):
        if type(value) is tuple:
            items = [blind(item, False) for item in value]
            return tuple(sorted(items, key=str) if unordered else items)
        text = show(tidy([value], {})[0])
        return "?" if text.startswith("?") else "#" if "#" in text else text

    structure, sets = node.structure, ("form", "meaning", "tags", "footprints", "subunits")
    units = [
        sorted((feature, blind(value, feature in sets)) for feature, value in unit.items())
        for unit in map(structure.unit, structure.units)
    ]
    return str((sorted(cxn.name for cxn in node.applied), sorted(units, key=str)))
