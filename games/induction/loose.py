"""Loose constructions, for a corpus in which hardly two people put a thing alike.

A phrase such as "which X runs through Y" fails on "through which X does Y flow". A loose
construction has a slot for any *cue* of its predicate, and other words may gather around the cue:

    [through [which]] [[states] [[does [the [ohio]]] [flow]]]

Each word is linked to the predicates that it may be a cue of, and to those that it may stand near.
Each predicate is linked to those that it may govern. The links' weights decide between the many
readings, as in hybrid trees (Lu et al. 2008). These constructions never formulate.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import log
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from fcg.logic import Var
from games.induction.alignment import Says
from games.induction.anchors import Anchor
from games.induction.cutting import Sketch
from games.induction.graphs import Graph
from games.induction.inventory import TOP, WEAK, Entry, Link
from games.induction.names import Names
from games.induction.rules import Label, Rule, Words, canonical, label_of, parts_of, variable
from games.induction.training import Features, train
from games.induction.weights import without_circles

Place: TypeAlias = tuple[Label, int]  # an argument of a predicate
A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)

PRECEDENCE = 100.0  # the weight by which a loose analysis goes before one of phrases
LEAST_CUE = 0.1  # the uses that the alignment must expect of a word as a cue
LEAST_LIKELY = 0.03  # of a link that was never heard
LEAST_USED = 0.25  # the uses that training must leave to a word's link, or to a rule
MAX_WORDS, MAX_EXAMPLES = 25, 3000  # of the pairs that set the weights
# These features are log probabilities from the alignment, which training starts out by trusting.
EXPECTED: Features = dict.fromkeys(
    ["of its label", "of its word", "idle", ("link", "forward"), ("name", "backward")], 1.0
)
_WHOLE: Place = (("whole",), 0)
_NOTHING = Rule((0,), (), (), ((),))
_X = (variable(0),)


class _Kind(NamedTuple):
    """What a phrase shows of its meaning."""

    top: Label | Place  # its predicate or, for a name, the place that it is heard in
    hole: Place | None = None  # the argument that it lacks
    silent: bool = False


class _Slot(NamedTuple):
    """For a cue of a label, or for a phrase in a place, or for one whose top is passed on."""

    cue: Label | None = None
    place: Place | None = None
    top: Label | Place | None = None
    hole: Place | None = None


class _Skeleton(NamedTuple):
    rule: Rule
    slots: tuple[_Slot, ...]
    kind: _Kind


class Loose:
    """Gathers what may be from the sketches of the pairs, and then has it weighed."""

    def __init__(self, says: Says, pairs: Iterable[tuple[Words, Graph, Sketch]]) -> None:
        self._says, self._names = says, Names()
        self._named: dict[Hashable, str] = {}
        self._skeletons = Counter[_Skeleton]()
        self._governed = Counter[tuple[Place, Label | Place]]()
        self._leaves = Counter[tuple[Rule, Place]]()
        self._cues = Counter[tuple[Label, str]]()
        self._near = Counter[tuple[Label | Place, str, bool]]()
        self._idle, self._heard, self._meant = Counter[str](), Counter[str](), Counter[Label]()
        self._examples: list[tuple[Words, Graph]] = []
        self._entries: dict[Entry, Features] = {}
        self._links: dict[Link, Features] = {}
        for pair in pairs:
            self._add(*pair)

    def _add(self, words: Words, graph: Graph, sketch: Sketch) -> None:
        hosts: list[tuple[Anchor, Label | Place]] = []
        kind = self._visit(sketch, _WHOLE, words, graph, hosts)
        if len(hosts) == 1 and len(words) <= hosts[0][0].end - hosts[0][0].start + 1:
            return  # an entry in a list of names
        self._governed[_WHOLE, kind.top] += 1
        self._heard.update(words)
        self._meant.update(graph.labels)
        if len(words) <= MAX_WORDS:
            self._examples.append((words, graph))
        hosts.sort(key=lambda host: host[0].start)
        edges = [0, *(x for anchor, _ in hosts for x in (anchor.start, anchor.end)), len(words)]
        gaps = [words[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
        self._idle.update(word for gap in gaps for word in gap)
        for i, (_, host) in enumerate(hosts):
            self._near.update(
                (host, word, side) for side in (False, True) for word in gaps[i + side]
            )

    def _visit(
        self,
        sketch: Sketch,
        place: Place,
        words: Words,
        graph: Graph,
        hosts: list[tuple[Anchor, Label | Place]],
    ) -> _Kind:
        rule, first = sketch.rule, sketch.parts[0] if sketch.parts else None
        if rule.is_word and isinstance(first, Anchor):
            self._leaves[rule._replace(form=words[first.start : first.end], types=()), place] += 1
            hosts.append((first, place))
            return _Kind(place)
        # The place of each variable, by the rule's own predicates or else by a constituent's hole.
        places: dict[Var, Place] = {
            x: (label, i) for label, names in parts_of(rule) for i, x in enumerate(names) if not i
        }
        own = dict(places)
        places |= {
            x: (label, i) for label, names in parts_of(rule) for i, x in enumerate(names) if i
        }
        children = [part for part in sketch.parts if isinstance(part, Sketch)]
        slots = [_Slot()] * len(children)
        top: Label | Place | None = own[rule.args[0]][0] if rule.args[0] in own else None
        for i in sorted(range(len(children)), key=lambda i: (-len(rule.slots[i]), -i)):
            head, *rest = rule.slots[i]
            passes = top is None and head == rule.args[0]
            at = place if passes else places.get(head, (("and",), i))
            kind = self._visit(children[i], at, words, graph, hosts)
            places |= {rest[0]: kind.hole} if rest and kind.hole else {}
            if passes:
                top, slots[i] = kind.top, _Slot(top=kind.top, hole=kind.hole)
            else:
                slots[i] = _Slot(place=at, hole=kind.hole)
                self._governed[at, kind.top] += 1
        row, args = [], []
        for part, item in zip(sketch.parts, rule.form, strict=True):
            if isinstance(part, Anchor):
                label = graph.labels[part.predicates.bit_length() - 1]
                self._cues.update((label, word) for word in words[part.start : part.end])
                hosts.append((part, label))
            row.append(_Slot(cue=label) if isinstance(part, Anchor) else slots[int(item)])
            args.append(() if isinstance(part, Anchor) else rule.slots[int(item)])
        hole = places.get(rule.args[1]) if len(rule.args) > 1 else None
        kind = _Kind(top or ("and",), hole, len(row) == 1 and not row[0].cue)
        if row:
            bare = canonical(range(len(row)), parts_of(rule), rule.args, args, lambda _: "")
            self._skeletons[_Skeleton(bare, tuple(row), kind)] += 1
        return kind

    def weighed(
        self, names: Names, progress: Callable[[str], object]
    ) -> tuple[list[Entry], dict[Link, float]]:
        self._names = names
        skeletons = self._general_skeletons()
        for skeleton in skeletons:
            self._add_skeleton(skeleton)
        self._add_words({slot.cue: None for x in skeletons for slot in x.slots if slot.cue})
        self._add_government(skeletons)
        if not self._examples:
            return [], {}
        examples = self._examples[:: len(self._examples) // MAX_EXAMPLES + 1]
        weights, uses = train(self._entries, self._links, EXPECTED, examples, progress)
        words = {e.category for e in self._entries if not (e.roles or e.rule.meaning)}
        filler, fillers = self._name("filler", "role"), self._name("filler", "phrase")
        # What the right derivations hardly use would only crowd the chart. To pass over a word that
        # always meant something is still better than to fail.
        links = {}
        for link in self._links:
            if link[1] not in words or uses[link] >= LEAST_USED:
                links[link] = weights[link] + PRECEDENCE * (link[0] == TOP)
            elif link[0] == filler:
                links[link] = min(weights[link], 0) + WEAK - 0.01
        # Training adds up the two ways in which a word can come before a cue, and ranking does not.
        for role, word in links:
            if (role, fillers) in links and (filler, word) in links:
                links[role, word] = float(np.logaddexp(links[role, word], links[filler, word]))
        entries = [
            entry._replace(score=weights[entry])
            for entry in self._entries
            if uses[entry] >= LEAST_USED
            or len(entry.roles) < 2
            or max(map(len, entry.rule.slots)) > 1
        ]
        return _of_use(entries, links)

    def _general_skeletons(self) -> list[_Skeleton]:
        """Those that recur or are simple, and their like: with a cue, with the parts in the other
        order, or with another top or hole passed on."""
        found: dict[_Skeleton, None] = {}
        passed: dict[_Skeleton, tuple[dict[Label | Place, None], dict[Place | None, None]]] = {}
        for skeleton, times in self._skeletons.items():
            rule, slots, kind = skeleton
            complex_ = sum(label.count(None) > 1 for label, _ in parts_of(rule)) > 1
            if times > 1 or not (complex_ or kind.silent):
                found[skeleton] = None
            if kind.silent and len(rule.meaning) == 1:
                slots = (_Slot(cue=label_of(rule.meaning[0])), *slots)
                rule = canonical((0, 1), parts_of(rule), rule.args, ((), *rule.slots), lambda _: "")
                found[_Skeleton(rule, slots, kind := kind._replace(silent=False))] = None
            if len(slots) == 2 and not complex_ and any(slot.cue for slot in slots):
                turned = canonical(
                    (0, 1), parts_of(rule), rule.args, rule.slots[::-1], lambda _: ""
                )
                found[_Skeleton(turned, slots[::-1], kind)] = None
        for skeleton in found:
            holes = [slot.hole for slot in skeleton.slots if slot.hole]
            if len(holes) == 1:
                tops, lacking = passed.setdefault(
                    _with(skeleton, _WHOLE, holes[0], _WHOLE), ({}, {})
                )
                tops[skeleton.kind.top] = lacking[holes[0]] = None
        for skeleton, (tops, lacking) in passed.items():
            found |= {
                _with(skeleton, top, _WHOLE, hole): None for top, hole in product(tops, lacking)
            }
        return [*found]

    def _name(self, key: Hashable, ending: str) -> str:
        if (key, ending) not in self._named:
            self._named[key, ending] = self._names.after(_words_in(key), ending)
        return self._named[key, ending]

    def _entry(
        self, key: Hashable, rule: Rule, category: str, roles: Iterable[str], features: Features
    ) -> None:
        name = self._names.after(_words_in(key), "loose-cxn")
        self._entries[Entry(name, rule, category, tuple(roles), loose=True)] = features

    def _role(self, skeleton: _Skeleton, i: int) -> tuple[_Slot, str]:
        """A slot is told apart by its side of the cue."""
        cues = [at for at, slot in enumerate(skeleton.slots) if slot.cue]
        side = (
            "alone"
            if skeleton.kind.silent
            else ""
            if not cues
            else "before"
            if i < cues[0]
            else "after"
        )
        return skeleton.slots[i], side

    def _add_skeleton(self, skeleton: _Skeleton) -> None:
        rule, slots, kind = skeleton
        roles = [
            self._name(slot.cue, "cue") if slot.cue else self._name(self._role(skeleton, i), "role")
            for i, slot in enumerate(slots)
        ]
        shape = tuple([len(args) for args in rule.slots]), len(rule.args)
        features = Counter[Hashable]([skeleton, rule, ("shape", shape), ("top", kind.top, shape)])
        features.update(("label", label_of(predicate)) for predicate in rule.meaning)
        features["seldom", min(self._skeletons[skeleton], 2) // 2, kind.silent] = 1
        self._entry(kind.top, rule, self._name(kind, "phrase"), roles, features)

    def _add_words(self, labels: Iterable[Label]) -> None:
        word_of = {word: self._name(word, "word") for word in self._heard}
        for word, category in word_of.items():
            self._entry(word, Rule((word,), (), ()), category, (), {})
        filler, named = (
            self._name("filler", "role"),
            {w for rule, _ in self._leaves for w in rule.words},
        )
        self._entry("filler", _NOTHING, self._name("filler", "phrase"), [filler], {})
        for word, category in word_of.items():
            if self._idle[word] or word not in named:
                share = log((self._idle[word] + 0.5) / (self._heard[word] + 1))
                self._links[filler, category] = {("idle", word): 1, "idle": share / 2, "filler": 1}

        hosts: dict[Label | Place, tuple[str, Words]] = {}
        for label in labels:
            hosts[label] = self._name(label, "cue"), ()
        for (label, word), chance in (dict.fromkeys(self._cues, 0.0) | dict(self._says)).items():
            uses = max(chance * self._meant[label], self._cues[label, word] / 2)
            if label in hosts and word in word_of and uses >= LEAST_CUE:
                self._links[hosts[label][0], word_of[word]] = {
                    ("cue", label, word): 1,
                    ("stem", label, word[:4]): 1,
                    "of its label": log(uses / (self._meant[label] + 1)) / 2,
                    "of its word": log(uses / (self._heard[word] + 1)) / 2,
                }
                self._near.update((label, word, side) for side in (False, True))
        for rule in {rule: None for rule, _ in self._leaves}:
            features: Features = {rule: 1, "name": len(rule.form)}
            self._entry(
                rule.form, rule, self._name((rule.form, rule.meaning), "name"), (), features
            )
        for rule, place, features in _likely(self._leaves, "name"):
            if place not in hosts:
                hosts[place] = self._name(place, "name-role"), ("x",)
                passing = Rule((0,), (), _X, (_X,))
                self._entry(
                    place, passing, self._name(_Kind(place), "phrase"), [hosts[place][0]], {}
                )
            self._links[hosts[place][0], self._name((rule.form, rule.meaning), "name")] = features

        for host, (category, args) in hosts.items():
            own = _X if args else ()
            before, after = self._name(host, "before"), self._name(host, "after")
            self._entry(
                (host, "after word"),
                Rule((0, 1), (), own, ((), own)),
                category,
                [before, category],
                {("left", host): 1},
            )
            self._entry(
                (host, "before word"),
                Rule((0, 1), (), own, (own, ())),
                category,
                [category, after],
                {("right", host): 1},
            )
            self._links[before, self._name("filler", "phrase")] = {}
        for host, word, follows in self._near:
            if host in hosts and (filler, word_of[word]) in self._links:
                link = self._name(host, "after" if follows else "before"), word_of[word]
                own_features: Features = {
                    ("near", host, word): 1,
                    ("near", host, word, follows): 1,
                    "near": 1,
                }
                self._links[link] = {**self._links[filler, word_of[word]], **own_features}

    def _add_government(self, skeletons: Sequence[_Skeleton]) -> None:
        kinds = {x.kind: None for x in skeletons} | {
            _Kind(place): None for _, place in self._leaves
        }
        likely = {
            (place, top): features for place, top, features in _likely(self._governed, "link")
        }
        roles = {
            self._role(x, i): None
            for x in skeletons
            for i, slot in enumerate(x.slots)
            if not slot.cue
        }
        roles[whole := (_Slot(place=_WHOLE), "")] = None
        heard: dict[Link, float] = {}
        inner = {top for place, top in self._governed if place != _WHOLE}
        for (slot, side), kind in product(roles, kinds):
            if slot.place not in (None, _WHOLE) and kind.top not in inner:
                continue
            if kind.hole == slot.hole and (
                kind.top == slot.top or (slot.place, kind.top) in likely
            ):
                link = self._name((slot, side), "role"), self._name(kind, "phrase")
                heard[link] = self._governed[slot.place, kind.top] if slot.place else 0
                features = likely[slot.place, kind.top] if slot.place else {}
                self._links[link] = {**features, link: 1, ("side", slot.place, side, kind.top): 1}
        for link in heard.keys() - without_circles(self._entries, heard, ()).keys():
            del self._links[link]
        # What follows the last cue is skipped at the top.
        category, filler = self._name("loose", "utterance"), self._name("filler", "phrase")
        self._entry("whole", Rule((0,), (), _X, (_X,)), category, [self._name(whole, "role")], {})
        self._entry(
            "whole before word",
            Rule((0, 1), (), _X, (_X, ())),
            category,
            [category, filler],
            {"end": 1},
        )
        self._links[TOP, category] = {}


def _with(skeleton: _Skeleton, top: Label | Place, old: Place, new: Place | None) -> _Skeleton:
    """With another hole in the constituent that has one, and another top if it passes that on."""
    rule, slots, kind = skeleton
    passes = any(slot.top for slot in slots)

    def moved(place: Place | None) -> Place | None:
        return new if place == old else place

    slots = tuple([_Slot(x.cue, moved(x.place), x.top and top, moved(x.hole)) for x in slots])
    return _Skeleton(rule, slots, _Kind(top if passes else kind.top, moved(kind.hole), kind.silent))


def _likely(heard: Counter[tuple[A, B]], name: str) -> Iterator[tuple[A, B, Features]]:
    """The pairs that were heard, and those where one is like something heard with the other."""
    rows, columns = [*{a: None for a, _ in heard}], [*{b: None for _, b in heard}]
    counts = np.sqrt([[heard[a, b] for b in columns] for a in rows]).reshape(
        len(rows), len(columns)
    )
    shares = counts / counts.sum(1, keepdims=True)
    chances = shares @ (counts / counts.sum(0)).T @ shares
    reverse = chances * counts.sum(1, keepdims=True) / counts.sum(0)
    for i, j in zip(*np.nonzero((counts > 0) | (chances + reverse > LEAST_LIKELY)), strict=True):
        yield (
            rows[i],
            columns[j],
            {
                (name, rows[i], columns[j]): 1,
                (name, "forward"): log(chances[i, j]) / 2,
                (name, "backward"): log(reverse[i, j]) / 2,
                (name, "heard"): counts[i, j] > 0,
            },
        )


def _of_use(
    entries: list[Entry], links: dict[Link, float]
) -> tuple[list[Entry], dict[Link, float]]:
    """Without what can never be part of an utterance."""
    made: set[str] = set()
    while (
        more := (
            {e.category for e in entries if made.issuperset(e.roles)}
            | {a for a, b in links if b in made}
        )
        - made
    ):
        made |= more
    entries = [entry for entry in entries if made.issuperset(entry.roles)]
    wanted = {TOP}
    while (
        more := (
            {r for e in entries if e.category in wanted for r in e.roles}
            | {b for a, b in links if a in wanted}
        )
        - wanted
    ):
        wanted |= more
    kept = {link: weight for link, weight in links.items() if link[0] in wanted and link[1] in made}
    return [entry for entry in entries if entry.category in wanted], kept


def _words_in(key: object) -> list[str]:
    if isinstance(key, tuple):
        return [word for item in key for word in _words_in(item)]
    return [key] if isinstance(key, str) else ["silent"] * (key is True)
