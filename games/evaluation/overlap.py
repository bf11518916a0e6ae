"""Smatch (Cai and Knight 2013) for any network: how many triples two of them can share.

    (chase ?e ?x ?y) (dog ?x)      attribute ?e chase     relation chase/2 ?e ?x
                                   attribute ?x dog       relation chase/3 ?e ?y

A predicate over just two variables is one relation, as in AMR.

>>> from dsl import read_meaning
>>> one, other = (read_meaning(f"((chase ?e ?x ?y) ({noun} ?x))") for noun in ("dog", "cat"))
>>> overlap(one, other, tops=False)
Overlap(shared=3, found=4, expected=4)
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from fcg.logic import Predicate, Term, Var, show

MAX_NODES = 100  # the library's search takes seconds from here on

_Triple = tuple[str, str, str]
_lock = threading.Lock()


class Overlap(NamedTuple):
    shared: int
    found: int
    expected: int


class _Triples(NamedTuple):
    nodes: list[_Triple]
    attributes: list[_Triple]
    relations: list[_Triple]
    ground: Counter[Predicate]  # those without variables, which match only themselves

    @property
    def size(self) -> int:
        return len(self.attributes) + len(self.relations) + self.ground.total()


class _Seeded(Random):
    """The library reseeds the global generator from the clock, so it is given this in its place."""

    def seed(self, *_: object, **__: object) -> None:
        pass


def overlap(found: Sequence[Predicate], expected: Sequence[Predicate], tops: bool) -> Overlap:
    """With `tops`, which node is the top is a triple too."""
    one, other = _triples(found, "a", tops), _triples(expected, "b", tops)
    if found is expected:
        return Overlap(one.size, one.size, one.size)
    shared = (one.ground & other.ground).total()
    if one.nodes and other.nodes and max(len(one.nodes), len(other.nodes)) <= MAX_NODES:
        from unittest.mock import patch

        import smatch

        # The library also keeps a global cache, which is wrong for any other pair of networks.
        chance = _Seeded()
        Random.seed(chance, 0)
        with _lock, patch.multiple(smatch, random=chance, match_triple_dict={}):
            shared += smatch.get_best_match(*one[:3], *other[:3], "a", "b", doinstance=False)[1]
    return Overlap(shared, one.size, other.size)


def _triples(network: Sequence[Predicate], prefix: str, tops: bool) -> _Triples:
    names: dict[Term, str] = {}
    labels: dict[str, str] = {}
    attributes, relations, ground = [], [], Counter[Predicate]()
    for predicate in network:
        places = [i for i, item in enumerate(predicate) if type(item) is Var]
        nodes = [names.setdefault(predicate[i], f"{prefix}{len(names)}") for i in places]
        if not nodes:
            ground[predicate] += 1
        elif places == [1, 2] and len(predicate) == 3:
            relations.append((show(predicate[0]), nodes[0], nodes[1]))
        else:
            label = show(tuple(["_" if type(item) is Var else item for item in predicate]))
            attributes.append(("is", nodes[0], label))
            labels.setdefault(nodes[0], label)
            role = show(predicate[0])
            further = zip(places[1:], nodes[1:], strict=True)
            relations += [(f"{role}/{i}", nodes[0], node) for i, node in further]
    if tops and names:
        targets = {target for *_, target in relations}
        stated = [names[top] for top in getattr(network, "tops", ()) if top in names]
        top = stated[0] if stated else min(names.values(), key=targets.__contains__)
        attributes.append(("top", top, "top"))
    # The library counts a triple that is there twice as four matches. The labels guide its start.
    return _Triples(
        [("instance", name, labels.get(name, "")) for name in names.values()],
        [*dict.fromkeys(attributes)],
        [*dict.fromkeys(relations)],
        ground,
    )
