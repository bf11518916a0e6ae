"""Saying in words why there is no solution, and why a construction did not apply.

`fcg.explanation` finds the facts, and this module words them.

>>> import dsl
>>> grammar = dsl.load("demo")
>>> print(reason(grammar.comprehend("the dgo"), grammar))  # doctest: +ELLIPSIS
no solution; unknown: "dgo" (nearest: "dog"...); left over: "dgo"; failed goal test...
>>> ends = grammar.comprehend("a dogs").analyses
>>> print(*why_not(grammar, grammar["noun-phrase-cxn"], ends), sep="\\n")  # doctest: +ELLIPSIS
noun-phrase-cxn does not apply. It comes closest after step 2:
...expected..., found...
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from dsl.checking.positions import place
from fcg import Construction, Direction, Grammar, InputError, Node, Result
from fcg.errors import suggestion
from fcg.explanation import Attempt, Miss, closest_miss, closest_variant, covered, diagnose
from fcg.form.spelling import is_invisible
from fcg.logic import Term, Text, leaves, show
from fcg.settings import DEFAULT_GOAL_TESTS
from fcg.structure import is_generated
from workbench.explaining import weights
from workbench.wording import abridged

_LIMITS = {"nodes": "--max-nodes", "depth": "--max-depth", "time": "--max-seconds"}
_ORDERS = {"meets": "right before", "precedes": "before"}
MAX_LISTED = 20
MAX_NODES_TRIED = 60  # the last of a path, at which a construction's closest miss is looked for
MAX_CANDIDATES = 60  # constructions, among which the nearest are looked for
LOOP_STEPS, LOOP_SIZE = 50, 3  # so many last steps, by so few constructions, look like a loop


def _listed(items: Sequence[str], separator: str = " ") -> str:
    return abridged(items, MAX_LISTED, separator)


def _shown(term: Term) -> str:
    """A meaning's variables as they were given, and not as the constants that stood for them."""
    if type(term) is not tuple:
        return f"?{term.rpartition('#')[0]}" if is_generated(term) else show(term)
    return f"({' '.join(map(_shown, term))})"


def _told_apart(word: Term, others: Sequence[Term]) -> str:
    """A word, with the names of any characters that make it only look like the others."""
    differing = {c for other in others for c in {*str(word)} ^ {*str(other)}}
    scripts = {unicodedata.name(c, "?").split()[0] for c in differing}
    alike = any(
        unicodedata.normalize("NFKC", str(word)) == unicodedata.normalize("NFKC", str(o))
        for o in others
    )
    odd = [
        f"U+{ord(c):04X} {unicodedata.name(c, '')}".strip()
        for c in dict.fromkeys(str(word))
        if not c.isprintable()
        or is_invisible(c)
        or (c in differing and not c.isascii() and (alike or len(scripts) > 1))
    ]
    return show(word) + f" with {', '.join(odd)}" * bool(odd)


def reason(result: Result, grammar: Grammar | None = None) -> str:
    """One line. With the grammar, it also names unknown words and the goal tests that fail."""
    return "; ".join(["no solution"] * (not result.limit) + causes_of(result, grammar))


def causes_of(result: Result, grammar: Grammar | None) -> list[str]:
    if result.limit:
        line = f"the search reached its limit on {result.limit}"
        line += f"; {_LIMITS[result.limit]} raises it" if result.limit in _LIMITS else ""
        applied = result.node.applied if result.node else []
        last = {cxn.written_name for cxn in applied[-LOOP_STEPS:]}
        if len(applied) >= LOOP_STEPS and len(last) <= LOOP_SIZE:
            line += f"; {', '.join(sorted(last))} may apply for ever"
        return [line]
    if result.node is None:
        return []
    return _left_over(result.node) if grammar is None else causes(grammar, result.node)


def _left_over(node: Node) -> list[str]:
    left = node.leftover
    words = [p[2] if p[0] == "string" else p[1] if p[0] == "sequence" else p for p in left]
    return [f"left over: {_listed([_shown(word) for word in words])}"] if left else []


