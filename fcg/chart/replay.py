"""From a derivation in the chart to the transient structures that it stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from fcg.chart.combiner import Application
from fcg.chart.forest import Derivation
from fcg.compiler.family import Rule
from fcg.logic import Term
from fcg.node import Node
from fcg.root import Fact, Token
from fcg.search.problem import Problem


class DerivationTree:
    """An application, with what fills each part of its row."""

    __slots__ = ("application", "parts")

    def __init__(self, application: Application, parts: Sequence[DerivationTree | Token]) -> None:
        self.application = application
        self.parts = parts


def trees(derivation: Derivation) -> list[DerivationTree]:
    """Every tree in a derivation, each after its parts and from right to left, as the dive goes."""
    stack: list[DerivationTree | Token] = []
    for label in derivation:
        if type(label) is Token:
            stack.append(label)
        elif type(label) is Application:
            start = len(stack) - label.size
            stack[start:] = [DerivationTree(label, stack[start:])]
    ordered = []
    stack.reverse()
    while stack:
        if type(tree := stack.pop()) is DerivationTree:
            ordered.append(tree)
            stack += reversed(tree.parts)
    return ordered[::-1]


class Replay:
    """Applies trees in turn, and gives the last node.

    Successive derivations are mostly alike, so each shares the start of the last path.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._path: list[tuple[tuple[Rule, int, list[Term], list[Fact]], Node]] = []

    @cached_property
    def _meetings(self) -> dict[Term, Fact]:
        facts = self._problem.start.structure.root.facts["form"]
        return {fact[1]: fact for fact in facts}

    def __call__(self, ordered: Iterable[DerivationTree]) -> Node:
        problem, path, node = self._problem, self._path, self._problem.start
        index, context = problem.index, problem.context
        made: dict[
            DerivationTree, tuple[Term, Term, Term]
        ] = {}  # the unit, and its first and last token
        for tree in ordered:
            card, number, _, _, _, given = tree.application
            rule = index.rule(card)
            plan, outline = rule.plan, rule.outline
            assert outline is not None
            names: list[Term] = [""] * len(plan.searched)
            facts: list[Fact] = [*given] or [(0, ())] * len(plan.facts)
            first: Term = ""
            last: Term = ""
            i = -1
            for filler in tree.parts:  # on short lists, counting by hand is faster than zip
                i += 1
                if isinstance(filler, DerivationTree):
                    names[outline.row[i][0]], left, right = made[filler]
                else:
                    facts[outline.row[i][0]] = filler.fact
                    left = right = filler.fact[1][1]
                if not i:
                    first = left
                elif outline.meetings:
                    facts[outline.meetings[i - 1]] = self._meetings["meets", last, left]
                last = right
            depth, step = node.depth, (rule, number, names, facts)
            if depth == len(path) or path[depth][0] != step:
                outcomes = rule.apply(node.structure, names, facts, plan.bases, depth + 1, context)
                path[depth:] = [(step, problem.child(node, rule, outcomes[number], 0, facts))]
            node = path[depth][1]
            made[tree] = node.touched[outline.unit], first, last
        return node
