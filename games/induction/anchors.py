"""From links between single words and predicates to *anchors*, which may have several words.

The aligner links `ursus` to "bear" alone. But "polar" is always before it and has no other use, so
it becomes part of the anchor. The article varies, so it stays outside:

>>> from dsl import Notation
>>> from games.induction.graphs import graphs_of
>>> utterances = ["feed the polar bear".split(), "wash a polar bear".split()]
>>> graphs = graphs_of([*map(Notation("term").read, ["pasco(ursus)", "lavo(ursus)"])])
>>> anchors_of(utterances, graphs, [{0: 0, 1: 3}, {0: 0, 1: 3}])[0]
[Anchor(start=0, end=1, predicates=1), Anchor(start=2, end=4, predicates=2)]
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from games.induction.alignment import Alignment
from games.induction.graphs import RootedGraph
from games.induction.rules import Label, is_alike, pieces_of

MAX_NAME = 8  # words
ALWAYS = 0.9  # the share of a name's uses in which a neighbour must be there to join it
BOUND = 0.7  # the share of the neighbour's own uses that must be beside such names
MOSTLY = 0.6  # the share of a word's uses in which it must stand for a leaf, to be a name


class Anchor(NamedTuple):
    start: int
    end: int
    predicates: int  # as bits


def anchors_of(
    utterances: Sequence[Sequence[str]], graphs: Sequence[RootedGraph], links: Sequence[Alignment]
) -> list[list[Anchor]]:
    """The anchors of each pair, from left to right. Names grow by a word a side in each round."""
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
            or (n in constant and bound[n.word] >= BOUND * free[n.word] and n.word[0].isalnum())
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
    utterances: Sequence[Sequence[str]], graphs: Sequence[RootedGraph], links: Sequence[Alignment]
) -> list[Alignment]:
    """The links without the doubtful ones.

    A leaf keeps only a word that mostly stands for leaves, or is spelled like it. Another predicate
    loses a word that is part of the name of a leaf right under it.
    """
    pairs = [*zip(utterances, graphs, links, strict=True)]
    heard = Counter(word for words in utterances for word in words)
    naming = Counter(
        words[at] for words, g, some in pairs for p, at in some.items() if g.is_leaf(p)
    )

    def is_firm(word: str, graph: RootedGraph, predicate: int) -> bool:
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
    name: Sequence[str]  # the words of the anchor so far
    word: str
    follows: bool  # or else it precedes the name


def _neighbours(
    words: Sequence[str],
    graph: RootedGraph,
    anchors: list[Anchor],
    uses: Counter[Hashable],
    free: Counter[str],
) -> Iterator[tuple[int, _Neighbour]]:
    """The free words beside each leaf's anchor, with the number of that anchor.

    It also counts each name in `uses`, and each word outside the anchors in `free`.
    """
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


def with_copies_shared(graph: RootedGraph, links: Alignment) -> tuple[RootedGraph, Alignment]:
    """Where a subterm is there twice and is said once, both places get the one that is said.

    In "the boy wants to run", `want(boy, run(boy))` thus becomes a graph with one boy.
    """
    if len({*graph.labels}) == len(graph.labels):
        return graph, links
    # For each variable, the subterm under it and whether a word stands for any part of that.
    values: list[Hashable] = [None] * len(graph.branches)
    said = [False] * len(graph.branches)
    for name in reversed(range(len(values))):
        if len(branches := graph.branches[name]) == 1:
            below = graph.dependents(branches[0])
            if all(values[x] for x in below):
                values[name] = (graph.labels[branches[0]], *(values[x] for x in below))
                said[name] = branches[0] in links or any(said[x] for x in below)
    same: dict[int, int] = {}  # from each unsaid copy to the nearest one that is said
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
    shared = RootedGraph([*kept], names[0])
    places = [links.get(kept[p]) for p in shared.predicates([*shared.names])]
    return shared, {i: place for i, place in enumerate(places) if place is not None}
