"""From one-to-one links to anchors, which may have several words or several predicates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from games.induction.alignment import Links
from games.induction.graphs import Graph
from games.induction.rules import Label, is_alike, pieces_of

MAX_NAME = 8  # words
ALWAYS, MOSTLY = 0.9, 0.6


class Anchor(NamedTuple):
    start: int
    end: int
    predicates: int  # as bits


def anchors_of(
    utterances: Sequence[Sequence[str]], graphs: Sequence[Graph], links: Sequence[Links]
) -> list[list[Anchor]]:
    """A leaf takes in a neighbouring word that it always has, if that word has no other use.

    So "york" becomes "new york", but "cat" does not become "a cat".
    """
    links = _firm(utterances, graphs, links)
    found = [
        sorted([Anchor(place, place + 1, 1 << p) for p, place in some.items()]) for some in links
    ]
    for _ in range(MAX_NAME):
        uses, beside, free = Counter[Hashable](), Counter[_Neighbour](), Counter[str]()
        neighbours = []
        for words, graph, anchors in zip(utterances, graphs, found, strict=True):
            neighbours.append(some := [*_neighbours(words, graph, anchors, uses, free)])
            beside.update([neighbour for _, neighbour in some])
        constant = {n: times for n, times in beside.items() if times >= ALWAYS * uses[n[:2]]}
        bound = Counter[str]()
        for neighbour, times in constant.items():
            bound[neighbour.word] += times
        joining = {
            n
            for n in beside
            if n.word.casefold() in pieces_of(n.label)
            or (n in constant and bound[n.word] >= 0.7 * free[n.word] and n.word[0].isalnum())
        }
        if not joining:
            break
        for anchors, some in zip(found, neighbours, strict=True):
            for i, neighbour in some:
                if neighbour in joining:
                    start, end, predicates = anchors[i]
                    if neighbour.follows:
                        anchors[i] = Anchor(start, end + 1, predicates)
                    elif not i or anchors[i - 1].end < start:
                        anchors[i] = Anchor(start - 1, end, predicates)
    return found


def _firm(
    utterances: Sequence[Sequence[str]], graphs: Sequence[Graph], links: Sequence[Links]
) -> list[Links]:
    """A leaf keeps only a word that mostly stands for leaves, or is spelled like it. And a word
    that is part of a leaf's name stands for nothing else."""
    pairs = [*zip(utterances, graphs, links, strict=True)]
    heard = Counter(word for words in utterances for word in words)
    naming = Counter(
        words[at] for words, g, some in pairs for p, at in some.items() if g.is_leaf(p)
    )

    def is_firm(word: str, graph: Graph, predicate: int) -> bool:
        pieces = pieces_of(graph.labels[predicate])
        if graph.is_leaf(predicate):
            return naming[word] >= MOSTLY * heard[word] or is_alike(word, " ".join(pieces))
        below = [
            p for x in graph.dependents(predicate) for p in graph.branches[x] if graph.is_leaf(p)
        ]
        return not any(word.casefold() in pieces_of(graph.labels[p]) for p in below)

    return [
        {p: at for p, at in some.items() if is_firm(words[at], g, p)} for words, g, some in pairs
    ]


class _Neighbour(NamedTuple):
    label: Label
    name: Sequence[str]
    word: str
    follows: bool


def _neighbours(
    words: Sequence[str],
    graph: Graph,
    anchors: list[Anchor],
    uses: Counter[Hashable],
    free: Counter[str],
) -> Iterator[tuple[int, _Neighbour]]:
    reached = 0
    for i, (start, end, predicates) in enumerate(anchors):
        for word in words[reached:start]:
            free[word] += 1
        if graph.is_leaf(predicate := predicates.bit_length() - 1):
            label, name = graph.labels[predicate], tuple(words[start:end])
            uses[label, name] += 1
            if start > reached:
                yield i, _Neighbour(label, name, words[start - 1], False)
            if end < (anchors[i + 1].start if i + 1 < len(anchors) else len(words)):
                yield i, _Neighbour(label, name, words[end], True)
        reached = end
    for word in words[reached:]:
        free[word] += 1


def with_copies_shared(graph: Graph, links: Links) -> tuple[Graph, Links]:
    """Where a subterm is there twice and is said once, both places get the one that is said.

    In "the boy wants to run", `want(boy, run(boy))` thus becomes a graph with one boy.
    """
    if len({*graph.labels}) == len(graph.labels):
        return graph, links
    values: list[Hashable] = [None] * len(graph.branches)
    said = [False] * len(graph.branches)
    for name in reversed(range(len(values))):
        if len(branches := graph.branches[name]) == 1:
            below = graph.dependents(branches[0])
            if all(values[x] for x in below):
                values[name] = (graph.labels[branches[0]], *(values[x] for x in below))
                said[name] = branches[0] in links or any(said[x] for x in below)
    same: dict[int, int] = {}
    for name, value in enumerate(values):
        if value and not said[name]:
            twins = [x for x, other in enumerate(values) if said[x] and other == value]
            same.update({name: min(twins, key=lambda x: abs(x - name))} if twins else {})
    if not same:
        return graph, links
    names = [*graph.names]
    predicates = graph.predicates([names[same.get(x, x)] for x in range(len(names))])
    dropped = {*same}
    for predicate, head in enumerate(graph.heads):
        dropped.update(graph.dependents(predicate) if head in dropped else ())
    kept = {p: i for i, p in enumerate(predicates) if graph.heads[i] not in dropped}
    shared = Graph([*kept], names[0])
    places = [links.get(kept[p]) for p in shared.predicates([*shared.names])]
    return shared, {i: place for i, place in enumerate(places) if place is not None}
