"""A packed forest: counting its derivations, and listing them in order without making them all.

A *vertex* is a tuple: what it is, and then the input that it covers. It has a list of edges, each a
label and up to two children. A derivation takes one edge of the top vertex, and a derivation of
each of that edge's children. Here each of two words has two senses:

>>> edges = {
...     ("phrase", 0, 2): [("join", ("word", 0, 1), ("word", 1, 2))],
...     ("word", 0, 1): [("light/pale", None, None), ("light/not-heavy", None, None)],
...     ("word", 1, 2): [("bat/animal", None, None), ("bat/club", None, None)],
... }
>>> forest = Forest(("phrase", 0, 2), edges.get, check_time=lambda: None)
>>> forest.count(), forest.first()
(4, ['light/pale', 'bat/animal', 'join'])

Ranking is algorithm 3 of Huang and Chiang (2005), which finds a vertex's next derivation only when
its parent asks for it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from heapq import heapify, heappop, heappush
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from fcg.chart.labels import EdgeLabel

Vertex: TypeAlias = tuple[Hashable, ...]
V = TypeVar("V", bound=Vertex)  # the vertices of one kind of forest
W = TypeVar("W", bound=Vertex)
Edge: TypeAlias = tuple[EdgeLabel, V | None, V | None]
_Numbered: TypeAlias = tuple[EdgeLabel, int, int]
Expand: TypeAlias = Callable[[V], Sequence[Edge[V]]]
Derivation: TypeAlias = list[EdgeLabel]  # each label after those below it, from left to right
RankKey: TypeAlias = Any  # each ranking has its own kind, and the forest only compares them


class Ranking(Protocol):
    """Lower costs go first. A better child must never make a worse parent."""

    zero: RankKey

    def cost(self, label: EdgeLabel, left: RankKey, right: RankKey) -> RankKey: ...


class _Cycle(Exception):
    pass


class NumberedForest(NamedTuple):
    """The vertices that have a derivation, numbered so that each comes after its children.

    Number 0 stands for no child, and the top is the last. With numbers in place of vertices, a
    million edges take little memory and none of the garbage collector's time.
    """

    vertices: list[Vertex]
    edges: list[list[_Numbered]]

    @property
    def top(self) -> int:
        """0 if there is no derivation."""
        return len(self.edges) - 1


class Forest(Generic[V]):
    """`expand` must list first an edge that does not lead back to its vertex."""

    def __init__(self, top: V, expand: Expand[V], check_time: Callable[[], None]) -> None:
        self.top = top
        self.expand = expand
        self.endless = False  # a phrase can be part of itself. Such derivations are left out
        self._check_time = check_time

    def first(self) -> Derivation | None:
        """Some derivation, found without looking at the rest of the forest."""
        labels = []
        stack: list[V | None] = [self.top]
        while stack:
            if (vertex := stack.pop()) is not None:
                if not (edges := self.expand(vertex)):
                    return None
                labels.append(edges[0][0])
                stack += edges[0][1:]
        return labels[::-1]

    @cached_property
    def graph(self) -> NumberedForest:
        try:
            return self._explore(self.top, self.expand)
        except _Cycle:
            self.endless = True
            return self._explore((*self.top, frozenset()), self._unfolded)

    def _unfolded(self, vertex: Any) -> list[Edge[Any]]:
        """The edges without cycles. A vertex here also lists those above it on the same input."""
        plain, above = vertex[:-1], vertex[-1] | {vertex[0]}

        def below(child: V | None) -> Any:
            return child and (*child, above if child[1:] == plain[1:] else frozenset())

        edges = [(label, below(left), below(right)) for label, left, right in self.expand(plain)]
        return [edge for edge in edges if not any(x and x[0] in x[-1] for x in edge[1:])]

    def _explore(self, top: W, expand: Expand[W]) -> NumberedForest:
        graph = NumberedForest([()], [[]])
        numbers: dict[W | None, int] = {None: 0}  # -1 for a vertex without a derivation
        opened: dict[W, Sequence[Edge[W]]] = {}
        stack, some_dead = [top], False
        while stack:
            if (vertex := stack[-1]) in numbers:
                stack.pop()
                continue
            if vertex not in opened:
                self._check_time()
                opened[vertex] = edges = expand(vertex)
                waiting = [x for _, a, b in edges for x in (a, b) if x and x not in numbers]
                if not opened.keys().isdisjoint(waiting):
                    raise _Cycle
                stack += waiting
                continue
            numbered = [(label, numbers[a], numbers[b]) for label, a, b in opened.pop(vertex)]
            if some_dead:
                numbered = [edge for edge in numbered if edge[1] >= 0 and edge[2] >= 0]
            numbers[vertex] = len(graph.edges) if numbered else -1
            if numbered:
                graph.vertices.append(vertex)
                graph.edges.append(numbered)
            some_dead = some_dead or not numbered
        return graph if numbers[top] > 0 else NumberedForest([()], [[]])

    def count(self) -> int:
        counts = [1]
        for edges in self.graph.edges[1:]:
            counts.append(sum([counts[a] * counts[b] for _, a, b in edges]))
        return counts[-1] if self.graph.top else 0

    def ranked(self, ranking: Ranking) -> Iterator[Derivation]:
        lister, rank = _Lister(self.graph, ranking, self._check_time), 0
        while self.graph.top and lister.has(self.graph.top, rank):
            yield lister.derivation(self.graph.top, rank)
            rank += 1

    def best_below(self, ranking: Ranking, depth: int) -> list[Derivation]:
        """The best derivation of each vertex that is so many single-child edges below the top."""
        level = [self.graph.top]
        for _ in range(depth):
            level = [child for vertex in level for _, child, _ in self.graph.edges[vertex]]
        lister = _Lister(self.graph, ranking, self._check_time)
        return [lister.derivation(vertex, 0) for vertex in level]

    def without(self, unwanted: Callable[[EdgeLabel], bool]) -> Forest[tuple[int]]:
        """The forest less the edges with certain labels."""
        edges = self.graph.edges

        def expand(vertex: tuple[int]) -> list[Edge[tuple[int]]]:
            kept = [edge for edge in edges[vertex[0]] if not unwanted(edge[0])]
            return [(label, (a,) if a else None, (b,) if b else None) for label, a, b in kept]

        return Forest((self.graph.top,), expand, self._check_time)

    def refined(self, value: Callable[[Vertex, EdgeLabel, Any, Any], Hashable]) -> Forest[Vertex]:
        """The forest with each vertex split by a value, such as what its derivations denote.

        `value` takes a vertex, an edge's label and the values of its children. None drops the edge.
        """
        values: list[dict[Hashable, Vertex | None]] = [{None: None}]
        split: dict[Vertex, list[Edge[Vertex]]] = {}
        for vertex, edges in [*zip(*self.graph, strict=True)][1:]:
            self._check_time()
            found: dict[Hashable, Vertex | None] = {}
            for label, left, right in edges:
                for a, one in values[left].items():
                    for b, other in values[right].items():
                        if (result := value(vertex, label, a, b)) is not None:
                            found[result] = part = (len(values), result)
                            split.setdefault(part, []).append((label, one, other))
            values.append(found)
        split[self.top] = [(None, part, None) for part in values[-1].values() if part]
        refined = Forest[Vertex](self.top, split.__getitem__, self._check_time)
        refined.endless = self.endless
        return refined


# Its cost, the number of its edge, and the ranks of its children's derivations.
_Found: TypeAlias = tuple[RankKey, int, int, int]


class _Lister:
    """The derivations found so far for each vertex, best first, and the candidates for the next."""

    def __init__(
        self, graph: NumberedForest, ranking: Ranking, check_time: Callable[[], None]
    ) -> None:
        self._edges = graph.edges
        self._cost = cost = ranking.cost
        self._found: list[list[_Found]] = [[(ranking.zero, 0, 0, 0)]]
        self._candidates: dict[int, list[_Found]] = {}
        self._next: dict[int, list[tuple[int, int, int]]] = {}  # not yet among the candidates
        self._exhausted = {0}
        best = [ranking.zero]
        for edges in graph.edges[1:]:
            check_time()
            costs = [cost(label, best[left], best[right]) for label, left, right in edges]
            best.append(least := min(costs))
            self._found.append([(least, costs.index(least), 0, 0)])

    def has(self, top: int, rank: int) -> bool:
        """Whether a vertex has a derivation of this rank. Those before it have been asked for."""
        stack = [top] if rank == len(self._found[top]) else []
        while stack:
            if child := self._advance(stack[-1]):
                stack.append(child)
            else:
                stack.pop()
        return rank < len(self._found[top])

    def _advance(self, vertex: int) -> int | None:
        """Finds a vertex's next derivation, or returns a child that must find its own first."""
        edges, found = self._edges[vertex], self._found[vertex]
        if vertex not in self._candidates:
            others = [i for i in range(len(edges)) if i != found[0][1]]
            self._candidates[vertex] = [self._costed(edges, i, 0, 0) for i in others]
            heapify(self._candidates[vertex])
            self._next[vertex] = _successors(found[0])
        candidates, pending = self._candidates[vertex], self._next[vertex]
        while pending:
            i, a, b = pending[-1]
            wanted = (edges[i][1], a), (edges[i][2], b)
            lacking = [child for child, rank in wanted if rank == len(self._found[child])]
            if lacking and self._exhausted.isdisjoint(lacking):
                return lacking[0]
            if not lacking:
                heappush(candidates, self._costed(edges, i, a, b))
            pending.pop()
        if candidates:
            found.append(heappop(candidates))
            pending += _successors(found[-1])
        else:
            self._exhausted.add(vertex)
        return None

    def _costed(self, edges: Sequence[_Numbered], i: int, a: int, b: int) -> _Found:
        label, left, right = edges[i]
        return self._cost(label, self._found[left][a][0], self._found[right][b][0]), i, a, b

    def derivation(self, top: int, rank: int) -> Derivation:
        labels, stack = [], [(top, rank)]
        while stack:
            vertex, rank = stack.pop()
            if vertex:
                _, i, a, b = self._found[vertex][rank]
                label, left, right = self._edges[vertex][i]
                labels.append(label)
                stack += (left, a), (right, b)
        return labels[::-1]


def _successors(found: _Found) -> list[tuple[int, int, int]]:
    """The neighbours in the grid of children's ranks, such that each is reached in one way."""
    _, i, a, b = found
    return [(i, a, b + 1), (i, a + 1, b)] if b == 0 else [(i, a, b + 1)]
