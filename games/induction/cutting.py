"""Cutting an aligned pair into the smallest phrases that its anchors allow (Galley et al. 2004).

With anchors on "red", "cube", "behind" and "ball", the cuts are

    how many [[[red] [[cubes]]] are [[behind] the [[[ball]]]]]

A phrase is a piece of the graph whose anchors stand together in the utterance. An anchored leaf is
a word of its own. The other words are not placed yet: see `wording`.

A phrase may have a *hole*: a second arg, for a variable that another phrase supplies. There are two
reasons for one.

- In `filter(filter(behind(ball), cube), red)` the filters are a *stack* of modifiers. They are cut
  off as one phrase, "red cubes", which is then the same whatever it is applied to.
- In "there is a ball; how many cubes are behind it", the deepest phrase is *displaced*. The rest
  is a phrase with a hole for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from fcg.root import bits
from games.induction.alignment import IMPLIED
from games.induction.anchors import Anchor
from games.induction.graphs import RootedGraph, VariableTypes
from games.induction.rules import Label, Part, Rule, Words, canonical

JOINER = "\0"  # between the words of one anchor


class Sketch(NamedTuple):
    """A derivation whose rules have only their anchors for words."""

    rule: Rule  # each anchor is one part of its form, whatever its length
    parts: list[Sketch | Anchor]
    start: int
    end: int


class _Piece(NamedTuple):
    predicates: int
    top: int  # its own variable


class _Split(NamedTuple):
    own: int  # the predicates of the top rule
    children: list[_Piece]
    crossed: bool = False  # the top rule has taken in a phrase whose words are not together


def sketches_of(
    utterances: Sequence[Words],
    graphs: Sequence[RootedGraph],
    types: VariableTypes,
    anchors: Sequence[list[Anchor]],
) -> list[Sketch]:
    """The sketch of each pair."""
    places = [[graph.place_of(p) for p in range(len(graph.labels))] for graph in graphs]
    seen = Counter(place for some in places for place in some)
    both = Counter(
        x for g, some in zip(graphs, places, strict=True) for x in zip(some, g.labels, strict=True)
    )
    implied: set[Hashable] = {
        (place, label)
        for (place, label), times in both.items()
        if place and label.count(None) == 2 and times - 1 >= IMPLIED * seen[place]
    }
    # Being at the top implies a label such as `answer`. A listed name does not count for that.
    tops = Counter(g.labels[0] for g, words in zip(graphs, utterances, strict=True) if words[2:])
    implied |= {(None, label) for label, times in tops.items() if times >= IMPLIED * tops.total()}
    typed = [*map(types.of, graphs)]
    sources = _stacking(graphs, [*map(_modifiers, graphs, typed, anchors)])
    sketches = []
    for i, (words, graph, some) in enumerate(zip(utterances, graphs, places, strict=True)):
        fused = sum(
            [1 << p for p, x in enumerate(zip(some, graph.labels, strict=True)) if x in implied]
        )
        sketches.append(_Cutter(words, graph, typed[i], anchors[i], fused, sources[i]).sketch())
    return sketches


def _modifiers(
    graph: RootedGraph, types: Sequence[str], anchors: Sequence[Anchor]
) -> dict[int, int]:
    """From the variable that each modifier gives to the one that it takes.

    A modifier has no anchor. It takes a value of the type that it gives, and otherwise leaves.
    """
    anchored, found = sum([anchor.predicates for anchor in anchors]), {}
    for name, branches in enumerate(graph.branches):
        if len(branches) == 1 and not anchored >> branches[0] & 1:
            below = graph.dependents(branches[0])
            same = [x for x in below if types[x] == types[name]]
            others = [p for x in below if x not in same for p in graph.branches[x]]
            if len(same) == 1 and others and all(map(graph.is_leaf, others)):
                found[name] = same[0]
    return found


def _stacking(
    graphs: Sequence[RootedGraph], modifiers: list[dict[int, int]]
) -> list[dict[int, int]]:
    """Those of the modifiers whose predicate is mostly used in stacks of two or more."""
    uses = Counter(label for graph in graphs for label in graph.labels)
    stacked = Counter[Label]()
    labels = [
        {name: graph.labels[graph.branches[name][0]] for name in some}
        for graph, some in zip(graphs, modifiers, strict=True)
    ]
    for some, label in zip(modifiers, labels, strict=True):
        names = {x for a, b in some.items() if label[a] == label.get(b) for x in (a, b)}
        stacked.update([label[name] for name in names])
    return [
        {a: b for a, b in some.items() if 2 * stacked[label[a]] > uses[label[a]]}
        for some, label in zip(modifiers, labels, strict=True)
    ]


class _Cutter:
    """Cuts one pair. Sets of predicates are bits, and variables are numbers.

    A `fused` predicate stays with its parent, which implies it, unless a word says it. `modifiers`
    lead from the variable that each gives to the one that it takes.
    """

    def __init__(
        self,
        words: Sequence[str],
        graph: RootedGraph,
        types: Sequence[str],
        anchors: Sequence[Anchor],
        fused: int,
        modifiers: Mapping[int, int],
    ) -> None:
        self._modifiers = modifiers
        self._known_splits: dict[_Piece, _Split] = {}
        self._known_args: dict[_Piece, list[int]] = {}
        self._words, self._graph, self._types, self._anchors = words, graph, types, anchors
        self._anchored = sum([anchor.predicates for anchor in anchors])
        self._whole_anchors = {anchor.predicates for anchor in anchors}
        self._fused = fused & ~self._anchored
        self._touching = [0] * len(graph.branches)
        self._below = [0] * len(graph.branches)  # all that can be reached from each variable
        for predicate, places in enumerate(graph.places):
            for name in places:
                self._touching[name] |= 1 << predicate
        self._under = [0] * len(graph.labels)
        self._reach(0, 1)

    def _reach(self, name: int, above: int) -> int:
        graph = self._graph
        if not self._below[name]:
            for predicate in graph.branches[name]:
                under = 1 << predicate
                for dependent in graph.places[predicate]:
                    if not above >> dependent & 1:
                        under |= self._reach(dependent, above | 1 << dependent)
                self._under[predicate] = under
                self._below[name] |= under
        return self._below[name]

    def sketch(self) -> Sketch:
        return self._cut(_Piece((1 << len(self._graph.labels)) - 1, 0))

    def _args(self, piece: _Piece) -> list[int]:
        """Its own variable, and then its holes."""
        if (args := self._known_args.get(piece)) is None:
            inside, top = piece
            outside = ~inside
            holes = [i for i, x in enumerate(self._touching) if x & inside and x & outside]
            args = self._known_args[piece] = [top, *[name for name in holes if name != top]]
        return args

    def _span(self, predicates: int) -> tuple[int, int, bool]:
        """Where the anchors of some predicates start and end, and whether they are alone there."""
        own = [i for i, anchor in enumerate(self._anchors) if anchor.predicates & predicates]
        first, last = self._anchors[own[0]], self._anchors[own[-1]]
        return first.start, last.end, own[-1] - own[0] < len(own)

    def _cut(self, piece: _Piece) -> Sketch:
        own, children, _ = self._split(piece)
        if displaced := self._displaced(piece):
            own, children = (
                0,
                [displaced, _Piece(piece.predicates & ~displaced.predicates, piece.top)],
            )
        parts: list[Sketch | Anchor] = [a for a in self._anchors if a.predicates & own]
        placed = [(self._cut(child), child) for child in children]
        placed.sort(key=lambda pair: pair[0].start)
        parts += [sketch for sketch, _ in placed]
        parts.sort(key=lambda part: part.start)
        slots = iter(range(len(placed)))
        form: list[Part] = [
            JOINER.join(self._words[part.start : part.end]) if type(part) is Anchor else next(slots)
            for part in parts
        ]
        graph = self._graph
        rule = canonical(
            form,
            [(graph.labels[p], graph.places[p]) for p in bits(own)],
            self._args(piece),
            [self._args(child) for _, child in placed],
            self._types.__getitem__,
        )
        return Sketch(rule, parts, parts[0].start if parts else 0, parts[-1].end if parts else 0)

    def _displaced(self, piece: _Piece) -> _Piece | None:
        """A phrase that is said apart from its place, if the rest can be cut with a hole for it.

        The hole is passed up through rules without anchors, as that of "how many X" may be.
        """
        own, children, crossed = self._split(piece)
        if not children or len(self._args(piece)) > 1:
            return None
        if not crossed:
            if children[1:] or own & (self._anchored | self._fused):
                return None
            children = [*filter(None, [self._displaced(children[0])])]
        for child in sorted(children, key=lambda child: -child.predicates.bit_count()):
            rest = _Piece(piece.predicates & ~child.predicates, piece.top)
            if self._span(rest.predicates)[2] and len(self._args(rest)) == 2:
                _, smaller, still_crossed = self._split(rest)
                if smaller and not still_crossed:
                    return child
        return None

    def _split(self, piece: _Piece) -> _Split:
        if (split := self._known_splits.get(piece)) is None:
            split = self._known_splits[piece] = self._split_anew(piece)
        return split

    def _split_anew(self, piece: _Piece) -> _Split:
        inside, top = piece
        graph, anchored = self._graph, self._anchored
        if not inside & anchored or inside in self._whole_anchors:
            return _Split(inside, [])
        if unstacked := self._unstacked(piece):
            return _Split(inside & ~sum([child.predicates for child in unstacked]), unstacked)
        holes = self._args(piece)[1:]
        children: list[_Piece] = []
        left, crossed = inside, False
        branches = [p for p in graph.branches[top] if inside >> p & 1]
        if len(branches) > 1 and (peeled := self._peeled(piece, branches)) is not None:
            children.append(_Piece(inside & ~self._under[peeled], top))
            left, branches = inside & self._under[peeled], [peeled]
        stack = [(p, len(branches) > 1 or bool(children)) for p in reversed(branches)]
        while stack:
            predicate, has_siblings = stack.pop()
            if not left >> predicate & 1:
                continue
            if has_siblings and graph.is_leaf(predicate) and anchored >> predicate & 1:
                word = next(a for a in self._anchors if a.predicates >> predicate & 1).predicates
                children.append(_Piece(word, graph.heads[predicate]))
                left &= ~word
                continue
            left &= ~(1 << predicate)
            for name in graph.dependents(predicate):
                if not (below := self._below[name] & left) & anchored:
                    continue
                child = _Piece(below, name)
                together = self._span(below)[2]
                fused = any(self._fused >> p & 1 for p in graph.branches[name])
                if together and not fused and all(x in holes for x in self._args(child)[1:]):
                    children.append(child)
                    left &= ~below
                else:
                    crossed = crossed or not together
                    stack += [(p, True) for p in reversed(graph.branches[name])]
        return _Split(inside & ~sum([child.predicates for child in children]), children, crossed)

    def _unstacked(self, piece: _Piece) -> list[_Piece]:
        """The modifiers at the top of a piece and, if that has anchors, what they apply to."""
        inside, name = piece
        while name in self._modifiers and self._below[name] & inside:
            name = self._modifiers[name]
        source = _Piece(self._below[name] & inside, name)
        stack = _Piece(inside & ~source.predicates, piece.top)
        if not source.predicates or not stack.predicates & self._anchored:
            return []
        parts = [x for x in (stack, source) if x.predicates & self._anchored]
        apart = len(self._args(stack)) == 2 and all(self._span(x.predicates)[2] for x in parts)
        return parts if apart else []

    def _peeled(self, piece: _Piece, branches: list[int]) -> int | None:
        """The outermost branch. Those after the head word are nearer to it than those before."""
        inside, top = piece
        graph, anchored = self._graph, self._anchored
        spoken = {p: self._span(x) for p in branches if (x := self._under[p] & inside) & anchored}
        if silent := [p for p in branches if p not in spoken]:
            order = silent[::-1]
        else:
            order = sorted(spoken, key=spoken.__getitem__)
            heads = [p for p in order if graph.is_leaf(p)]
            if heads and heads[-1] == order[0]:
                order.reverse()
        for predicate in order:
            rest = _Piece(inside & ~self._under[predicate], top)
            whole = all(a.predicates & rest.predicates in (0, a.predicates) for a in self._anchors)
            together = whole and rest.predicates & anchored and self._span(rest.predicates)[2]
            if together and len(self._args(rest)) <= 2:
                return predicate
        return None
