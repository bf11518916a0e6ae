"""Making the rules fewer, by taking out what several of them share.

Given "X on Y" and "X on a Y", and "X sees Y" and "X sees a Y", it is shorter to have one of each
and the rule "a X". That is the papers' *addition*, done wherever it saves more symbols than it
costs. Likewise, given "that is X" and "are X", the rules "that is the same as X" and "are the same
as X" give way to "the same as X", which can then be used in new places.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from games.induction.rules import Derivation, Part, Rule, composed, idle_rule, plain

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
    """Rewrites the derivations. A rule that passes a hole up is factored as its plain one is."""
    options = {
        rule: [*_steps(rule)] for rule in {plain(n.rule): None for d in derivations for n in d}
    }
    taken: dict[Rule, _Step] = {}
    while best := _best_factor(options, taken):
        factor, steps = best
        taken.update(steps)
        for rule in steps:
            del options[rule]
        if factor not in taken:
            options[factor] = [*_steps(factor)]
    for top in derivations:
        for node in top:
            while step := taken.get(plain(node.rule)):
                idle = idle_rule(step.idle.form, node.rule.kind(step.place))
                rest = node.rule._replace(form=step.rest.form)
                if step.place is None:
                    node.rule, node.children = idle, [Derivation(rest, node.children)]
                else:
                    node.rule = rest
                    node.children[step.place] = Derivation(idle, [node.children[step.place]])


def _best_factor(
    options: Mapping[Rule, list[_Step]], taken: Mapping[Rule, _Step]
) -> tuple[Rule, dict[Rule, _Step]] | None:
    """The idle rule or the rest that saves most, and the step by which each rule would use it.

    The other half of each step is a rule already.
    """
    known = options.keys() | taken.keys()
    uses: dict[Rule, dict[Rule, _Step]] = {}
    for rule, steps in options.items():
        for step in steps:
            if step.rest in known:
                uses.setdefault(step.idle, {}).setdefault(rule, step)
            elif step.idle in known and step.place is None and step.rest.words:
                uses.setdefault(step.rest, {}).setdefault(rule, step)
    savings = Counter[Rule]()
    for factor, some in uses.items():
        cost = 0 if factor in known else factor.size + OVERHEAD
        savings[factor] = sum([r.size - len(step.idle.form) + 2 for r, step in some.items()]) - cost
    return next(((x, uses[x]) for x, saved in savings.most_common(1) if saved > 0), None)


def _steps(rule: Rule) -> Iterator[_Step]:
    """Each way to take words out of a rule, from its edges or from beside a slot."""
    form = rule.form

    def step(start: int, end: int, place: int | None, precedes: bool) -> _Step:
        words, kind = form[start:end], rule.kind(place)
        row: tuple[Part, ...] = (*words, 0) if precedes else (0, *words)
        idle = plain(idle_rule(row, kind))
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
