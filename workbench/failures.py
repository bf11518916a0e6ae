"""Saying in words why there is no solution, and why a construction did not apply."""

from __future__ import annotations

from collections.abc import Sequence

from dsl.constructions import suggestion
from dsl.places import place
from fcg import Construction, Direction, Grammar, InputError, Node, Result
from fcg.explanation import Attempt, Miss, closest_miss, covered, diagnose
from fcg.logic import Term, Text, leaves, show
from fcg.settings import DEFAULT_GOAL_TESTS

_LIMITS = {"nodes": "--max-nodes", "depth": "--max-depth", "time": "--max-seconds"}
_ORDERS = {"meets": "right before", "precedes": "before"}
MAX_LISTED = 20
MAX_NODES_TRIED = 60
MAX_CANDIDATES = 60


def _listed(items: Sequence[str], separator: str = " ") -> str:
    return separator.join([*items[:MAX_LISTED], *["..."] * (len(items) > MAX_LISTED)])


def outcome(result: Result) -> str:
    """A solution: its meaning, or its text."""
    return show(result.meaning) if result.text is None else result.text


def reason(result: Result, grammar: Grammar | None = None) -> str:
    """One line. With the grammar, it also names unknown words and the goal tests that fail."""
    if result.limit:
        line = f"the search reached its limit on {result.limit}"
        line += f"; {_LIMITS[result.limit]} raises it" if result.limit in _LIMITS else ""
        last = result.applied[-50:]
        endless = len(last) == 50 and len(set(last)) < 4
        return line + f"; {_listed(sorted(set(last)), ', ')} may apply for ever" * endless
    left = result.node.leftover if result.node else ()
    words = [p[2] if p[0] == "string" else p[1] if p[0] == "sequence" else p for p in left]
    parts = [f"left over: {_listed([show(word) for word in words])}"] if left else []
    if grammar is None or result.node is None:
        return "; ".join(["no solution", *parts])

    node = result.node
    found = diagnose(grammar, node)
    unknown = [
        show(word) + f" (nearest: {', '.join(map(show, near))})" * bool(near)
        for word, near in found.unknown.items()
    ]
    goals = [f":{name}" for name in found.failed_goals]
    if ":connected-structure" in goals and found.pieces:
        pieces = _listed([describe(grammar, node, name, False) for name in found.pieces])
        goals[goals.index(":connected-structure")] += f" ({len(found.pieces)} pieces: {pieces})"
    elif ":connected-structure" in goals and len(goals) > 1:  # nothing applied at all
        goals.remove(":connected-structure")
    if ":no-input-in-root" in goals and grammar.settings.comprehension_goals is DEFAULT_GOAL_TESTS:
        goals[goals.index(":no-input-in-root")] += " (the default where a grammar states none)"
    parts = [f"unknown: {_listed(unknown, ', ')}"] * bool(unknown) + parts
    if goals:
        parts.append(f"failed goal test{'s' * (len(goals) > 1)}: {', '.join(goals)}")
    elif node.direction is Direction.FORMULATION:
        parts.append("the constraints on word order contradict each other")
    return "; ".join(["no solution", *parts])


def describe(grammar: Grammar, node: Node, name: Term, named: bool = True) -> str:
    """A unit, by the words or the meaning that it covers."""
    items = covered(node, name, grammar.settings.hierarchy_features) if name != "root" else []
    gap = "" if node.structure.root.characters() else " "
    words = [x.value if type(x) is Text else _gist(x) for x in items]
    if not words:
        return str(name)
    return f"{name} " * named + f"[{_listed(words, gap)}]"


def _gist(predicate: Term) -> str:
    listed = type(predicate) is tuple
    return show(predicate[-1 if predicate[0] in ("bind", "regex") else 0] if listed else predicate)


def construction(grammar: Grammar, name: str) -> Construction:
    for candidate in (name, name.lower(), f"{name.lower()}-cxn"):
        if candidate in grammar:
            return grammar[candidate]
    close = suggestion(name.lower(), [cxn.name for cxn in grammar])
    raise InputError(f"there is no construction {name}{close}")


def why_not(grammar: Grammar, cxn: Construction, end: Node) -> list[str]:
    """Why a construction was not applied, or not again, on the way to a node."""
    settings, path = grammar.settings, end.path
    forward = end.direction is Direction.COMPREHENSION
    order = settings.comprehension_order if forward else settings.formulation_order
    if settings.sets != "ignored" and not {*cxn.sets} & {*order}:
        key = "parse-order" if forward else "production-order"
        return [f"{cxn.name} is never tried: its set, {' '.join(cxn.sets)}, is not in :{key}"]
    steps = [
        node.depth for node in path if node.construction and node.construction.name == cxn.name
    ]
    attempt = closest_miss(grammar, cxn, path[steps[-1] if steps else 0 :][-MAX_NODES_TRIED:])
    lines = [f"{cxn.name} was applied at step {', '.join(map(str, steps))}."] if steps else []
    if steps and not _is_news(attempt):
        return lines
    return lines + _account(grammar, cxn, attempt, path, again=bool(steps))


