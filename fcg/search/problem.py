"""One search: what it is given, what it looks for, and how much of its limits it has used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from fcg.categories import CategorialNetwork
from fcg.compiler.application import Outcome, links_used
from fcg.compiler.family import Family, Rule
from fcg.compiler.index import Index
from fcg.construction import Direction
from fcg.extensions import Extensions, GoalTest
from fcg.logic import PYTHON, Backend
from fcg.node import Node
from fcg.patterns import Context
from fcg.root import Fact, FactTables, Root
from fcg.search.budget import Budget
from fcg.search.goals import GoalCheck
from fcg.structure import Structure

if TYPE_CHECKING:
    from random import Random

# With more families than this, it pays to try each on a meaning alone before joining it with units.
# An utterance needs no such test, since its words are anchors.
WORTH_SIFTING = 30


class View(NamedTuple):
    root: Root
    tables: FactTables
    families: Iterable[Family]


def search_context(
    categories: CategorialNetwork, extensions: Extensions, budget: Budget, backend: Backend = PYTHON
) -> Context:
    settings = budget.settings
    linked = partial(categories.linked, settings.linking) if categories else None
    return Context(backend, linked, budget.check_time, extensions.attachments, settings.scoping)


class Problem:
    def __init__(
        self,
        index: Index,
        categories: CategorialNetwork,
        extensions: Extensions,
        backend: Backend,
        structure: Structure,
        goals: Sequence[str | GoalTest],
        supplied_goals: Mapping[str, GoalTest],
        budget: Budget,
        random: Random | None = None,
        observer: Callable[[Node], object] | None = None,
    ) -> None:
        self.index = index
        self.settings = settings = budget.settings
        self.categories = categories
        self.context = search_context(categories, extensions, budget, backend)
        supplied = extensions.heuristics
        self.heuristics = [supplied[name] for name in settings.heuristics if name in supplied]
        self.goal = GoalCheck(goals, settings, supplied_goals, self.context)
        self.weighted = settings.ranking == "weights"
        self.budget = budget
        self.random = random
        self.observer = observer
        self.start = Node(structure, index.direction)
        self.reached = self.start  # where the dive ended
        self._view: View | None = None
        if observer:
            observer(self.start)

    def view(self, root: Root) -> View:
        """The tables of an input, and the anchored families that it may be of use to."""
        if self._view is None or self._view.root is not root:
            tables = FactTables(root.facts, self.context.linked)
            families = self.index.anchors.select(root, self.categories)
            if len(families) > WORTH_SIFTING and self.index.direction is Direction.FORMULATION:
                families = [
                    family
                    for family in families
                    if not family.plan.searched
                    or next(family.consumable(tables, self.context), None) is not None
                ]
            self._view = View(root, tables, families)
        return self._view

    def rules(self, family: Family) -> Sequence[Rule]:
        """A family's rules, best first. With a seed, equally good ones come in a random order."""
        if not (random := self.random):
            return family.rules
        return sorted(family.rules, key=lambda r: (*r.rank[:2], random.random()))

    def rank(self, family: Family, facts: Sequence[Fact]) -> tuple[float, ...]:
        """Among equal scores, a text's usual reading is tried before its others."""
        if unusual := self.start.structure.root.unusual:
            return (*family.rank[:2], len(unusual.intersection(facts)), family.rank[2])
        return family.rank

    def weight(self, node: Node) -> float:
        """The scores and links' weights of a solution, added up."""
        return node.weight + self.categories.weight(self.goal.top_links(node.structure) or ())

    def child(
        self,
        node: Node,
        rule: Rule,
        outcome: Outcome,
        stage: int,
        facts: Sequence[Fact],
        weight: float | None = None,
    ) -> Node:
        """`weight` is that of the application, if the caller knows it already."""
        budget = self.budget
        if not budget.nodes & 31 or budget.nodes >= self.settings.max_nodes:
            budget.check()
        budget.nodes += 1
        child = Node(outcome[0], node.direction, node, rule.plan.cxn, outcome[1], stage)
        if self.weighted and weight is not None:
            child.weight = node.weight + weight
        elif self.weighted:
            links = (
                links_used(rule.plan, node.structure, outcome[1], facts, self.context)
                if self.categories
                else []
            )
            child.weight = node.weight + rule.card.score + self.categories.weight(links)
        if self.observer:
            self.observer(child)
        return child

    def at_depth_limit(self, node: Node) -> bool:
        """Call it only for a node that has children: if true, it records that some were cut off."""
        if node.depth + 1 < self.settings.max_depth:
            return False
        self.budget.reached = self.budget.reached or "depth"
        return True


def next_stage(family: Family, stage: int) -> int | None:
    """The first of a family's construction sets that is not yet past."""
    for candidate in family.stages:
        if candidate >= stage:
            return candidate
    return None
