"""Weights that tell an utterance's right meaning from the others that its words allow.

The model is a conditional random field whose derivations are hidden (Lu 2014). Each *part*, which
is a construction or a link, has features, and its weight is the sum of theirs. AdaGrad raises the
share that the derivations of the right meaning have among all derivations of an utterance.

Say that "f" can be a cue of `f` or of `g`, and that the weights favour `f` by three to one. In the
pair "f f x", `f(f(x))`, the right derivation reads "f" as `f` twice, while all derivations do so
1.5 times on average. The difference, 0.5, is the slope for that part, and that for `g` is -0.5.

Both averages come from one run of inside and outside. Beside the symbol `np`, which stands for any
noun phrase, it has such symbols as `(np, (3,), 0b110)`: a noun phrase about variable 3 of the right
meaning, with its second and third predicate. This only adds up weights, and gives no analysis.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from fcg.logic import Var
from games.induction.alignment import Floats, Ints
from games.induction.graphs import RootedGraph
from games.induction.inventory import TOP, Entry, Link
from games.induction.rules import Words, parts_of

FeatureValues: TypeAlias = Mapping[Hashable, float]
_Submeaning: TypeAlias = tuple[tuple[int, ...], int]  # its args, and its predicates as bits
_Assignment: TypeAlias = dict[Var, int]

BATCH = 24  # pairs in a step
EPOCHS = 8  # the weights are averaged over the second half
RATE = 0.5
SHRINKING = 0.7  # the strength of the L2 penalty
MAX_SYMBOLS = 3000  # for one pair; no more are made past this


class Trained(NamedTuple):
    weights: dict[Entry | Link, float]
    uses: dict[Entry | Link, float]  # expected, in the derivations of the right meanings


def train(
    entries: Mapping[Entry, FeatureValues],
    links: Mapping[Link, FeatureValues],
    expected: FeatureValues,
    examples: Sequence[tuple[Words, RootedGraph]],
    progress: Callable[[str], object],
) -> Trained:
    """The features' weights start as `expected`, or at zero, and are drawn back to that."""
    parts: list[Entry | Link] = [*entries, *links]
    numbers: dict[Hashable, int] = {}
    cells = [
        (i, numbers.setdefault(feature, len(numbers)), value)
        for i, features in enumerate([*entries.values(), *links.values()], 1)
        for feature, value in features.items()
    ]
    owners, features, values = map(np.array, zip(*cells, strict=True))
    index = _PartFinder(parts)
    made = (_Hypergraph(index, *pair) for pair in sorted(examples, key=lambda x: len(x[0])))
    hypergraphs = [x for x in made if x.roots]
    batches = [
        _InsideOutside(hypergraphs[i : i + BATCH]) for i in range(0, len(hypergraphs), BATCH)
    ]
    prior = np.array([expected.get(feature, 0.0) for feature in numbers])
    theta, squares, mean = prior.copy(), np.zeros_like(prior), np.zeros_like(prior)

    def weights(theta: Floats) -> Floats:
        """Of each part. Part 0 weighs nothing, and stands for a step within a construction."""
        return np.bincount(owners, theta[features] * values, len(parts) + 1).astype(float)

    random = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        progress(f"weighing, round {epoch + 1} of {EPOCHS}")
        for batch in [batches[i] for i in random.permutation(len(batches))]:
            surplus = batch.expected(np.exp(weights(theta)), rivals=1)
            slope = np.bincount(features, surplus[owners] * values, len(theta))
            slope -= SHRINKING / len(batches) * (theta - prior)
            squares += slope**2
            theta += RATE * slope / np.sqrt(squares + 0.1)
            mean += theta * (2 * epoch >= EPOCHS) / len(batches) / (EPOCHS // 2)
    final = weights(mean)
    uses = sum([batch.expected(np.exp(final), rivals=0) for batch in batches], np.zeros_like(final))
    return Trained(*[dict(zip(parts, x[1:].tolist(), strict=True)) for x in (final, uses)])


class _PartFinder:
    """The parts with their numbers, filed under what they need."""

    def __init__(self, parts: Sequence[Entry | Link]) -> None:
        self.words: dict[Hashable, list[tuple[int, Entry]]] = {}  # by their form
        self.taking: dict[str, list[tuple[int, Entry]]] = {}  # by each of their roles
        self.roles: dict[str, list[tuple[int, str]]] = {}  # the links, by their category
        for number, part in enumerate(parts, 1):
            if not isinstance(part, Entry):
                self.roles.setdefault(part[1], []).append((number, part[0]))
            elif not part.roles:
                self.words.setdefault(part.rule.form, []).append((number, part))
            else:
                for role in dict.fromkeys(part.roles):
                    self.taking.setdefault(role, []).append((number, part))


class _Hypergraph:
    """The symbols that one pair can have, and the steps that make each from one or two others."""

    def __init__(self, index: _PartFinder, words: Words, graph: RootedGraph) -> None:
        self.length = len(words)
        self.symbols: dict[Hashable, int] = {}
        self.words: dict[tuple[int, int, int, int], None] = {}  # symbol, part, width and start
        self.unary: dict[tuple[int, int, int], None] = {}  # symbol, part and the symbol below
        self.binary: dict[tuple[int, int, int, int], None] = {}  # symbol, part, left and right
        self._graph = graph
        for pieces in (False, True):
            self._fill(index, words, pieces)
        whole = self.symbols.get((TOP, (0,), (1 << len(graph.labels)) - 1))
        # The symbols of the right meaning and of any meaning, unless the right one is out of reach.
        self.roots = None if whole is None else (whole, self.symbols[TOP])

    def _symbol(self, key: Hashable) -> int:
        return self.symbols.setdefault(key, len(self.symbols))

    def _fill(self, index: _PartFinder, words: Words, pieces: bool) -> None:
        """Adds the plain symbols or, with `pieces`, those for pieces of the right meaning."""
        found: dict[str, dict[_Submeaning, int]] = {}
        agenda: dict[tuple[str, _Submeaning], None] = {}
        queue: list[tuple[str, _Submeaning]] = []
        matches: dict[int, list[tuple[_Assignment, int]]] = {}

        def symbol(name: str, piece: _Submeaning) -> int:
            if (name, piece) not in agenda:
                agenda[name, piece] = None
                queue.append((name, piece))
            return self._symbol((name, *piece) if piece[1] else name)

        def rows(number: int, entry: Entry, new: int = -1) -> Iterator[tuple[int, tuple[int, ...]]]:
            """Each symbol that it makes, with those of its slots. One of them is `new`."""
            if number not in matches:
                matches[number] = self._matches(entry) if pieces else [({}, 0)]
            partial = [(bindings, mask, tuple[int, ...]()) for bindings, mask in matches[number]]
            for role, names in zip(entry.roles, entry.rule.slots, strict=True):
                partial = [
                    (more, mask | other, (*row, child))
                    for bindings, mask, row in partial
                    for (args, other), child in found.get(role, {}).items()
                    if not mask & other and (more := _bound(bindings, names, args)) is not None
                ]
            for bindings, mask, row in partial:
                if new in row or not row:
                    args = tuple([bindings[name] for name in entry.rule.args if name in bindings])
                    yield symbol(entry.category, (args, mask)), row

        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                for number, entry in index.words.get(words[start:end], ()):
                    for made, _ in rows(number, entry):
                        self.words[made, number, end - start, start] = None
        for name, piece in queue:
            if len(self.symbols) > MAX_SYMBOLS:
                return
            found.setdefault(name, {})[piece] = below = symbol(name, piece)
            for number, role in index.roles.get(name, ()):
                self.unary[symbol(role, piece), number, below] = None
            for number, entry in index.taking.get(name, ()):
                if all(role in found for role in entry.roles):
                    for made, row in rows(number, entry, below):
                        self._add(made, number, row)

    def _add(self, made: int, number: int, row: tuple[int, ...]) -> None:
        """A row of three or more symbols is cut into binary steps."""
        if len(row) == 1:
            self.unary[made, number, row[0]] = None
        elif len(row) == 2:
            self.binary[made, number, row[0], row[1]] = None
        else:
            self._add(first := self._symbol(row[:-1]), 0, row[:-1])
            self._add(made, number, (first, row[-1]))

    def _matches(self, entry: Entry) -> list[tuple[_Assignment, int]]:
        """Where its predicates are in the right meaning."""
        graph, found = self._graph, [(_Assignment(), 0)]
        for label, names in parts_of(entry.rule):
            found = [
                (more, mask | 1 << i)
                for bindings, mask in found
                for i, other in enumerate(graph.labels)
                if other == label and not mask >> i & 1
                if (more := _bound(bindings, names, graph.places[i])) is not None
            ]
        return found

    def levels(self) -> list[int]:
        """The level of each symbol, which is above those that unary steps make it from."""
        below: list[list[int]] = [[] for _ in self.symbols]
        for made, _, child in self.unary:
            below[made].append(child)
        levels = [-1] * len(below)

        def level(symbol: int) -> int:
            if levels[symbol] < 0:
                levels[symbol] = max(map(level, below[symbol]), default=-1) + 1
            return levels[symbol]

        return [*map(level, range(len(below)))]


def _bound(
    bindings: _Assignment, names: Sequence[Var], values: Sequence[int]
) -> _Assignment | None:
    """The bindings with these added, or None if they clash."""
    more = dict(bindings)
    for name, value in zip(names, values, strict=False):
        if more.setdefault(name, value) != value:
            return None
    return more


class _Sum:
    """Adds rows to a table at given places, among which there are repeats."""

    def __init__(self, places: Ints) -> None:
        self._order = np.argsort(places, kind="stable")
        self._places, self._starts = np.unique(places[self._order], return_index=True)

    def add(self, table: Floats, rows: Floats) -> None:
        table[self._places] += np.add.reduceat(rows[self._order], self._starts)


_Level: TypeAlias = tuple[Ints, Ints, Ints, _Sum, _Sum]  # unary steps: above, part and below


class _InsideOutside:
    """The sums over the derivations of some pairs, whose hypergraphs are laid side by side."""

    def __init__(self, hypergraphs: Sequence[_Hypergraph]) -> None:
        offsets = np.cumsum([0, *(len(x.symbols) for x in hypergraphs)])

        def joined(rows: Sequence[Iterable[tuple[int, ...]]], moved: list[int]) -> Ints:
            """All pairs' steps as columns. `moved` marks those with symbols, to be renumbered."""
            shifted = zip(rows, offsets, strict=False)
            arrays = [
                np.array([*x], np.intp).reshape(-1, len(moved)) + n * np.array(moved)
                for x, n in shifted
            ]
            return np.concatenate(arrays).T

        self._size, self._length = int(offsets[-1]), max(x.length for x in hypergraphs)
        self._lengths = np.array([x.length for x in hypergraphs])
        self._roots = (np.array([x.roots for x in hypergraphs]) + offsets[:-1, None]).T
        self._words = joined([x.words for x in hypergraphs], [1, 0, 0, 0])
        self._binary = joined([x.binary for x in hypergraphs], [1, 0, 1, 1])
        self._sums = [_Sum(self._binary[i]) for i in (0, 2, 3)]
        unary = joined([x.unary for x in hypergraphs], [1, 0, 1])
        levels = np.concatenate([x.levels() for x in hypergraphs])[unary[0]]
        # Many symbols only ever stand for one word, and wider spans need not look at them.
        wide = np.zeros(self._size, bool)
        wide[self._binary[0]] = wide[self._words[0, self._words[2] > 1]] = True
        # The unary steps, level by level: those for spans of one word, and those for wider spans.
        self._unary: tuple[list[_Level], list[_Level]] = [], []
        for level in np.unique(levels):
            steps = unary[:, levels == level]
            wider = steps[:, wide[steps[2]]]
            wide[wider[0]] = True
            for groups, (above, parts, below) in zip(self._unary, (steps, wider), strict=True):
                groups.append((above, parts, below, _Sum(above), _Sum(below)))

    def expected(self, factors: Floats, rivals: float) -> Floats:
        """The uses of each part in the right derivations, less `rivals` times those in all.

        `factors` has the exponential of each part's weight. Sums are by width, symbol and start.
        """
        n = self._length
        inside = [np.zeros((self._size, n + 1 - width)) for width in range(n + 1)]
        outside = [np.zeros_like(table) for table in inside]
        made, part, left, right = self._binary
        # The two halves of the binary steps, and what flows back to them, for each width.
        lefts, rights, products = [inside[0]], [inside[0]], [inside[0]]
        for width in range(1, n + 1):
            table, starts = inside[width], n + 1 - width
            a, b, _, at = self._words[:, self._words[2] == width]
            np.add.at(table, (a, at), factors[b])
            products.append(np.zeros((len(made), starts)))
            for k in range(1, width):
                products[width] += lefts[k][:, :starts] * rights[width - k][:, k:]
            self._sums[0].add(table, products[width] * factors[part, None])
            for _, parts, below, upwards, _ in self._unary[width > 1]:
                upwards.add(table, table[below] * factors[parts, None])
            lefts.append(table[left])
            rights.append(table[right])

        for length, roots in zip(self._lengths, self._roots.T, strict=True):
            if (totals := inside[length][roots, 0]).all():  # the order of the words may rule it out
                outside[length][roots, 0] = np.array([1, -rivals]) / totals
        to_lefts, to_rights = [[np.zeros_like(x) for x in side] for side in (lefts, rights)]
        uses = np.zeros(len(factors))
        for width in range(n, 0, -1):
            table, starts = outside[width], n + 1 - width
            self._sums[1].add(table, to_lefts[width])
            self._sums[2].add(table, to_rights[width])
            for above, parts, below, _, downwards in reversed(self._unary[width > 1]):
                flow = table[above] * factors[parts, None]
                uses += np.bincount(
                    parts, np.einsum("ij,ij->i", flow, inside[width][below]), len(uses)
                )
                downwards.add(table, flow)
            flow = table[made] * factors[part, None]
            uses += np.bincount(part, np.einsum("ij,ij->i", flow, products[width]), len(uses))
            for k in range(1, width):
                to_lefts[k][:, :starts] += flow * rights[width - k][:, k:]
                to_rights[width - k][:, k:] += flow * lefts[k][:, :starts]
            a, b, _, at = self._words[:, self._words[2] == width]
            uses += np.bincount(b, table[a, at] * factors[b], len(uses))
        return uses
