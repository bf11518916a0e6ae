"""Category induction: which concepts and words belong together.

Botoko Ekila et al. (2025) cluster words by the slots that they have filled:

>>> slots = {"red": ["colour", "any"], "blue": ["colour", "any"], "big": ["size", "any"]}
>>> clusters(slots, {word: word for word in slots}, tau=0.7)
[['red', 'blue']]

The default learner needs its categories before it has heard a question. It groups the concepts of
which no object has two: see `Exclusivity`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from games.grounded.numerics import logistic
from games.grounded.repertoire import Repertoire, unused_name
from irl.repertoire import Percept

# Unrelated concepts hold together as often as chance has it (1), and exclusive ones never (0).
EXCLUSIVE_BELOW = 0.6
# Poor senses confuse exclusive concepts, but belief in some still falls as that in the rest rises.
OPPOSED = -0.2  # a correlation
CROWDED = 1.4  # concepts of one group that hold of the average object
# An object with less evidence than this for each concept of a group is surely of none of them.
SURELY_NOT = -8.0


def cosine(ours: Collection[str], theirs: Collection[str]) -> float:
    """Vertex cosine similarity: shared neighbours, over the geometric mean of the degrees."""
    return len({*ours} & {*theirs}) / math.sqrt(len(ours) * len(theirs)) if ours and theirs else 0.0


def components(nodes: Collection[str], related: Callable[[str, str], bool]) -> list[list[str]]:
    """The connected components of two or more nodes, in the order of `nodes`."""
    import networkx as nx

    graph = nx.Graph(pair for pair in combinations(nodes, 2) if related(*pair))
    return [[node for node in nodes if node in found] for found in nx.connected_components(graph)]


class Exclusivity:
    """Which concepts exclude one another, as the agent itself judges the objects it has seen."""

    def __init__(self, repertoire: Repertoire, seen: Iterable[Percept]) -> None:
        self._rows, self._weights = repertoire.rows, repertoire.weights
        objects = np.concatenate([scene.values for scene in dict.fromkeys(seen)])
        parts = np.array_split(objects, len(objects) // 50 + 1)  # to bound the memory
        self._evidence = np.concatenate([repertoire.evidence(part) for part in parts])
        belief = logistic(self._evidence)
        self._rates = belief.mean(0)
        self._together = belief.T @ belief / len(belief)
        self._by_chance = np.outer(self._rates, self._rates) + 1e-12

    def __call__(self, one: str, other: str) -> bool:
        pair = self._rows[one], self._rows[other]
        return bool(self._together[pair] < EXCLUSIVE_BELOW * self._by_chance[pair])

    def groups(self) -> list[list[str]]:
        """Clusters the concepts by average linkage, for as long as two clusters are exclusive.

        Those that weigh the same channels are joined first. In a world without red cubes, red
        thus joins blue, and the colours together do not exclude the cubes.
        """
        units = self._weights / (np.linalg.norm(self._weights, axis=1, keepdims=True) + 1e-12)
        sums = np.stack([self._together, self._by_chance, units @ units.T])
        sizes, groups = np.ones(len(units)), [[concept] for concept in self._rows]
        while True:
            lift = sums[0] / sums[1]
            distance = lift - sums[2] / np.outer(sizes, sizes)
            deviations = np.sqrt(np.abs(np.diag(covariance := sums[0] - sums[1])))
            opposed = covariance < OPPOSED * np.outer(deviations, deviations) - 1e-3
            rates = np.sqrt(np.diag(sums[1]))
            may_join = (opposed | (lift < EXCLUSIVE_BELOW)) & (rates + rates[:, None] < CROWDED)
            distance[~np.triu(may_join, 1)] = np.inf
            if distance.min() == np.inf:
                return [sorted(x, key=self._rows.__getitem__) for x in groups if len(x) > 1]
            one, other = divmod(int(distance.argmin()), len(groups))
            groups[one] += groups.pop(other)
            sizes[one] += sizes[other]
            sums[:, one] += sums[:, other]
            sums[:, :, one] += sums[:, :, other]
            sizes, sums = np.delete(sizes, other), np.delete(np.delete(sums, other, 1), other, 2)

    def partitions(self, group: Sequence[str]) -> bool:
        """Whether about one concept of the group holds of each object."""
        rows = [self._rows[concept] for concept in group]
        left_out = self._evidence[:, rows].max(1) < SURELY_NOT
        return bool(left_out.mean() < 0.03 and self._rates[rows].sum() < CROWDED)


def clusters(
    slots: Mapping[str, Collection[str]],
    concepts: Mapping[str, str],
    tau: float,
    exclusive: Exclusivity | None = None,
) -> list[list[str]]:
    """Clusters of words, given the slots that each has filled and the concept that it stands for.

    Where exclusivity is known, it must hold too, and in return half the similarity is enough.
    """

    def related(one: str, other: str) -> bool:
        similarity = cosine(slots[one], slots[other])
        if exclusive is None:
            return similarity >= tau
        ours, theirs = concepts[one], concepts[other]
        return similarity >= tau / 2 and (ours == theirs or exclusive(ours, theirs))

    return components(slots, related)


def categorise(repertoire: Repertoire, groups: Iterable[Iterable[str]]) -> None:
    """Makes a category of each group of concepts. One that overlaps a category extends it.

    Constructions name categories, so none is renamed or removed. Singular and plural words
    cluster apart, but stand for the same concepts, and so make one category.
    """
    known = repertoire.categories
    for group in sorted(map(set, groups), key=len, reverse=True):
        if len(group) > 1:
            fresh = unused_name(f"category-{len(known) + 1}", repertoire.rows)
            name = next((name for name in known if not group.isdisjoint(known[name])), fresh)
            group.update(known.get(name, ()))
            known[name] = tuple(concept for concept in repertoire.rows if concept in group)
