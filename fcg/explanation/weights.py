"""What the greedy search weighed: each place where a construction fits, and what it comes to."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from fcg.compiler.shape import Card
from fcg.grammar import Grammar
from fcg.logic import Term
from fcg.node import Node
from fcg.search.budget import Budget
from fcg.search.joins import Joins, Matcher


class Weighing(NamedTuple):
    card: Card
    units: dict[Term, Term]  # by the construction's names for them
    weight: float
    links: list[tuple[str, str, float]]  # those with a weight
    applied: Node | None
    rival: Node | None  # the application that shut it out


def weighings(
    grammar: Grammar, end: Node, name: str | None = None, most: int = 3
) -> list[Weighing]:
    """The heaviest of one construction, or without a name the heaviest that were not applied.

    There are none unless the search is greedy, and the grammar is one that it can index.
    """
    index, units, path = grammar.index(end.direction), end.structure.units, end.path
    joins = Joins.of(index, grammar.categories) if grammar.settings.strategy == "greedy" else None
    if joins is None:
        return []
    matcher = Matcher(joins, units, Budget(grammar.settings).check_time, -inf)
    found: list[Weighing] = []
    for minus_weight, _, _, names, card, lock in sorted(
        candidate for unit in units for candidate in matcher.candidates(units, unit, {})
    ):
        if len(found) == most or name not in (None, card.name):
            continue
        there = [node for node in path if all(x in node.structure.units for x in names)]
        rival = next((x for x in there if lock.barred(card, x.structure.units, names)), None)
        applied = next((x for x in there if _is(x, card, names)), None)
        if name or not (applied or rival):
            links = [
                (str(one), str(other), weight)
                for unit, tests in zip(names, lock.atoms, strict=True)
                for feature, place in tests
                for one, other in [(card.atoms[place], units[unit].get(feature))]
                if (weight := grammar.categories.neighbours(str(one)).get(str(other)))
            ]
            roles = [role.name for role in index.rule(card).plan.searched]
            named = dict[Term, Term](zip(roles, names, strict=True))
            found.append(Weighing(card, named, -minus_weight, links, applied, rival))
    return found


def _is(node: Node, card: Card, names: tuple[Term, ...]) -> bool:
    same = node.construction is not None and node.construction.name == card.name
    return same and tuple(node.touched[: len(names)]) == names
