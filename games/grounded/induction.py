"""Category induction: which words belong together, by their slots and by what they hold of."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeAlias

import numpy as np

from fcg import CategorialNetwork
from games.grounded.numerics import logistic
from games.grounded.repertoire import Repertoire, unused_name
from irl.repertoire import Percept

Relation: TypeAlias = Callable[[str, str], bool]

# Unrelated concepts hold together as often as chance has it (1), and exclusive ones never (0).
EXCLUSIVE_BELOW = 0.6
# An object with less evidence than this for each concept of a group is surely of none of them.
SURELY_NOT = -8.0


def slots(network: CategorialNetwork, filler: str) -> list[str]:
    """Those that a word was heard in. A link of weight 0 is only a guess, and so no evidence."""
    return list(network.matches("positive-neighbours", filler))


def cosine(network: CategorialNetwork, one: str, other: str) -> float:
    """Vertex cosine similarity: shared neighbours, over the geometric mean of the degrees."""
    ours, theirs = set(slots(network, one)), set(slots(network, other))
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs)) if ours and theirs else 0.0


def components(nodes: Collection[str], related: Relation) -> list[list[str]]:
    """The connected components of two or more nodes, in the order of `nodes`."""
    import networkx as nx

    graph = nx.Graph(pair for pair in combinations(nodes, 2) if related(*pair))
    return [[node for node in nodes if node in found] for found in nx.connected_components(graph)]


class Exclusivity:
    """Which concepts exclude one another, as the agent itself judges the objects it has seen."""

    def __init__(self, repertoire: Repertoire, seen: Iterable[Percept]) -> None:
        self._rows = repertoire.rows
        objects = np.concatenate([scene.values for scene in seen])
        parts = np.array_split(objects, len(objects) // 50 + 1)  # to bound the memory
        self._evidence = np.concatenate([repertoire.evidence(part) for part in parts])
        belief = logistic(self._evidence)
        self._rates = belief.mean(0)
        self._lift = belief.T @ belief / len(belief) / (np.outer(self._rates, self._rates) + 1e-12)

    def __call__(self, one: str, other: str) -> bool:
        return bool(self._lift[self._rows[one], self._rows[other]] < EXCLUSIVE_BELOW)

    def partitions(self, group: Sequence[str]) -> bool:
        """Whether about one concept of the group holds of each object."""
        rows = [self._rows[concept] for concept in group]
        left_out = self._evidence[:, rows].max(1) < SURELY_NOT
        return bool(left_out.mean() < 0.03 and self._rates[rows].sum() < 1.4)

    def rivals(self, candidates: Iterable[Sequence[str]] = ()) -> list[Sequence[str]]:
        """Disjoint groups that may compete: these candidates, then any that exclusivity yields."""
        groups: list[Sequence[str]] = []
        for group in [*candidates, *components(self._rows, self)]:
            if self.partitions(group) and all(set(group).isdisjoint(other) for other in groups):
                groups.append(group)
        return groups


def clusters(
    network: CategorialNetwork,
    concepts: Mapping[str, str],
    tau: float,
    exclusive: Relation | None = None,
) -> list[list[str]]:
    """Clusters of the slot fillers, which `concepts` maps to the concepts that they stand for.

    Where exclusivity is known, it must hold too, and in return half the similarity is enough.
    """

    def related(one: str, other: str) -> bool:
        similarity = cosine(network, one, other)
        if exclusive is None:
            return similarity >= tau
        ours, theirs = concepts[one], concepts[other]
        return similarity >= tau / 2 and (ours == theirs or exclusive(ours, theirs))

    return components(concepts, related)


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