def causes(grammar: Grammar, node: Node) -> list[str]:
    """Why a node to which nothing more applies is no solution."""
    found = diagnose(grammar, node)
    unknown = [
        _told_apart(word, near[:1])
        + f" (nearest: {', '.join(_told_apart(other, [word]) for other in near)})" * bool(near)
        for word, near in found.unknown.items()
    ]
    goals = [f":{name}" for name in found.failed_goals]
    if ":connected-structure" in goals and found.pieces:
        pieces = _listed([describe(grammar, node, name, False) for name in found.pieces])
        goals[goals.index(":connected-structure")] += f" ({len(found.pieces)} pieces: {pieces})"
    elif ":connected-structure" in goals and len(goals) > 1:  # nothing applied at all
        goals.remove(":connected-structure")
    if goals == [":top"]:
        features = " ".join(map(show, grammar.settings.top))
        goals = [f":top ({describe(grammar, node, found.pieces[0], False)} is not {features})"]
    if ":no-input-in-root" in goals and grammar.settings.comprehension_goals is DEFAULT_GOAL_TESTS:
        goals[goals.index(":no-input-in-root")] += " (the default where a grammar states none)"
    parts = [f"unknown: {_listed(unknown, ', ')}"] * bool(unknown) + _left_over(node)
    if goals:
        parts.append(f"failed goal test{'s' * (len(goals) > 1)}: {', '.join(goals)}")
    else:
        parts.append(found.unwritable or "some construction never stops applying")
    return parts


def describe(grammar: Grammar, node: Node, name: Term, named: bool = True) -> str:
    """A unit, by the words or the meaning that it covers."""
    items = covered(node, name, grammar.settings.hierarchy_features) if name != "root" else []
    gap = "" if node.structure.root.characters() else " "
    words = [x.value if type(x) is Text else _gist(x) for x in items]
    if not words:
        return str(name)
    return f"{name} " * named + f"[{_listed(words, gap)}]"


def _gist(predicate: Term) -> str:
    if type(predicate) is not tuple:
        return show(predicate)
    return show(predicate[-1 if predicate[0] in ("bind", "regex") else 0])


def construction(grammar: Grammar, name: str) -> Construction:
    """The one that a user names, in any case and with or without its -cxn."""
    for candidate in (name, name.lower(), f"{name.lower()}-cxn"):
        if candidate in grammar:
            return grammar[candidate]
    close = suggestion(name.lower(), {cxn.written_name: None for cxn in grammar})
    raise InputError(f"there is no construction {name}{close}")


def why_not(grammar: Grammar, cxn: Construction, ends: Sequence[Node]) -> list[str]:
    """Why a construction was not applied, or not again, in the analysis that suits it best."""
    if weighed := weights.accounts(grammar, ends[0], cxn.name):
        return [line for account in weighed for line in account]
    name = cxn.written_name
    variants = [x for x in grammar if x.definition == name] if cxn.name == cxn.definition else [cxn]
    end = closest_variant(grammar, variants, ends[::-1])[1].node if len(ends) > 1 else ends[0]
    settings, path = grammar.settings, end.path
    forward = end.direction is Direction.COMPREHENSION
    order = settings.comprehension_order if forward else settings.formulation_order
    if settings.sets != "ignored" and not {*cxn.sets} & {*order}:
        key = "parse-order" if forward else "production-order"
        return [f"{name} is never tried: its set, {' '.join(cxn.sets)}, is not in :{key}"]
    names = {variant.name for variant in variants}
    steps = [node.depth for node in path if node.construction and node.construction.name in names]
    later = path[steps[-1] if steps else 0 :][-MAX_NODES_TRIED:]
    cxn, attempt = closest_variant(grammar, variants, later)
    lines = [f"{name} was applied at step {', '.join(map(str, steps))}."] if steps else []
    if steps and not _is_news(attempt):
        return lines
    return lines + _account(grammar, cxn, attempt, path, again=bool(steps))


def _is_news(attempt: Attempt) -> bool:
    """Whether an attempt is worth telling. One that fails on a word that is used up is not."""
    used_up = any(miss.kind in ("consumed", "footprint") for miss in attempt.misses)
    return not attempt.misses or (bool(attempt.units) and not used_up)


