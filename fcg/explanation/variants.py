"""The closest miss of a definition that stands for several constructions.

The writer of `(case (one-of nom acc))` wants to hear "expected (one-of nom acc), found dat", and
not of two constructions of which each expected one of these.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from fcg.construction import Construction
from fcg.explanation.misses import Attempt, Miss, closest_miss
from fcg.grammar import Grammar
from fcg.node import Node

MAX_TRIED = 100  # variants; each takes a search


def closest_variant(
    grammar: Grammar, variants: Sequence[Construction], nodes: Sequence[Node]
) -> tuple[Construction, Attempt]:
    """Of very many variants, those are tried whose words or predicates the input has."""
    if len(variants) > MAX_TRIED:
        index, atoms = grammar.index(nodes[0].direction), nodes[0].structure.root.atoms
        absent = {
            card.name: sum([card.atom(x) not in atoms for x in index.surveys[card.shape].anchors])
            for card in grammar.cards
            if card.shape in index.surveys
        }
        variants = sorted(variants, key=lambda cxn: absent.get(cxn.name, 0))[:MAX_TRIED]
    tried = [(cxn, closest_miss(grammar, cxn, nodes)) for cxn in variants]
    cxn, best = min(tried, key=lambda pair: (pair[1].distance, -pair[1].matched))
    alike = [attempt.misses for _, attempt in tried if _gist(attempt) == _gist(best)]
    misses = tuple([_together(column) for column in zip(*alike, strict=True)])
    if misses == best.misses:
        return cxn, best
    return replace(cxn, choice=""), best._replace(misses=misses)


def _gist(attempt: Attempt) -> object:
    misses = [
        miss if miss.kind == "input" else miss._replace(expected=None) for miss in attempt.misses
    ]
    return attempt.node, attempt.units, misses


def _together(misses: Sequence[Miss]) -> Miss:
    expected = dict.fromkeys([miss.expected for miss in misses if miss.expected is not None])
    if len(expected) < 2 or misses[0].kind == "no-unit":
        return misses[0]
    return misses[0]._replace(expected=("one-of", *expected))
