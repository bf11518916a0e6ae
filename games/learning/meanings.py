"""From analyses to meanings that are all written in one way.

Pattern finding can only see that two meanings share a part if both write it alike, but programs
that behave alike are all one to intention reading. By the world's laws,

    (intersect (filter (scene) red) (relate ?x left))   becomes   (filter (relate ?x left) red)

Filters are applied from the head word outwards, and the two sides of a comparison come in the order
in which they were said.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from math import inf
from typing import NamedTuple

from fcg.logic import Network, Var, fresh
from games.learning.analyses import Analysis
from games.learning.laws import Laws
from games.learning.memory import used
from irl import Ontology
from irl.trees import Tree, to_network

HEADED = 0.8  # the share of chains in which the type of their heads is found


class _Said(NamedTuple):
    """An entity, where its construction starts, and how often that is used."""

    entity: Tree
    place: float
    uses: int


class _Chain(NamedTuple):
    """Filters of one primitive, in no order."""

    step: str
    source: Tree
    entities: tuple[Tree, ...]


class _Order(NamedTuple):
    """A chain starts with one of the `heads`, or else at its right end (1) or its left end (-1)."""

    heads: Container[Tree]
    end: int


class Meaning(NamedTuple):
    program: Tree
    network: Network  # in which an entity that is said once is bound once


def meanings(readings: Sequence[Analysis], laws: Laws) -> list[Meaning]:
    """The meaning of each reading. Which words are heads is told from all of them together."""
    chained = [_chained(_whole(reading), laws) for reading in readings]
    chains = [x for tree in chained for x in _nodes(tree) if type(x) is _Chain]
    order = _Order(_heads(chains, laws), _inner_end(chains))
    parts = [used(reading) for reading in readings]
    neutral = {
        word
        for one in set().union(*parts)
        if one.program in laws.neutral
        for word in one.skeleton.words
    }
    found = []
    for tree, own in zip(chained, parts, strict=True):
        # A frame may hold such a word as text, as in "any other thing that".
        framed = any(not neutral.isdisjoint(one.skeleton.words) for one in own if one.slots)
        found.append(_meaning(_ordered(tree, order, framed, laws), laws.ontology))
    return found


def _heads(chains: Sequence[_Chain], laws: Laws) -> set[Tree]:
    """The entities of the type that nearly all chains have. Where all have one type, as grounded
    concepts do, those that the readings seldom filter by first are left out: they are modifiers."""
    entities = laws.ontology.entities
    rows = [[x.entity for x in _named(chain)] for chain in chains]
    kinds = Counter(kind for row in rows for kind in dict.fromkeys(entities[x].type for x in row))
    head = max(kinds, key=kinds.__getitem__, default=None)
    if head is None or kinds[head] < HEADED * sum(map(bool, rows)):
        return set()
    first, later = Counter(x for row in rows for x in row[:1]), Counter[Tree]()
    if len(kinds) == 1:
        later.update(x for row in rows for x in row[1:] if x not in laws.neutral)
    return {x for x, entity in entities.items() if entity.type == head and first[x] >= later[x]}


def _inner_end(chains: Sequence[_Chain]) -> int:
    rows = [row for row in map(_named, chains) if len(row) > 1]
    return 1 if 2 * sum(row[0].place > row[-1].place for row in rows) >= len(rows) else -1


def _meaning(tree: Tree, ontology: Ontology) -> Meaning:
    said = Counter(x for x in _nodes(tree) if type(x) is _Said)
    shared = {x: fresh(ontology.entities[x.entity].type) for x, times in said.items() if times > 1}

    def bare(tree: Tree, variables: dict[_Said, Var]) -> Tree:
        if type(tree) is tuple:
            return (tree[0], *[bare(argument, variables) for argument in tree[1:]])
        return variables.get(tree, tree.entity) if type(tree) is _Said else tree

    binds = [("bind", ontology.entities[x.entity].type, v, x.entity) for x, v in shared.items()]
    return Meaning(bare(tree, {}), Network([*binds, *to_network(bare(tree, shared), ontology)]))


def _ordered(tree: Tree, order: _Order, framed: bool, laws: Laws) -> Tree:
    """A neutral word may stand for a chain's head. `framed` says that a frame has one as text."""
    if type(tree) is _Said:
        return tree
    if type(tree) is tuple:
        name, *arguments = tree
        if name in laws.converses and _place(arguments[0]) > _place(arguments[1]):
            name, arguments = laws.converses[name], arguments[::-1]
        return (name, *[_ordered(argument, order, framed, laws) for argument in arguments])
    said = [x for x in tree.entities if type(x) is not _Said or x.entity not in laws.neutral]
    nouns = [x for x in _named(tree) if x.entity in order.heads]
    noun = max(nouns, key=lambda x: (x in said, x.uses), default=None)
    said.sort(key=lambda x: abs(_place(x) - noun.place) if noun else -order.end * _place(x))
    arguments = [_ordered(x, order, framed, laws) for x in said]
    if noun not in said and (noun or framed):
        neutral = (x for x, step in laws.neutral.items() if step == tree.step)
        arguments[:0] = [x for x in neutral if x in order.heads][:1]
    program = _ordered(tree.source, order, framed, laws)
    for argument in arguments:
        program = (tree.step, program, argument)
    return program


