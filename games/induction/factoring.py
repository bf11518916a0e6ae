"""Making the rules fewer, by taking out what several of them share.

Given "X on Y" and "X on a Y", and "X sees Y" and "X sees a Y", it is shorter to have one of each
and the rule "a X". That is the papers' *addition*, done wherever it saves more symbols than it
costs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from games.induction.rules import Derivation, Part, Rule, composed, idle_rule

OVERHEAD = 6  # symbols, for the category and the links of a new rule


class _Step(NamedTuple):
    """A rule is `rest`, with the `idle` rule around one of its slots or, for None, around it."""

    idle: Rule
    rest: Rule
    place: int | None


def inline_silent_rules(derivations: Sequence[Derivation]) -> None:
    """A rule without words becomes part of its parents, if nothing else is ever in its place."""
    while True:
        fillers: dict[tuple[Rule, int], set[Rule]] = {}
        for node in [node for top in derivations for node in top]:
            for place, child in enumerate(node.children):
                fillers.setdefault((node.rule, place), set()).add(child.rule)
        needed = {rule for some in fillers.values() if len(some) > 1 for rule in some}
        silent = {rule for some in fillers.values() for rule in some if rule.form == (0,)}
        silent -= needed | {top.rule for top in derivations}
        if not silent:
            return
        for top in derivations:
            for node in top:
                for place, child in enumerate(node.children):
                    if child.rule in silent:
                        node.rule = composed(node.rule, place, child.rule)
                        node.children[place] = child.children[0]


def factor_idle_words(derivations: Sequence[Derivation]) -> None:
    options = {rule: [*_steps(rule)] for rule in {n.rule: None for d in derivations for n in d}}
    taken: dict[Rule, _Step] = {}
    while True:
        uses: dict[Rule, dict[Rule, _Step]] = {}
        for rule, steps in options.items():
            for step in steps:
                if step.rest in options or step.rest in taken:
                    uses.setdefault(step.idle, {}).setdefault(rule, step)
        savings = Counter[Rule]()
        for idle, some in uses.items():
            cost = 0 if idle in options or idle in taken else idle.size + OVERHEAD
            savings[idle] = sum([rule.size - len(idle.form) + 2 for rule in some]) - cost
        if not savings or (best := savings.most_common(1)[0])[1] <= 0:
            break
        taken.update(uses[best[0]])
        for rule in uses[best[0]]:
            del options[rule]
        if best[0] not in taken:
            options[best[0]] = [*_steps(best[0])]
    for top in derivations:
        for node in top:
            while node.rule in taken:
                step = taken[node.rule]
                if step.place is None:
                    node.rule, node.children = step.idle, [Derivation(step.rest, node.children)]
                else:
                    node.rule = step.rest
                    node.children[step.place] = Derivation(step.idle, [node.children[step.place]])


def _steps(rule: Rule) -> Iterator[_Step]:
    form = rule.form

    def step(start: int, end: int, place: int | None, precedes: bool) -> _Step:
        words, kind = form[start:end], rule.kind(place)
        row: tuple[Part, ...] = (*words, 0) if precedes else (0, *words)
        idle = idle_rule(row, kind)
        return _Step(idle, rule._replace(form=form[:start] + form[end:]), place)

    def run(start: int, direction: int) -> Iterator[int]:
        """The lengths of the stretches of words from a place on, such that something is left."""
        length = 0
        while 0 <= start < len(form) and isinstance(form[start], str) and length < len(form) - 1:
            yield (length := length + 1)
            start += direction

    if not rule.is_idle:
        for at, part in enumerate(form):
            if isinstance(part, int):
                yield from (step(at - n, at, part, True) for n in run(at - 1, -1))
                yield from (step(at + 1, at + 1 + n, part, False) for n in run(at + 1, 1))
        yield from (step(0, n, None, True) for n in run(0, 1))
        yield from (step(len(form) - n, len(form), None, False) for n in run(len(form) - 1, -1))
