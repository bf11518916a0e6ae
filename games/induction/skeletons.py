"""What loose constructions are made from: the sketches of a corpus without their words.

The pair "name the largest of the states", `largest(state)` has the sketch `[largest [states]]`.
The census takes from it

    a skeleton    a cue of `largest`, and then a phrase as the argument of `largest`
    a cue         "largest", for the predicate `largest`
    a leaf        "states", as that argument
    governed      that argument had a leaf in it, and the whole utterance had `largest`
    near          "name" and "the" before the cue, and "of" and "the" after it and before the leaf

A cue or a leaf is a *host*, since the other words gather around it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple, TypeAlias

from fcg.logic import Var
from games.induction.anchors import Anchor
from games.induction.cutting import Sketch
from games.induction.graphs import RootedGraph
from games.induction.rules import Label, Rule, Words, canonical, label_of, parts_of

Argument: TypeAlias = tuple[Label, int]  # a predicate, and the number of one of its arguments

WHOLE: Argument = (("whole",), 0)  # what a whole utterance fills
MAX_WORDS = 25  # of a pair that helps to set the weights


class PhraseKind(NamedTuple):
    """What a phrase shows of its meaning."""

    top: Label | Argument  # its predicate or, for a name, the place that it is heard in
    hole: Argument | None = None  # the argument that it lacks
    silent: bool = False  # whether its predicate has no cue


class SkeletonSlot(NamedTuple):
    """A slot takes one of three things: a `cue` of a predicate, a phrase that fills the argument
    `place`, or a phrase whose `top` becomes the top of the whole. Such a phrase may have a `hole`.
    """

    cue: Label | None = None
    place: Argument | None = None
    top: Label | Argument | None = None
    hole: Argument | None = None


class Backbone(NamedTuple):
    """A rule that has slots for its cues too, and so no words."""

    rule: Rule
    slots: tuple[SkeletonSlot, ...]
    kind: PhraseKind


class Census:
    """Counts of all that the sketches of a corpus have."""

    def __init__(self, pairs: Iterable[tuple[Words, RootedGraph, Sketch]]) -> None:
        self.skeletons = Counter[Backbone]()
        # Each argument with the top of the phrase that filled it.
        self.governed = Counter[tuple[Argument, Label | Argument]]()
        self.leaves = Counter[tuple[Rule, Argument]]()
        self.cues = Counter[tuple[Label, str]]()
        # A host, a word near it, and whether the word follows.
        self.near = Counter[tuple[Label | Argument, str, bool]]()
        self.heard, self.meant = Counter[str](), Counter[Label]()
        self.idle = Counter[str]()  # the uses of each word outside the anchors
        self.examples: list[tuple[Words, RootedGraph]] = []
        for pair in pairs:
            self._add(*pair)

    def _add(self, words: Words, graph: RootedGraph, sketch: Sketch) -> None:
        hosts: list[tuple[Anchor, Label | Argument]] = []
        kind = self._visit(sketch, WHOLE, words, graph, hosts)
        if len(hosts) == 1 and len(words) <= hosts[0][0].end - hosts[0][0].start + 1:
            return  # an entry in a list of names
        self.governed[WHOLE, kind.top] += 1
        self.heard.update(words)
        self.meant.update(graph.labels)
        if len(words) <= MAX_WORDS:
            self.examples.append((words, graph))
        hosts.sort(key=lambda host: host[0].start)
        edges = [0, *(x for anchor, _ in hosts for x in (anchor.start, anchor.end)), len(words)]
        gaps = [words[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
        self.idle.update(word for gap in gaps for word in gap)
        for i, (_, host) in enumerate(hosts):
            self.near.update(
                (host, word, side) for side in (False, True) for word in gaps[i + side]
            )

    def _visit(
        self,
        sketch: Sketch,
        place: Argument,
        words: Words,
        graph: RootedGraph,
        hosts: list[tuple[Anchor, Label | Argument]],
    ) -> PhraseKind:
        """Counts a phrase that fills `place`, and those in it. Their anchors go to `hosts`."""
        rule, first = sketch.rule, sketch.parts[0] if sketch.parts else None
        if rule.is_word and isinstance(first, Anchor):
            self.leaves[rule._replace(form=words[first.start : first.end], types=()), place] += 1
            hosts.append((first, place))
            return PhraseKind(place)
        # The argument that each variable fills, in the rule's own predicates or in a part's hole.
        places: dict[Var, Argument] = {
            x: (label, i) for label, names in parts_of(rule) for i, x in enumerate(names) if not i
        }
        own = dict(places)
        places |= {
            x: (label, i) for label, names in parts_of(rule) for i, x in enumerate(names) if i
        }
        children = [part for part in sketch.parts if isinstance(part, Sketch)]
        slots = [SkeletonSlot()] * len(children)
        top: Label | Argument | None = own[rule.args[0]][0] if rule.args[0] in own else None
        # A part with a hole goes first, since its hole says which argument another part fills.
        for i in sorted(range(len(children)), key=lambda i: (-len(rule.slots[i]), -i)):
            head, *rest = rule.slots[i]
            passes = top is None and head == rule.args[0]
            at = place if passes else places.get(head, (("and",), i))
            kind = self._visit(children[i], at, words, graph, hosts)
            places |= {rest[0]: kind.hole} if rest and kind.hole else {}
            if passes:
                top, slots[i] = kind.top, SkeletonSlot(top=kind.top, hole=kind.hole)
            else:
                slots[i] = SkeletonSlot(place=at, hole=kind.hole)
                self.governed[at, kind.top] += 1
        row, args = [], []
        for part, item in zip(sketch.parts, rule.form, strict=True):
            if isinstance(part, Anchor):
                label = graph.labels[part.predicates.bit_length() - 1]
                self.cues.update((label, word) for word in words[part.start : part.end])
                hosts.append((part, label))
            row.append(SkeletonSlot(cue=label) if isinstance(part, Anchor) else slots[int(item)])
            args.append(() if isinstance(part, Anchor) else rule.slots[int(item)])
        hole = places.get(rule.args[1]) if len(rule.args) > 1 else None
        kind = PhraseKind(top or ("and",), hole, len(row) == 1 and not row[0].cue)
        if row:
            bare = canonical(range(len(row)), parts_of(rule), rule.args, args, lambda _: "")
            self.skeletons[Backbone(bare, tuple(row), kind)] += 1
        return kind

    def general_skeletons(self) -> list[Backbone]:
        """The skeletons that recur or are simple, and variants that the corpus may lack.

        A silent predicate may get a cue, a cue may change sides with its phrase, and a skeleton
        that passes on a top or a hole may pass on any that its like have.
        """
        found: dict[Backbone, None] = {}
        passed: dict[
            Backbone, tuple[dict[Label | Argument, None], dict[Argument | None, None]]
        ] = {}
        for skeleton, times in self.skeletons.items():
            rule, slots, kind = skeleton
            is_compound = sum(label.count(None) > 1 for label, _ in parts_of(rule)) > 1
            if times > 1 or not (is_compound or kind.silent):
                found[skeleton] = None
            if kind.silent and len(rule.meaning) == 1:
                slots = (SkeletonSlot(cue=label_of(rule.meaning[0])), *slots)
                rule = canonical((0, 1), parts_of(rule), rule.args, ((), *rule.slots), lambda _: "")
                found[Backbone(rule, slots, kind := kind._replace(silent=False))] = None
            if len(slots) == 2 and not is_compound and any(slot.cue for slot in slots):
                turned = canonical(
                    (0, 1), parts_of(rule), rule.args, rule.slots[::-1], lambda _: ""
                )
                found[Backbone(turned, slots[::-1], kind)] = None
        for skeleton in found:
            holes = [slot.hole for slot in skeleton.slots if slot.hole]
            if len(holes) == 1:
                tops, lacking = passed.setdefault(_with(skeleton, WHOLE, holes[0], WHOLE), ({}, {}))
                tops[skeleton.kind.top] = lacking[holes[0]] = None
        for skeleton, (tops, lacking) in passed.items():
            found |= {
                _with(skeleton, top, WHOLE, hole): None for top, hole in product(tops, lacking)
            }
        return [*found]


def _with(
    skeleton: Backbone, top: Label | Argument, old: Argument, new: Argument | None
) -> Backbone:
    """The skeleton with the hole `new` in place of `old`, and with `top` if it passes one on."""
    rule, slots, kind = skeleton
    passes = any(slot.top for slot in slots)

    def moved(place: Argument | None) -> Argument | None:
        return new if place == old else place

    slots = tuple(
        [SkeletonSlot(x.cue, moved(x.place), x.top and top, moved(x.hole)) for x in slots]
    )
    return Backbone(
        rule, slots, PhraseKind(top if passes else kind.top, moved(kind.hole), kind.silent)
    )
