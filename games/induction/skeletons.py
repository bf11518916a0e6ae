"""What loose constructions are made from: the sketches of a corpus, less their words.

The sketch `[largest [X]]` has the *skeleton* "a cue of `largest`, then a phrase in the first place
of `largest`". The survey counts skeletons, and which words were their cues or stood near those.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple, TypeAlias

from fcg.logic import Var
from games.induction.anchors import Anchor
from games.induction.cutting import Sketch
from games.induction.graphs import Graph
from games.induction.rules import Label, Rule, Words, canonical, label_of, parts_of

Place: TypeAlias = tuple[Label, int]  # an argument of a predicate

WHOLE: Place = (("whole",), 0)
MAX_WORDS = 25  # of a pair that helps to set the weights


class Kind(NamedTuple):
    """What a phrase shows of its meaning."""

    top: Label | Place  # its predicate or, for a name, the place that it is heard in
    hole: Place | None = None  # the argument that it lacks
    silent: bool = False


class Slot(NamedTuple):
    """For a cue of a label, or for a phrase in a place, or for one whose top is passed on."""

    cue: Label | None = None
    place: Place | None = None
    top: Label | Place | None = None
    hole: Place | None = None


class Skeleton(NamedTuple):
    rule: Rule
    slots: tuple[Slot, ...]
    kind: Kind


class Survey:
    def __init__(self, pairs: Iterable[tuple[Words, Graph, Sketch]]) -> None:
        self.skeletons = Counter[Skeleton]()
        self.governed = Counter[
            tuple[Place, Label | Place]
        ]()  # the tops of the phrases in each place
        self.leaves = Counter[tuple[Rule, Place]]()
        self.cues = Counter[tuple[Label, str]]()
        self.near = Counter[tuple[Label | Place, str, bool]]()  # a host, a word, and if it follows
        self.idle, self.heard, self.meant = Counter[str](), Counter[str](), Counter[Label]()
        self.examples: list[tuple[Words, Graph]] = []
        for pair in pairs:
            self._add(*pair)

    def _add(self, words: Words, graph: Graph, sketch: Sketch) -> None:
        hosts: list[tuple[Anchor, Label | Place]] = []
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
        place: Place,
        words: Words,
        graph: Graph,
        hosts: list[tuple[Anchor, Label | Place]],
    ) -> Kind:
        rule, first = sketch.rule, sketch.parts[0] if sketch.parts else None
        if rule.is_word and isinstance(first, Anchor):
            self.leaves[rule._replace(form=words[first.start : first.end], types=()), place] += 1
            hosts.append((first, place))
            return Kind(place)
        # The place of each variable, by the rule's own predicates or else by a constituent's hole.
        places: dict[Var, Place] = {
            x: (label, i) for label, names in parts_of(rule) for i, x in enumerate(names) if not i
        }
        own = dict(places)
        places |= {
            x: (label, i) for label, names in parts_of(rule) for i, x in enumerate(names) if i
        }
        children = [part for part in sketch.parts if isinstance(part, Sketch)]
        slots = [Slot()] * len(children)
        top: Label | Place | None = own[rule.args[0]][0] if rule.args[0] in own else None
        for i in sorted(range(len(children)), key=lambda i: (-len(rule.slots[i]), -i)):
            head, *rest = rule.slots[i]
            passes = top is None and head == rule.args[0]
            at = place if passes else places.get(head, (("and",), i))
            kind = self._visit(children[i], at, words, graph, hosts)
            places |= {rest[0]: kind.hole} if rest and kind.hole else {}
            if passes:
                top, slots[i] = kind.top, Slot(top=kind.top, hole=kind.hole)
            else:
                slots[i] = Slot(place=at, hole=kind.hole)
                self.governed[at, kind.top] += 1
        row, args = [], []
        for part, item in zip(sketch.parts, rule.form, strict=True):
            if isinstance(part, Anchor):
                label = graph.labels[part.predicates.bit_length() - 1]
                self.cues.update((label, word) for word in words[part.start : part.end])
                hosts.append((part, label))
            row.append(Slot(cue=label) if isinstance(part, Anchor) else slots[int(item)])
            args.append(() if isinstance(part, Anchor) else rule.slots[int(item)])
        hole = places.get(rule.args[1]) if len(rule.args) > 1 else None
        kind = Kind(top or ("and",), hole, len(row) == 1 and not row[0].cue)
        if row:
            bare = canonical(range(len(row)), parts_of(rule), rule.args, args, lambda _: "")
            self.skeletons[Skeleton(bare, tuple(row), kind)] += 1
        return kind

    def general_skeletons(self) -> list[Skeleton]:
        """Those that recur or are simple, and their like: with a cue, with the parts in the other
        order, or with another top or hole passed on."""
        found: dict[Skeleton, None] = {}
        passed: dict[Skeleton, tuple[dict[Label | Place, None], dict[Place | None, None]]] = {}
        for skeleton, times in self.skeletons.items():
            rule, slots, kind = skeleton
            complex_ = sum(label.count(None) > 1 for label, _ in parts_of(rule)) > 1
            if times > 1 or not (complex_ or kind.silent):
                found[skeleton] = None
            if kind.silent and len(rule.meaning) == 1:
                slots = (Slot(cue=label_of(rule.meaning[0])), *slots)
                rule = canonical((0, 1), parts_of(rule), rule.args, ((), *rule.slots), lambda _: "")
                found[Skeleton(rule, slots, kind := kind._replace(silent=False))] = None
            if len(slots) == 2 and not complex_ and any(slot.cue for slot in slots):
                turned = canonical(
                    (0, 1), parts_of(rule), rule.args, rule.slots[::-1], lambda _: ""
                )
                found[Skeleton(turned, slots[::-1], kind)] = None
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


def _with(skeleton: Skeleton, top: Label | Place, old: Place, new: Place | None) -> Skeleton:
    """With another hole in the constituent that has one, and another top if it passes that on."""
    rule, slots, kind = skeleton
    passes = any(slot.top for slot in slots)

    def moved(place: Place | None) -> Place | None:
        return new if place == old else place

    slots = tuple([Slot(x.cue, moved(x.place), x.top and top, moved(x.hole)) for x in slots])
    return Skeleton(rule, slots, Kind(top if passes else kind.top, moved(kind.hole), kind.silent))
