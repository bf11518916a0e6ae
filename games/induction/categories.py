"""Inducing categories from which rules fill which slots.

Constructions that fill the same slots share a *category*, and slots that take the same categories
share a *role*. Where what fills a slot decides where its phrase can go, the construction is split
in two: "red" before "cubes" makes a plural phrase, and before "cube" a singular one. Merging and
splitting alternate while they shorten the description. Each split is made alone, so some turn out
needless once the others are made, and those are undone at the end (compare Petrov et al. 2006).
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from games.induction.alignment import Floats, Ints
from games.induction.clustering import clusters
from games.induction.rules import Derivation, Rule

LINK_BITS = 5.0
CATEGORY_BITS = 5.0
SYMBOL_BITS = 1.5  # for each word, slot or predicate in a further copy of a rule
MAX_ROUNDS = 8
# Any difference in frequency pays for a category at last, so more pairs count only as this many.
MAX_EVIDENCE = 3000
MAX_USES = 8000  # likewise, a copy of a rule must pay for itself within so many uses of all rules


class Categories:
    """Each node of the derivations has a construction. Slot 0 is the top of an utterance."""

    def __init__(self, derivations: Sequence[Derivation]) -> None:
        numbers: dict[tuple[Rule, int], int] = {}
        parents: list[int] = []
        constructions, places, owners = [], [], []
        for owner, top in enumerate(derivations):
            stack = [(top, -1, 0)]
            while stack:
                node, parent, place = stack.pop()
                stack += [(child, len(parents), i) for i, child in enumerate(node.children)]
                constructions.append(numbers.setdefault((node.rule, _height(node)), len(numbers)))
                parents.append(parent)
                places.append(place)
                owners.append(owner)
        self.rules = [rule for rule, _ in numbers]  # of each construction
        self._heights = [height for _, height in numbers]
        self.constructions, self.owners = np.array(constructions), np.array(owners)
        self._parents, self._places = np.array(parents), np.array(places)
        self._weight = min(1.0, MAX_EVIDENCE / len(derivations))
        self._symbol_bits = SYMBOL_BITS * max(1.0, self._weight * len(parents) / MAX_USES)
        self._children = np.zeros((len(parents), max(places) + 1), np.intp)
        below = np.flatnonzero(self._parents >= 0)
        self._children[self._parents[below], self._places[below]] = below
        # A rule without words passes on what the phrase around it demands, such as a plural.
        # So each node is *governed* as the nearest node up is that stands in a slot among words.
        self._governed = np.arange(len(parents))
        for i, parent in enumerate(parents):
            if parent >= 0 and not self.rules[constructions[parent]].words:
                self._governed[i] = self._governed[parent]
        self._merge()
        for _ in range(MAX_ROUNDS):
            if not self._split():
                break
            self._merge()
        while self._rejoin():
            self._merge()

    def _merge(self) -> None:
        """Finds the `categories` of the constructions, and the `roles` of their slots."""
        rules = self.rules
        self.first_slots = np.cumsum([1, *(len(rule.slots) for rule in rules)])
        above = self.first_slots[self.constructions[self._parents]] + self._places
        self.slots = np.where(self._parents >= 0, above, 0)  # that each node fills
        contexts = self.slots, self.slots[self._governed]
        counts = np.hstack(
            [self._table(self.constructions, x, len(rules), self.first_slots[-1]) for x in contexts]
        )
        # One use of a word may be all that shows what it means in a construction, so each counts.
        # But that it is listed alone only says that it is like the other words that are.
        words = [not rule.slots for rule in rules]
        counts[words] /= self._weight
        counts[words, :: self.first_slots[-1]] = np.minimum(
            counts[words, :: self.first_slots[-1]], 0.01
        )
        shapes = [*zip(rules, self._heights, strict=True)]
        self.categories = _grouped(
            counts, [(r.kind(), not r.slots, height) for r, height in shapes], 2
        )
        counts = self._table(
            self.slots, self.categories[self.constructions], self.first_slots[-1], len(rules)
        )
        kinds = [(r.kind(i), height) for r, height in shapes for i in range(len(r.slots))]
        self.roles = _grouped(counts, [None, *kinds])

    def _table(self, rows: Ints, columns: Ints, height: int, width: int) -> Floats:
        counts = np.bincount(rows * width + columns, minlength=height * width)
        return np.multiply(counts.reshape(height, width), self._weight, dtype=np.float64)

    def _split(self) -> bool:
        """Splits each construction by the categories in one of its slots, if that saves bits."""
        categories, roles = self.categories[self.constructions], self.roles[self.slots]
        size = int(max(categories.max(), self.slots.max())) + 1
        order = np.argsort(self.constructions, kind="stable")
        ends = np.cumsum(np.bincount(self.constructions))
        before = len(self.rules)
        for number, nodes in enumerate(np.split(order, ends[:-1])):
            rule = self.rules[number]
            price = self._symbol_bits * rule.size
            if len(nodes) * self._weight * len(rule.slots) < price:
                continue
            # The slots after "el" and "la" have one role until gender has split what fills them,
            # so the governing slot itself is looked at.
            around = [
                roles[nodes],
                self.slots[self._governed[nodes]],
                *categories[self._children[nodes, : len(rule.slots)]].T,
            ]
            best, parts = 0.0, None
            for place in range(2, len(around)):
                fillers, rows = np.unique(around[place], return_inverse=True)
                others = around[:place] + around[place + 1 :]
                counts = np.hstack([self._table(rows, x, len(fillers), size) for x in others])
                members = clusters(counts, 1.0, price, len(others))
                if (saved := _information(counts, members) - price * members.max()) > best:
                    best, parts = saved, members[rows]
            if parts is not None:
                self.constructions[nodes[parts > 0]] = len(self.rules) - 1 + parts[parts > 0]
                self.rules += [rule] * int(parts.max())
                self._heights += [self._heights[number]] * int(parts.max())
        return len(self.rules) > before

    def _rejoin(self) -> bool:
        """Makes one construction of a rule's copies, where their difference does not pay."""
        categories, roles = self.categories[self.constructions], self.roles[self.slots]
        size = int(max(categories.max(), roles.max())) + 1
        copies: dict[tuple[Rule, int], list[int]] = {}
        for number, shape in enumerate(zip(self.rules, self._heights, strict=True)):
            copies.setdefault(shape, []).append(number)
        numbers = np.zeros(len(self.rules), np.intp)
        kept: list[tuple[Rule, int]] = []
        for (rule, height), some in copies.items():
            members = np.zeros(1, np.intp)
            if len(some) > 1:
                nodes = np.flatnonzero(np.isin(self.constructions, some))
                rows = np.searchsorted(some, self.constructions[nodes])
                around = [roles[nodes], *categories[self._children[nodes, : len(rule.slots)]].T]
                counts = np.hstack([self._table(rows, x, len(some), size) for x in around])
                members = clusters(
                    counts, LINK_BITS, self._symbol_bits * rule.size, len(around), True
                )
            numbers[some] = len(kept) + members
            kept += [(rule, height)] * int(members.max() + 1)
        if len(kept) == len(numbers):
            return False
        self.constructions = numbers[self.constructions]
        self.rules, self._heights = [rule for rule, _ in kept], [height for _, height in kept]
        return True