def _is_news(attempt: Attempt) -> bool:
    """Whether an attempt found anything new to try, as a word that is used up does not."""
    used_up = any(miss.kind in ("consumed", "footprint") for miss in attempt.misses)
    return not attempt.misses or (bool(attempt.units) and not used_up)


def nearest(grammar: Grammar, end: Node, count: int = 3) -> list[str]:
    """The constructions that come closest to applying where a path ends."""
    index, root = grammar.index(end.direction), end.structure.root
    selected = {r.plan.cxn.name for f in index.select(root, grammar.categories) for r in f.rules}
    phrasal = {
        t.family.plan.cxn.name for d in index.triggers.values() for ts in d.values() for t in ts
    }
    candidates = [cxn for cxn in grammar if cxn.name in selected or cxn.name in phrasal]
    attempts = [(closest_miss(grammar, c, [end]), c) for c in candidates[:MAX_CANDIDATES]]
    attempts = [pair for pair in attempts if pair[0].misses and _is_news(pair[0])]
    attempts.sort(key=lambda pair: (pair[0].cost, -len(pair[0].units)))
    return [
        line
        for attempt, cxn in attempts[:count]
        if attempt.cost < attempts[0][0].cost + 1
        for line in _account(grammar, cxn, attempt, end.path, cxn in end.applied)
    ]


def _account(
    grammar: Grammar, cxn: Construction, attempt: Attempt, path: list[Node], again: bool
) -> list[str]:
    node = attempt.node
    when = f"after step {node.depth}" if node.depth else "at the start"
    roles = [f"  {show(r)} = {describe(grammar, node, u)}" for r, u in attempt.units.items()]
    if attempt.misses:
        opening = f"{cxn.name} does not apply{' again' * again}. It comes closest {when}:"
        return [opening, *roles, *(_miss(grammar, cxn, node, miss) for miss in attempt.misses)]
    if node.depth + 1 < len(path) and (taken := path[node.depth + 1].construction):
        return [f"{cxn.name} could apply {when}, but {taken.name} was taken instead.", *roles]
    if grammar.settings.sets != "ignored":
        return [f"{cxn.name} fits {when}, but by then its construction set is past.", *roles]
    return [f"{cxn.name} fits {when}, but the search ends there, or its merges clash.", *roles]


def _miss(grammar: Grammar, cxn: Construction, node: Node, miss: Miss) -> str:
    feature, expected = " ".join(map(show, miss.path)), show(miss.expected)
    subject = f"{show(miss.role)}, feature {feature}"
    if miss.kind == "no-unit":
        text = f"{show(miss.role)}: no unit has {' '.join(map(show, miss.expected))}"
    elif miss.kind == "footprint":
        text = f"{show(miss.role)}: this construction has used the unit, and left its footprint"
    elif miss.kind == "input":
        text = f"{subject}: expected {expected} in the input, and it is not there"
        if miss.expected[0] in _ORDERS and len(miss.expected) == 3:
            one, other = (_word(grammar, node, name) for name in miss.expected[1:])
            text += f" ({one} does not come {_ORDERS[miss.expected[0]]} {other})"
    elif miss.kind == "consumed":
        text = f"{subject}: {show(miss.found)} has been consumed{_consumer(node, miss)}"
    elif miss.kind == "excluded":
        text = f"{subject}: expected NOT {expected}, and it is there"
    else:
        found = "nothing" if miss.found is None else show(miss.found)
        text = f"{subject}: expected {expected}, found {found}" + " when merging" * miss.merging
        if miss.origin:
            variable, unit, path = miss.origin
            source = f"{' '.join(map(show, path))} of {describe(grammar, node, unit, False)}"
            text += f" ({show(variable)} is from the {source})"
    holding = miss.origin[0] if miss.origin else next(leaves(miss.expected), None)
    position = place(cxn, miss.role, miss.path, holding)
    return f"  {position.file}:{position.line}: {text}" if position else f"  {text}"


def _word(grammar: Grammar, node: Node, name: Term) -> str:
    facts = node.structure.root.facts["form"]
    words = [show(term[2]) for _, term in facts if term[:2] == ("string", name)]
    return words[0] if words else describe(grammar, node, name, False)


def _consumer(node: Node, miss: Miss) -> str:
    masks = [mask for mask, term in node.structure.root.facts[miss.path[0]] if term == miss.found]
    taker = next((n for n in node.path if masks[0] & ~n.structure.present), None)
    return f" by {taker.construction.name}" if taker and taker.construction else ""
