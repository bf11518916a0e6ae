"""Loose constructions, for a corpus in which hardly two people put a thing alike.

A phrase such as "which X runs through Y" fails on "through which X does Y flow". A loose
construction has a slot for any *cue* of its predicate, and other words may gather around the cue:

    [through which STATES] [does the OHIO] [FLOW]

Each word is linked to the predicates that it may be a cue of, and to those that it may stand near.
Each predicate is linked to those that it may govern. The links' weights decide between the many
readings, as in hybrid trees (Lu et al. 2008). These constructions never formulate.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import log
from typing import TypeVar

import numpy as np

from games.induction.alignment import Says
from games.induction.cutting import Sketch
from games.induction.graphs import Graph
from games.induction.inventory import TOP, WEAK, Entry, Link
from games.induction.names import Names
from games.induction.rules import Label, Rule, Words, label_of, variable
from games.induction.skeletons import WHOLE, Kind, Place, Skeleton, Slot, Survey
from games.induction.training import Features, train
from games.induction.weights import without_circles

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)

PRECEDENCE = 100.0  # the weight by which a loose analysis goes before one of phrases
LEAST_CUE = 0.1  # the uses that the alignment must expect of a word as a cue
LEAST_LIKELY = 0.03  # of a link that was never heard
LEAST_USED = 0.25  # the uses that training must leave to a word's link, or to a rule
MAX_EXAMPLES = 3000  # the pairs that set the weights
# These features are log probabilities from the alignment, which training starts out by trusting.
EXPECTED: Features = dict.fromkeys(
    ["of its label", "of its word", "idle", ("link", "forward"), ("name", "backward")], 1.0
)
_NOTHING = Rule((0,), (), (), ((),))
_X = (variable(0),)


class Loose:
    """Makes every construction and link that the survey suggests, and has them weighed."""

    def __init__(self, says: Says, pairs: Iterable[tuple[Words, Graph, Sketch]]) -> None:
        self._says, self._survey, self._names = says, Survey(pairs), Names()
        self._named: dict[Hashable, str] = {}
        self._entries: dict[Entry, Features] = {}
        self._links: dict[Link, Features] = {}

    def weighed(
        self, names: Names, progress: Callable[[str], object]
    ) -> tuple[list[Entry], dict[Link, float]]:
        self._names = names
        skeletons = self._survey.general_skeletons()
        for skeleton in skeletons:
            self._add_skeleton(skeleton)
        self._add_words({slot.cue: None for x in skeletons for slot in x.slots if slot.cue})
        self._add_government(skeletons)
        if not self._survey.examples:
            return [], {}
        examples = self._survey.examples[:: len(self._survey.examples) // MAX_EXAMPLES + 1]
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

    def _name(self, key: Hashable, ending: str) -> str:
        if (key, ending) not in self._named:
            self._named[key, ending] = self._names.after(_words_in(key), ending)
        return self._named[key, ending]

    def _entry(
        self, key: Hashable, rule: Rule, category: str, roles: Iterable[str], features: Features
    ) -> None:
        name = self._names.after(_words_in(key), "loose-cxn")
        self._entries[Entry(name, rule, category, tuple(roles), loose=True)] = features

    def _role(self, skeleton: Skeleton, i: int) -> tuple[Slot, str]:
        """A slot is told apart by its side of the cue."""
        cues = [at for at, slot in enumerate(skeleton.slots) if slot.cue]
        side = "" if not cues else "before" if i < cues[0] else "after"
        return skeleton.slots[i], "alone" if skeleton.kind.silent else side

    def _add_skeleton(self, skeleton: Skeleton) -> None:
        rule, slots, kind = skeleton
        roles = [
            self._name(slot.cue, "cue") if slot.cue else self._name(self._role(skeleton, i), "role")
            for i, slot in enumerate(slots)
        ]
        shape = tuple([len(args) for args in rule.slots]), len(rule.args)
        features = Counter[Hashable]([skeleton, rule, ("shape", shape), ("top", kind.top, shape)])
        features.update(("label", label_of(predicate)) for predicate in rule.meaning)
        features["seldom", min(self._survey.skeletons[skeleton], 2) // 2, kind.silent] = 1
        self._entry(kind.top, rule, self._name(kind, "phrase"), roles, features)

    def _add_words(self, labels: Iterable[Label]) -> None:
        word_of = {word: self._name(word, "word") for word in self._survey.heard}
        for word, category in word_of.items():
            self._entry(word, Rule((word,), (), ()), category, (), {})
        filler = self._name("filler", "role")
        named = {word for rule, _ in self._survey.leaves for word in rule.words}
        self._entry("filler", _NOTHING, self._name("filler", "phrase"), [filler], {})
        for word, category in word_of.items():
            if self._survey.idle[word] or word not in named:
                share = log((self._survey.idle[word] + 0.5) / (self._survey.heard[word] + 1))
                self._links[filler, category] = {("idle", word): 1, "idle": share / 2, "filler": 1}

        hosts: dict[Label | Place, tuple[str, Words]] = {}
        for label in labels:
            hosts[label] = self._name(label, "cue"), ()
        for (label, word), chance in (
            dict.fromkeys(self._survey.cues, 0.0) | dict(self._says)
        ).items():
            uses = max(chance * self._survey.meant[label], self._survey.cues[label, word] / 2)
            if label in hosts and word in word_of and uses >= LEAST_CUE:
                self._links[hosts[label][0], word_of[word]] = {
                    ("cue", label, word): 1,
                    ("stem", label, word[:4]): 1,
                    "of its label": log(uses / (self._survey.meant[label] + 1)) / 2,
                    "of its word": log(uses / (self._survey.heard[word] + 1)) / 2,
                }
                self._survey.near.update((label, word, side) for side in (False, True))
        for rule in {rule: None for rule, _ in self._survey.leaves}:
            features: Features = {rule: 1, "name": len(rule.form)}
            self._entry(
                rule.form, rule, self._name((rule.form, rule.meaning), "name"), (), features
            )
        for rule, place, features in _likely(self._survey.leaves, "name"):
            if place not in hosts:
                hosts[place] = self._name(place, "name-role"), ("x",)
                passing = Rule((0,), (), _X, (_X,))
                self._entry(
                    place, passing, self._name(Kind(place), "phrase"), [hosts[place][0]], {}
                )
            self._links[hosts[place][0], self._name((rule.form, rule.meaning), "name")] = features

        self._add_fillers(hosts, word_of)

    def _add_fillers(
        self, hosts: dict[Label | Place, tuple[str, Words]], word_of: dict[str, str]
    ) -> None:
        """Any filler may come before a cue or name. One that was heard near it has its own link."""
        filler = self._name("filler", "role")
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
        for host, word, follows in self._survey.near:
            if host in hosts and (filler, word_of[word]) in self._links:
                link = self._name(host, "after" if follows else "before"), word_of[word]
                own_features: Features = {
                    ("near", host, word): 1,
                    ("near", host, word, follows): 1,
                    "near": 1,
                }
                self._links[link] = {**self._links[filler, word_of[word]], **own_features}

    def _add_government(self, skeletons: Sequence[Skeleton]) -> None:
        kinds = {x.kind: None for x in skeletons} | {
            Kind(place): None for _, place in self._survey.leaves
        }
        likely = {
            (place, top): features
            for place, top, features in _likely(self._survey.governed, "link")
        }
        roles = {
            self._role(x, i): None
            for x in skeletons
            for i, slot in enumerate(x.slots)
            if not slot.cue
        }
        roles[whole := (Slot(place=WHOLE), "")] = None
        heard: dict[Link, float] = {}
        inner = {top for place, top in self._survey.governed if place != WHOLE}
        for (slot, side), kind in product(roles, kinds):
            if slot.place not in (None, WHOLE) and kind.top not in inner:
                continue
            if kind.hole == slot.hole and (
                kind.top == slot.top or (slot.place, kind.top) in likely
            ):
                link = self._name((slot, side), "role"), self._name(kind, "phrase")
                heard[link] = self._survey.governed[slot.place, kind.top] if slot.place else 0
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
        features: Features = {
            (name, rows[i], columns[j]): 1,
            (name, "forward"): log(chances[i, j]) / 2,
            (name, "backward"): log(reverse[i, j]) / 2,
            (name, "heard"): counts[i, j] > 0,
        }
        yield rows[i], columns[j], features


def _of_use(
    entries: list[Entry], links: dict[Link, float]
) -> tuple[list[Entry], dict[Link, float]]:
    """Without what can never be part of an utterance."""
    made: set[str] = set()
    size = -1
    while size < (size := len(made)):
        made.update([entry.category for entry in entries if made.issuperset(entry.roles)])
        made.update([role for role, category in links if category in made])
    entries = [entry for entry in entries if made.issuperset(entry.roles)]
    wanted, size = {TOP}, 0
    while size < (size := len(wanted)):
        wanted.update(
            [role for entry in entries if entry.category in wanted for role in entry.roles]
        )
        wanted.update([category for role, category in links if role in wanted])
    kept = {link: weight for link, weight in links.items() if link[0] in wanted and link[1] in made}
    return [entry for entry in entries if entry.category in wanted], kept


def _words_in(key: object) -> list[str]:
    if isinstance(key, tuple):
        return [word for item in key for word in _words_in(item)]
    return [key] if isinstance(key, str) else ["silent"] * (key is True)