def _height(node: Derivation) -> int:
    """How many idle rules are stacked here or, below zero, how many rules without words.

    Each height has categories of its own, or else such a rule could apply to its result for ever.
    """
    if node.rule.is_idle:
        return max(_height(node.children[0]), 0) + 1
    if node.rule.form != (0,):
        return 0
    if len(node.rule.args) != len(node.rule.slots[0]):  # it cannot apply to its own result
        return -1
    return min(_height(node.children[0]), 0) - 1


def _grouped(counts: Floats, kinds: Sequence[Hashable], tables: int = 1) -> Ints:
    """Clusters of the rows, each within one kind."""
    groups: dict[Hashable, list[int]] = {}
    for i, kind in enumerate(kinds):
        groups.setdefault(kind, []).append(i)
    members, taken = np.zeros(len(kinds), np.intp), 0
    for group in groups.values():
        members[group] = taken + clusters(counts[group], LINK_BITS, CATEGORY_BITS, tables)
        taken = int(members[group].max()) + 1
    return members


def _information(counts: Floats, members: Ints) -> float:
    """The bits that are saved by knowing the cluster of each row."""
    sums = np.zeros((members.max() + 1, counts.shape[1]))
    np.add.at(sums, members, counts)
    expected = np.outer(sums.sum(1), sums.sum(0)) / sums.sum()
    return float((sums * np.log2((sums + 1e-300) / (expected + 1e-300))).sum())
