"""Finding which word stands for which predicate.

>>> from dsl import Notation
>>> from games.induction.graphs import graphs_of
>>> verbs = {"feed": "pasco", "wash": "lavo", "call": "voco"}
>>> nouns = {"cat": "felis", "dog": "canis", "fox": "vulpes"}
>>> pairs = {(v, "the", n): f"{verbs[v]}({nouns[n]})" for v in verbs for n in nouns}
>>> aligner = Aligner([*pairs], graphs_of([*map(Notation("term").read, pairs.values())]))
>>> sorted(aligner.links()[0].items())  # pasco is word 0 of "feed the cat", and felis is word 2
[(0, 0), (1, 2)]

In the model, each predicate has a place in the utterance, near that of its parent. It is a hidden
Markov model (Vogel et al. 1996) on a tree, and the distance from parent to child is a *jump*. That
tells the two "red"s of "the red cube behind the red ball" apart. A predicate says the word in its
place or is silent, no two say the same word, and the other words come from a background.

EM fits the model, with belief propagation for the one-to-one links (Cromières and Kurohashi 2009).
Its parameters are kept in flat arrays, with a *cell* for each label and word that occur together.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from games.induction.graphs import RootedGraph
from games.induction.rules import Label, is_alike, pieces_of

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Alignment: TypeAlias = dict[int, int]  # from predicates to the places of their words
Says: TypeAlias = dict[tuple[Label, str], float]  # the probability of a word, given a label

MUTE: Label = ("",)  # stands in for a predicate that gets no word
BATCH = 1000  # pairs of much the same length, which are worked on as one array
ROUNDS_WITHOUT_PLACES, ROUNDS_WITH_PLACES = 5, 7  # of EM
IMPLIED = 0.85  # a clue implies a label if it comes with it so often
MAX_JUMP = 8  # words; longer jumps count as this long
JUMP_KINDS = 24  # the commonest kinds of edge each have their own distribution of jumps
SPELLING = 1.0  # a word that is spelled like a predicate starts with the evidence of so many pairs
MAX_REPEATS = 6  # of one word or label in a pair, that are told apart in counting
# A leaf is linked on less belief than another predicate, and may be silent more often.
LEAF_BELIEF, LEAF_SILENCE = 0.05, 0.6
INNER_BELIEF, INNER_SILENCE = 0.7, 0.35


class _PairRows:
    """One row for each predicate of each pair, and one column for each place in the utterance."""

    def __init__(
        self, pairs: list[int], words: Sequence[list[int]], labels: Sequence[list[int]],
        graphs: Sequence[RootedGraph], kinds: Sequence[list[int]],
    ) -> None:  # fmt: skip
        self.pairs = pairs
        self.words = np.zeros((len(pairs), max(len(words[i]) for i in pairs)), np.intp)
        parents: list[int] = []
        depths: list[int] = []
        for row, i in enumerate(pairs):
            self.words[row, : len(words[i])] = words[i]
            offset = len(parents)
            for parent in graphs[i].parents:
                depths.append(depths[offset + parent] + 1 if parent >= 0 else 0)
                parents.append(offset + parent)
        sizes = [len(labels[i]) for i in pairs]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owners = np.repeat(np.arange(len(pairs)), sizes)
        self.labels = np.array([label for i in pairs for label in labels[i]])
        self.parents = np.array(parents)
        self.real = (self.words > 0)[self.owners]  # false for the padding after an utterance
        self.cells: Ints = np.zeros(0, np.intp)  # of each row's label with each word
        # The message to a predicate that a word is free, which is 1 if no other claims that word.
        self.free = np.ones(self.real.shape, np.float32)

        # The rows of one depth and kind of edge pass their messages in one product of matrices.
        keys = np.array(depths) * (JUMP_KINDS + 1) + [kind for i in pairs for kind in kinds[i]]
        order = np.argsort(keys, kind="stable")
        self.groups = []
        for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            if keys[rows[0]] > JUMP_KINDS:  # a root has no edge
                above = self.parents[rows]
                share_a_parent = len(np.unique(above)) < len(above)
                self.groups.append(
                    (int(keys[rows[0]]) % (JUMP_KINDS + 1), rows, above, share_a_parent)
                )
        places = np.arange(self.words.shape[1])
        self.jumps = np.clip(places[None, :] - places[:, None], -MAX_JUMP, MAX_JUMP) + MAX_JUMP


class Aligner:
    """Fits the model to a corpus. `links` and `says` give what it has found."""

    def __init__(self, utterances: Sequence[Sequence[str]], graphs: Sequence[RootedGraph]) -> None:
        self._words: dict[str, int] = {"": 0}
        self._labels: dict[Label, int] = {MUTE: 0}
        words = [[self._words.setdefault(w, len(self._words)) for w in u] for u in utterances]
        labels = [
            [self._labels.setdefault(x, len(self._labels)) for x in some]
            for some in _speaking(graphs, utterances)
        ]
        kinds = _edge_kinds(graphs)
        order = sorted(range(len(graphs)), key=lambda i: len(words[i]))
        self._batches = [
            _PairRows(order[i : i + BATCH], words, labels, graphs, kinds)
            for i in range(0, len(order), BATCH)
        ]
        size = len(self._words)
        found = [
            np.unique(b.labels[:, None] * size + b.words[b.owners], return_inverse=True)
            for b in self._batches
        ]
        cells = np.unique(np.concatenate([keys for keys, _ in found]))
        for batch, (keys, places) in zip(self._batches, found, strict=True):
            batch.cells = np.searchsorted(cells, keys)[places].reshape(batch.real.shape)
        self._label_of, self._word_of = cells // size, cells % size
        self._pairs = len(graphs)
        # How often each word is heard, and each label meant.
        self._heard = np.bincount(np.concatenate(words), minlength=size).astype(float)
        self._meant = np.bincount(np.concatenate(labels), minlength=len(self._labels)).astype(float)
        correlations, plausible = self._associations(words, labels)
        self._prior = SPELLING * self._spelled_alike()
        # A pair of one word and one predicate, as in a list of names, is as good as a spelling.
        for row, meant in zip(words, labels, strict=True):
            if len(row) == 1 == np.count_nonzero(meant):
                self._prior[np.searchsorted(cells, max(meant) * size + row[0])] = SPELLING
        self._allowed = plausible | (self._prior > 0)
        self._jumps = np.tile(
            0.5 ** np.abs(np.arange(-MAX_JUMP, MAX_JUMP + 1)), (JUMP_KINDS + 1, 1)
        )
        # The first guess links half the uses of each word, to the labels that it correlates with.
        guess = np.clip(correlations, 0.01, 1) ** 2 * self._allowed
        guess *= (self._heard / 2 / (np.bincount(self._word_of, guess) + 1e-9))[self._word_of]
        self._estimate(guess)
        for turn in range(ROUNDS_WITHOUT_PLACES + ROUNDS_WITH_PLACES):
            self._fit(with_places=turn >= ROUNDS_WITHOUT_PLACES)

    def _spelled_alike(self) -> Floats:
        """1 for each cell whose word is spelled like its label, and 0 for the others."""
        words = [*self._words]
        pieces = [" ".join(pieces_of(label)) for label in self._labels]
        cells = zip(self._label_of.tolist(), self._word_of.tolist(), strict=True)
        return np.array([is_alike(words[w], pieces[label]) for label, w in cells], float)

    def _associations(
        self, words: list[list[int]], labels: list[list[int]]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """For each cell, how well label and word correlate, and whether they may be linked.

        They must occur together more often than by chance. Otherwise a label that is in every
        meaning would be taken to say the full stop.
        """
        label, word, pairs = self._label_of, self._word_of, self._pairs
        together = np.zeros(len(label))  # the pairs that have both, a second time if both twice
        both = np.zeros(len(label))  # the same, with each pair counted once
        for batch in self._batches:
            times = (batch.words[:, :, None] == batch.words[:, None, :]).sum(2)[batch.owners]
            keys = batch.owners * len(self._labels) + batch.labels
            _, twins, copies = np.unique(keys, return_inverse=True, return_counts=True)
            shares = 1 / np.maximum(times, copies[twins][:, None])
            together += np.bincount(batch.cells.ravel(), shares.ravel(), len(label))
            shares = 1 / (times * copies[twins][:, None])
            both += np.bincount(batch.cells.ravel(), shares.ravel(), len(label))
        with_label = _at_least(labels, len(self._labels))[label]
        with_word = _at_least(words, len(self._words))[word]
        by_chance, heard = (with_label * with_word).sum(1) / pairs, self._heard[word] + 1e-9
        excess = (together - by_chance) * (word > 0) * (label > 0)
        # The excess in standard deviations, and the best of those for each word.
        scores = excess / np.sqrt(by_chance * np.maximum(1 - by_chance / heard, 0.05) + 1e-9)
        best = np.zeros(len(self._words))
        np.maximum.at(best, word, scores)
        # The label is mostly there when the word is, or far more often than it otherwise is.
        implied = excess > 0.5 * (1.05 * heard - by_chance)
        favoured = (together > 3 * by_chance) & (excess > 0.1 * heard)
        near_best = scores >= np.minimum(best[word] / 3, best[word] - 3)
        # A word may have other uses too, if the label is hardly ever without it.
        has_label, has_word = with_label[:, 0], with_word[:, 0]
        elsewhere = (has_word - both) / np.maximum(pairs - has_label, 1)
        needed = (both - 1 >= 0.9 * has_label) & (elsewhere < 0.75) & (word > 0) & (label > 0)
        allowed = (implied | favoured) & near_best | needed & (has_label < 0.9 * pairs)
        return excess / np.sqrt(heard * (self._meant[label] + 1e-9)), allowed

    def _estimate(self, links: Floats) -> None:
        """The M step: from the expected links, the smoothed chance of each word, and of silence."""
        spoken = np.bincount(self._label_of, links)
        silent = np.maximum(self._meant - spoken, 0) + 0.02 * self._meant + 0.1
        said = links + self._prior + 1e-4 * self._allowed
        totals = np.bincount(self._label_of, said) + silent
        self._says, self._silent = said / totals[self._label_of], silent / totals
        idle = np.maximum(self._heard - np.bincount(self._word_of, links), 0)
        self._background = (idle + 0.01 * self._heard + 0.1) / self._pairs  # uses per utterance

    def _fit(self, with_places: bool) -> None:
        """One round of EM."""
        links, jumps = np.zeros(len(self._says)), np.zeros_like(self._jumps)
        for batch in self._batches:
            beliefs = self._beliefs(batch, jumps if with_places else None)
            links += np.bincount(batch.cells.ravel(), beliefs.ravel(), len(links))
        self._estimate(links)
        if with_places:
            # Each kind of edge gets five more jumps, spread as those of all kinds are.
            jumps += 5 * (jumps.sum(0) + 1) / (jumps.sum() + jumps.shape[1])
            self._jumps = jumps / jumps.sum(1, keepdims=True)
            self._jumps[:, [0, -1]] /= MAX_JUMP / 2  # these stand for all the longer jumps too

    def _beliefs(self, batch: _PairRows, jumps: Floats | None) -> Floats:
        """The E step: the probability that each predicate says each word.

        With `jumps`, the places count too, and the expected jumps are added to that table.
        """
        lengths = batch.real.sum(1, keepdims=True)
        by_cell = self._says / self._silent[self._label_of] / self._background[self._word_of]
        odds = by_cell[batch.cells]
        if jumps is not None:
            factors = batch.real + odds * batch.free * lengths
            odds *= _normalised(self._places(batch, factors, jumps) / (factors + 1e-300)) * lengths
        for _ in range(2):  # the predicates compete for the words; sqrt damps the messages
            weights = odds * batch.free
            claims = odds / (1 + np.maximum(weights.sum(1, keepdims=True) - weights, 0))
            rivals = np.add.reduceat(claims, batch.starts)[batch.owners] - claims
            batch.free[:] = np.sqrt(batch.free / (1 + np.maximum(rivals, 0)))
        weights = odds * batch.free
        return weights / (1 + weights.sum(1, keepdims=True))  # type: ignore[no-any-return]

    def _places(self, batch: _PairRows, factors: Floats, jumps: Floats) -> Floats:
        """The probability that each predicate is in each place: inside and outside on the tree."""
        inside, steps = _normalised(factors), self._jumps[:, batch.jumps]
        messages = []
        for kind, rows, parents, share_a_parent in reversed(batch.groups):
            inside[rows] = below = _normalised(inside[rows])
            messages.append((below, sent := below @ steps[kind].T))
            if share_a_parent:
                np.multiply.at(inside, parents, sent)
            else:
                inside[parents] *= sent
        places = _normalised(inside)
        expected = np.zeros_like(steps)
        for kind, rows, parents, _ in batch.groups:
            below, sent = messages.pop()
            outside = places[parents] / (sent + 1e-300)
            places[rows] = below * (outside @ steps[kind])
            expected[kind] += outside.T @ below
        for kind, seen in enumerate(expected * steps):
            jumps[kind] += np.bincount(batch.jumps.ravel(), seen.ravel(), jumps.shape[1])
        return places

    def says(self) -> Says:
        """P(word | label), where it is not negligible."""
        labels, words = [*self._labels], [*self._words]
        kept = np.flatnonzero(self._says > 1e-3)
        return {
            (labels[self._label_of[i]], words[self._word_of[i]]): float(self._says[i]) for i in kept
        }

    def links(self) -> list[Alignment]:
        """The alignment of each pair. The likeliest links are taken first."""
        found: list[Alignment] = [{} for _ in range(self._pairs)]
        is_leaf = np.array([label.count(None) == 1 for label in self._labels])
        least = np.where(is_leaf, LEAF_BELIEF, INNER_BELIEF)
        least[self._silent > np.where(is_leaf, LEAF_SILENCE, INNER_SILENCE)] = np.inf
        for batch in self._batches:
            beliefs = self._beliefs(batch, np.zeros_like(self._jumps))
            rows, places = np.nonzero(beliefs > least[batch.labels][:, None])
            order = np.argsort(-beliefs[rows, places], kind="stable")
            rows, places = rows[order], places[order]
            owners = batch.owners[rows]
            predicates = rows - batch.starts[owners]
            for row, predicate, place in np.stack([owners, predicates, places], 1).tolist():
                links = found[batch.pairs[row]]
                if predicate not in links and place not in links.values():
                    links[predicate] = place
        return found


def _at_least(rows: Sequence[list[int]], size: int) -> Floats:
    """For each number below `size`, how many rows have it at least once, twice and so on."""
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    keys, times = np.unique(owners * size + np.concatenate(rows), return_counts=True)
    return np.stack([np.bincount(keys % size, times > n, size) for n in range(MAX_REPEATS)], 1)


def _speaking(
    graphs: Sequence[RootedGraph], utterances: Sequence[Sequence[str]]
) -> list[list[Label]]:
    """The labels, with `MUTE` for each that its parent or a leaf under it all but implies.

    Such a predicate needs no word of its own, and would only take some word that is near.
    """
    # Each clue comes with the predicate that it may imply, or with -1 if it is only to be counted.
    clues: list[list[tuple[int, Hashable]]] = []
    for graph, words in zip(graphs, utterances, strict=True):
        some: list[tuple[int, Hashable]] = []
        clues.append(some)
        for i, (parent, label) in enumerate(zip(graph.parents, graph.labels, strict=True)):
            if parent < 0 or graph.heads[parent] != graph.heads[i]:
                place = graph.place_of(i)
                if not graph.is_leaf(i):
                    # The top of a listed name says nothing about the top of a sentence.
                    some += [(i, place)] * (parent >= 0 or len(words) > 2)
                elif parent >= 0:
                    some += [(-1, place), (parent, label)]
    seen = Counter(clue for some in clues for _, clue in some)
    both = Counter(
        (clue, g.labels[i])
        for g, some in zip(graphs, clues, strict=True)
        for i, clue in some
        if i >= 0
    )
    implied = {key for key, times in both.items() if times - 1 >= IMPLIED * seen[key[0]]}
    found = [[*graph.labels] for graph in graphs]
    for labels, some in zip(found, clues, strict=True):
        for i, clue in some:
            if (clue, labels[i]) in implied and i >= 0:
                labels[i] = MUTE
    return found


def _edge_kinds(graphs: Sequence[RootedGraph]) -> list[list[int]]:
    """The kind of each predicate's edge to its parent, as a number up to `JUMP_KINDS`.

    It goes by the argument that a first branch fills, and by the label of a later branch.
    """
    edges = [[g.place_of(i) or (label, -1) for i, label in enumerate(g.labels)] for g in graphs]
    common = Counter(edge for some in edges for edge in some).most_common(JUMP_KINDS)
    numbers = {edge: i for i, (edge, _) in enumerate(common)}
    return [[numbers.get(edge, JUMP_KINDS) for edge in some] for some in edges]


def _normalised(rows: Floats) -> Floats:
    return rows / (rows.sum(1, keepdims=True) + 1e-300)  # type: ignore[no-any-return]