def _whole(analysis: Analysis) -> Tree:
    """The program of an analysis, with a `_Said` for each entity."""
    parts = dict(zip(analysis.hypothesis.slots, map(_whole, analysis.parts), strict=True))

    def filled(tree: Tree) -> Tree:
        if type(tree) is tuple:
            return (tree[0], *map(filled, tree[1:]))
        return (
            parts[tree]
            if type(tree) is Var
            else _Said(tree, analysis.start, analysis.hypothesis.uses)
        )

    return filled(analysis.hypothesis.program)


def _chained(tree: Tree, laws: Laws) -> Tree:
    """The program with a `_Chain` for each run of filters, and for intersections of such runs."""
    if type(tree) is not tuple:
        return tree
    name, arguments = tree[0], [_chained(argument, laws) for argument in tree[1:]]
    step = name if name in laws.commuting else laws.meets.get(name)
    if step is None:  # what it takes is a chain, if only of no filters
        primitives = laws.ontology.primitives
        filters = {primitives[x].types[0]: x for x in laws.commuting}
        pairs = zip(arguments, primitives[name].types[1:], strict=True)
        return (name, *[_chain(x, filters[kind]) if kind in filters else x for x, kind in pairs])
    chains = [_chain(argument, step) for argument in arguments]
    if name == step:
        return chains[0]._replace(entities=(*chains[0].entities, arguments[1]))
    sources = [x.source for x in chains if not (type(x.source) is tuple and len(x.source) == 1)]
    source = (name, *sources) if len(sources) == 2 else (*sources, chains[0].source)[0]
    entities = chains[0].entities + chains[1].entities
    return _Chain(step, source, entities) if entities else source


def _chain(tree: Tree, step: str) -> _Chain:
    return tree if type(tree) is _Chain and tree.step == step else _Chain(step, tree, ())


def _named(chain: _Chain) -> list[_Said]:
    return [x for x in chain.entities if type(x) is _Said]


def _parts(tree: Tree) -> Sequence[Tree]:
    if type(tree) is _Chain:
        return (tree.source, *tree.entities)
    return tree[1:] if type(tree) is tuple else ()


def _nodes(tree: Tree) -> Iterator[Tree]:
    yield tree
    for part in _parts(tree):
        yield from _nodes(part)


def _place(tree: Tree) -> float:
    """Where a program is said: the mean of the places of its parts."""
    if type(tree) is _Said:
        return tree.place
    places = [place for place in map(_place, _parts(tree)) if place < inf]
    return sum(places) / len(places) if places else inf