def near_misses(
    grammar: Grammar, ends: Sequence[Node], count: int = 3, folders: bool = True
) -> list[list[str]]:
    """An account of the constructions that miss least, for how much of their locks they match.

    Without `folders`, a place in a file has only the file's name.
    """
    if weighed := weights.accounts(grammar, ends[0]):
        return weighed
    anchors = grammar.index(ends[0].direction).anchors
    families = [*anchors.select(ends[0].structure.root, grammar.categories)]
    families += [t.family for d in anchors.triggers.values() for ts in d.values() for t in ts]
    rules = {rule for family in families for rule in family.rules}
    largest = sorted(rules, key=lambda rule: (rule.rank[2], rule.order))[:MAX_CANDIDATES]
    attempts = [(closest_miss(grammar, r.card.cxn, ends[::-1]), r.card.cxn) for r in largest]
    attempts = [pair for pair in attempts if pair[0].misses and _is_news(pair[0])]
    attempts.sort(key=lambda pair: pair[0].distance)
    names = [cxn.written_name for _, cxn in attempts]
    # Of a definition's variants, only the nearest is kept.
    attempts = [pair for i, pair in enumerate(attempts) if names[i] not in names[:i]]
    return [
        _account(grammar, cxn, attempt, attempt.node.path, cxn in attempt.node.applied, folders)
        for attempt, cxn in attempts[:count]
        if attempt.distance < 2 * attempts[0][0].distance
    ]


def nearest(grammar: Grammar, ends: Sequence[Node]) -> list[str]:
    return [line for account in near_misses(grammar, ends) for line in account]


def _account(
    grammar: Grammar,
    cxn: Construction,
    attempt: Attempt,
    path: list[Node],
    again: bool,
    folders: bool = True,
) -> list[str]:
    node = attempt.node
    when = f"after step {node.depth}" if node.depth else "at the start"
    roles = [f"  {show(r)} = {describe(grammar, node, u)}" for r, u in attempt.units.items()]
    if attempt.misses:
        opening = f"{cxn.label} does not apply{' again' * again}. It comes closest {when}:"
        misses = [_miss(grammar, cxn, node, miss, folders) for miss in attempt.misses]
        return [opening, *roles, *misses]
    if node.depth + 1 < len(path) and (taken := path[node.depth + 1].construction):
        return [f"{cxn.label} could apply {when}, but {taken.label} was taken instead.", *roles]
    if grammar.settings.sets != "ignored":
        return [f"{cxn.label} fits {when}, but by then its construction set is past.", *roles]
    return [f"{cxn.label} fits {when}, but the search ends there, or its merges clash.", *roles]


def _miss(grammar: Grammar, cxn: Construction, node: Node, miss: Miss, folders: bool) -> str:
    feature = " ".join(map(show, miss.path))
    expected = "nothing" if miss.expected is None else show(miss.expected)
    found = "nothing" if miss.found is None else show(miss.found)
    parts = miss.expected if isinstance(miss.expected, tuple) else ()
    subject = f"{show(miss.role)}, feature {feature}"
    if miss.kind == "no-unit":
        text = f"{show(miss.role)}: no unit has {' '.join(map(show, parts))}"
    elif miss.kind == "footprint":
        text = f"{show(miss.role)}: this construction has used the unit, and left its footprint"
    elif miss.kind == "input":
        text = f"{subject}: expected {expected} in the input, and it is not there"
        if len(parts) == 3 and type(parts[0]) is str and parts[0] in _ORDERS:
            one, other = (_word(grammar, node, name) for name in parts[1:])
            text += f" ({one} does not come {_ORDERS[parts[0]]} {other})"
    elif miss.kind == "consumed":
        text = f"{subject}: {found} has been consumed{_consumer(node, miss)}"
    elif miss.kind == "excluded":
        text = f"{subject}: expected NOT {expected}, and it is there"
    else:
        text = f"{subject}: expected {expected}, found {found}" + " when merging" * miss.merging
        if miss.origin:
            variable, unit, path = miss.origin
            source = f"{' '.join(map(show, path))} of {describe(grammar, node, unit, False)}"
            text += f" ({show(variable)} is from the {source})"
    first = None if miss.expected is None else next(leaves(miss.expected), None)
    holding = miss.origin[0] if miss.origin else first
    if (position := place(cxn, miss.role, miss.path, holding)) is None:
        return f"  {text}"
    return f"  {position.file if folders else Path(position.file).name}:{position.line}: {text}"


def _word(grammar: Grammar, node: Node, name: Term) -> str:
    facts = node.structure.root.facts["form"]
    words = [show(term[2]) for _, term in facts if term[:2] == ("string", name)]
    return words[0] if words else describe(grammar, node, name, False)


def _consumer(node: Node, miss: Miss) -> str:
    masks = [
        mask for mask, term in node.structure.root.facts[str(miss.path[0])] if term == miss.found
    ]
    taker = next((n for n in node.path if masks[0] & ~n.structure.present), None)
    return f" by {taker.construction.label}" if taker and taker.construction else ""
