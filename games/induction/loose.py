"""Loose constructions, for a corpus in which hardly two people put a thing alike.

A phrase such as "which X runs through Y" fails on "through which X does Y flow". A loose
construction has a slot for any *cue* of its predicate, and other words may gather around the cue:

    [through which STATES] [does the OHIO] [FLOW]

Each word is linked to the predicates that it may be a cue of, and to those that it may stand near
as a *filler*. Each predicate is linked to those that it may govern. The links' weights decide
between the many readings, as in hybrid trees (Lu et al. 2008).

`skeletons` counts what the corpus has. This module makes a construction or link of each candidate,
with the features that its weight is the sum of, and `training` sets the weights. What the right
derivations then hardly use is dropped. These constructions never formulate.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import log
from typing import TypeAlias, TypeVar

import numpy as np

from fcg.logic import Var
from games.induction.alignment import Says
from games.induction.cutting import Sketch
from games.induction.graphs import RootedGraph
from games.induction.inventory import TOP, WEAK, Entry, Link
from games.induction.names import Names
from games.induction.rules import Label, Rule, Words, label_of, variable
from games.induction.skeletons import WHOLE, Argument, Backbone, Census, PhraseKind, SkeletonSlot
from games.induction.training import FeatureValues, train
from games.induction.weights import without_circles

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)

PRECEDENCE = 100.0  # the weight by which a loose analysis goes before one of phrases
LEAST_CUE = 0.1  # the uses that the alignment must expect of a word as a cue
LEAST_LIKELY = 0.03  # the estimated chance from which a link is made that was never heard
LEAST_USED = 0.25  # the uses that training must leave to a word's link, or to a rule
MAX_EXAMPLES = 3000  # the pairs that set the weights
# These features are log probabilities from the alignment, which training starts out by trusting.
EXPECTED: FeatureValues = dict.fromkeys(
    ["of its label", "of its word", "idle", ("link", "forward"), ("name", "backward")], 1.0
)
STEM = 4  # cues of one predicate share a feature if they start with so many of the same letters
_X = (variable(0),)
_NOTHING = Rule((0,), (), (), ((),))  # makes a phrase of a word without a meaning
_PASSING = Rule((0,), (), _X, (_X,))  # only gives a phrase another category

_Hosts: TypeAlias = dict[Label | Argument, tuple[str, tuple[Var, ...]]]  # a category, and its args


class Loose:
    """Makes every construction and link that the census suggests, and has them weighed."""

    def __init__(self, says: Says, pairs: Iterable[tuple[Words, RootedGraph, Sketch]]) -> None:
        self._says, self._census, self._names = says, Census(pairs), Names()
        self._named: dict[Hashable, str] = {}
        self._entries: dict[Entry, FeatureValues] = {}
        self._links: dict[Link, FeatureValues] = {}

    def weighed(
        self, names: Names, progress: Callable[[str], object]
    ) -> tuple[list[Entry], dict[Link, float]]:
        """The constructions and links that are worth keeping, under names that are still free."""
        self._names = names
        skeletons = self._census.general_skeletons()
        for skeleton in skeletons:
            self._add_skeleton(skeleton)
        self._add_words({slot.cue: None for x in skeletons for slot in x.slots if slot.cue})
        self._add_government(skeletons)
        if not self._census.examples:
            return [], {}
        examples = self._census.examples[:: len(self._census.examples) // MAX_EXAMPLES + 1]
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
        """The category or role for a key, which is made when it is first asked for."""
        if (key, ending) not in self._named:
            self._named[key, ending] = self._names.after(_words_in(key), ending)
        return self._named[key, ending]

    def _entry(
        self,
        key: Hashable,
        rule: Rule,
        category: str,
        roles: Iterable[str],
        features: FeatureValues,
    ) -> None:
        name = self._names.after(_words_in(key), "loose-cxn")
        self._entries[Entry(name, rule, category, tuple(roles), loose=True)] = features

    def _role(self, skeleton: Backbone, i: int) -> tuple[SkeletonSlot, str]:
        """The key of a slot's role. Slots before and after the cue have different roles."""
        cues = [at for at, slot in enumerate(skeleton.slots) if slot.cue]
        side = "" if not cues else "before" if i < cues[0] else "after"
        return skeleton.slots[i], "alone" if skeleton.kind.silent else side

    def _add_skeleton(self, skeleton: Backbone) -> None:
        rule, slots, kind = skeleton
        roles = [
            self._name(slot.cue, "cue") if slot.cue else self._name(self._role(skeleton, i), "role")
            for i, slot in enumerate(slots)
        ]
        shape = tuple([len(args) for args in rule.slots]), len(rule.args)
        features = Counter[Hashable]([skeleton, rule, ("shape", shape), ("top", kind.top, shape)])
        features.update(("label", label_of(predicate)) for predicate in rule.meaning)
        features["seldom", min(self._census.skeletons[skeleton], 2) // 2, kind.silent] = 1
        self._entry(kind.top, rule, self._name(kind, "phrase"), roles, features)

    def _add_words(self, labels: Iterable[Label]) -> None:
        """Gives each word a category, and links that as a filler, a cue or a host's neighbour."""
        word_of = {word: self._name(word, "word") for word in self._census.heard}
        for word, category in word_of.items():
            self._entry(word, Rule((word,), (), ()), category, (), {})
        filler = self._name("filler", "role")
        named = {word for rule, _ in self._census.leaves for word in rule.words}
        self._entry("filler", _NOTHING, self._name("filler", "phrase"), [filler], {})
        for word, category in word_of.items():
            if self._census.idle[word] or word not in named:
                share = log((self._census.idle[word] + 0.5) / (self._census.heard[word] + 1))
                self._links[filler, category] = {("idle", word): 1, "idle": share / 2, "filler": 1}

        hosts: _Hosts = {label: (self._name(label, "cue"), ()) for label in labels}
        self._add_cues(hosts, word_of)
        self._add_names(hosts)
        self._add_fillers(hosts, word_of)

    def _add_cues(self, hosts: _Hosts, word_of: dict[str, str]) -> None:
        """Links each predicate to the words that were its anchors, or that it may say."""
        chances = dict.fromkeys(self._census.cues, 0.0) | self._says
        for (label, word), chance in chances.items():
            uses = max(chance * self._census.meant[label], self._census.cues[label, word] / 2)
            if label in hosts and word in word_of and uses >= LEAST_CUE:
                self._links[hosts[label][0], word_of[word]] = {
                    ("cue", label, word): 1,
                    ("stem", label, word[:STEM]): 1,
                    "of its label": log(uses / (self._census.meant[label] + 1)) / 2,
                    "of its word": log(uses / (self._census.heard[word] + 1)) / 2,
                }
                self._census.near.update((label, word, side) for side in (False, True))

    def _add_names(self, hosts: _Hosts) -> None:
        """A construction for each leaf, and links to the arguments that it is likely to fill."""
        for rule in {rule: None for rule, _ in self._census.leaves}:
            features: FeatureValues = {rule: 1, "name": len(rule.form)}
            self._entry(
                rule.form, rule, self._name((rule.form, rule.meaning), "name"), (), features
            )
        for rule, place, features in _likely(self._census.leaves, "name"):
            if place not in hosts:
                hosts[place] = self._name(place, "name-role"), _X
                self._entry(
                    place, _PASSING, self._name(PhraseKind(place), "phrase"), [hosts[place][0]], {}
                )
            self._links[hosts[place][0], self._name((rule.form, rule.meaning), "name")] = features

    def _add_fillers(self, hosts: _Hosts, word_of: dict[str, str]) -> None:
        """Any filler may come before a cue or name. One that was heard near it has its own link."""
        filler = self._name("filler", "role")
        for host, (category, own) in hosts.items():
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
        for host, word, follows in self._census.near:
            if host in hosts and (filler, word_of[word]) in self._links:
                link = self._name(host, "after" if follows else "before"), word_of[word]
                own_features: FeatureValues = {
                    ("near", host, word): 1,
                    ("near", host, word, follows): 1,
                    "near": 1,
                }
                self._links[link] = {**self._links[filler, word_of[word]], **own_features}

    def _add_government(self, skeletons: Sequence[Backbone]) -> None:
        """Links each slot for a phrase to the kinds of phrase that it may take."""
        kinds = {x.kind: None for x in skeletons} | {
            PhraseKind(place): None for _, place in self._census.leaves
        }
        likely = {
            (place, top): features
            for place, top, features in _likely(self._census.governed, "link")
        }
        roles = {
            self._role(x, i): None
            for x in skeletons
            for i, slot in enumerate(x.slots)
            if not slot.cue
        }
        roles[whole := (SkeletonSlot(place=WHOLE), "")] = None
        heard: dict[Link, float] = {}
        inner = {top for place, top in self._census.governed if place != WHOLE}
        for (slot, side), kind in product(roles, kinds):
            if slot.place not in (None, WHOLE) and kind.top not in inner:
                continue
            if kind.hole == slot.hole and (
                kind.top == slot.top or (slot.place, kind.top) in likely
            ):
                link = self._name((slot, side), "role"), self._name(kind, "phrase")
                heard[link] = self._census.governed[slot.place, kind.top] if slot.place else 0
                features = likely[slot.place, kind.top] if slot.place else {}
                self._links[link] = {**features, link: 1, ("side", slot.place, side, kind.top): 1}
        for link in heard.keys() - without_circles(self._entries, heard, ()).keys():
            del self._links[link]
        # The fillers after the last cue join the whole utterance.
        category, filler = self._name("loose", "utterance"), self._name("filler", "phrase")
        self._entry("whole", _PASSING, category, [self._name(whole, "role")], {})
        self._entry(
            "whole before word",
            Rule((0, 1), (), _X, (_X, ())),
            category,
            [category, filler],
            {"end": 1},
        )
        self._links[TOP, category] = {}


def _likely(heard: Counter[tuple[A, B]], name: str) -> Iterator[tuple[A, B, FeatureValues]]:
    """The pairs that were heard, and those that are likely by analogy, with their features.

    If a was heard with b', and a' with both b' and b, then a is likely with b. The chance is that
    of a random walk of those three steps.
    """
    rows, columns = [*{a: None for a, _ in heard}], [*{b: None for _, b in heard}]
    counts = np.sqrt([[heard[a, b] for b in columns] for a in rows]).reshape(
        len(rows), len(columns)
    )
    shares = counts / counts.sum(1, keepdims=True)
    chances = shares @ (counts / counts.sum(0)).T @ shares
    reverse = chances * counts.sum(1, keepdims=True) / counts.sum(0)
    for i, j in zip(*np.nonzero((counts > 0) | (chances + reverse > LEAST_LIKELY)), strict=True):
        features: FeatureValues = {
            (name, rows[i], columns[j]): 1,
            (name, "forward"): log(chances[i, j]) / 2,
            (name, "backward"): log(reverse[i, j]) / 2,
            (name, "heard"): counts[i, j] > 0,
        }
        yield rows[i], columns[j], features


def _of_use(
    entries: list[Entry], links: dict[Link, float]
) -> tuple[list[Entry], dict[Link, float]]:
    """Only what can be made from words, and can be part of a whole utterance."""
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
    """The strings in a key, to name it by. The only truth value in keys is that of `silent`."""
    if isinstance(key, tuple):
        return [word for item in key for word in _words_in(item)]
    return [key] if isinstance(key, str) else ["silent"] if key is True else []
