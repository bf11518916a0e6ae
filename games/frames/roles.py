"""The argument-structure constructions: single roles, and whole patterns of them.

`obl/to.arg2-cxn` makes an oblique with "to" the ARG2. It shares the categories of its lock with
its relatives, so what is learned of one serves the others:

    arg2-filler        every ARG2
    to.arg2-filler     every ARG2 with "to"
    obl.arg2-filler    every oblique ARG2

`nsubj.arg0+iobj.arg2+obj.arg1-cxn` gives three roles at once. Its lock has all that their three
locks have, so it weighs their sum, and a link to the sense adds how well that suits the whole
pattern. Where a part does not fit, the parts that do outweigh it, and apply one by one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dsl.treebanks.units import NONE
from fcg import ConditionalUnit, Construction, ContributingUnit
from fcg.construction import Feature
from fcg.logic import Text, Var
from games.frames.columns import Columns, LogOdds, Numbers, numbers
from games.frames.fitting import WeighedCue, WeightedLink, fit
from games.frames.paths import MAX_STEPS, TreePath, path_between, walks

MIN_ROLE = 2  # uses in the corpus
MIN_SHARE = 0.004  # of the places where its path is found
# Several labels share the odds that a word has a role, so the best is worth giving below even odds.
LENIENCY = 0.7
MIN_PATTERN = 8  # uses in the corpus
MAX_PATTERN_STEPS = 2

PREDICATE, FILLER = 0, -1
# Each row has a word's place on the path, the relatives that share a category for it (those with
# the same label, label and marker, or label and path), and the cues that are linked to that.
ROLE_CUES = (
    (PREDICATE, "label", ("sense", "usage", "valency", "tag")),
    (PREDICATE, "marker", ("sense", "class")),
    (PREDICATE, "path", ("sense", "usage", "tag", "valency", "function", "marking")),
    (FILLER, "label", ("word", "tag", "modifier", "marking")),
    (FILLER, "marker", ("word", "class")),
    (FILLER, "path", ("word", "tag", "place", "valency", "inflection")),
    (1, "path", ("word", "valency")),
    (2, "path", ("word", "valency")),
    (3, "path", ("valency",)),
)
_CORE = re.compile(r"A(RG)?[0-9]", re.IGNORECASE)


def is_core(label: str) -> bool:
    """Whether a frame has this role once at most."""
    return bool(_CORE.fullmatch(label))


class RoleSlot(NamedTuple):
    """A role at the end of a path."""

    path: TreePath
    label: str

    def __str__(self) -> str:
        return f"{self.path}.{self.label}".lower()

    @property
    def core(self) -> bool:
        return is_core(self.label)

    def category(self, place: int, kin: str) -> str | None:
        """What it shares with its `kin` for the word at a place, if its path has that place."""
        path = self.path
        if place >= path.steps:
            return None
        marker = path.marker if path.marker != NONE else f"bare-{path.down[-1]}"
        shared = {"label": "", "marker": f"{marker or 'head'}.", "path": f"{TreePath(*path[:2])}."}
        word = {PREDICATE: "predicate", FILLER: "filler"}.get(place, f"step-{place}")
        return f"{shared[kin]}{self.label}-{word}".lower()


class Candidates(NamedTuple):
    """Every place where a slot's path leads from a predicate of the corpus."""

    slots: Numbers
    words: Numbers  # a row for each: the words on the path, padded with the last of them
    right: np.typing.NDArray[np.bool_]


def argument_structure(
    corpus: Columns, random: np.random.Generator
) -> tuple[list[Construction], list[WeightedLink]]:
    """Single roles are fitted first. Each pattern then gets a bonus over the sum of its roles."""
    annotated = [
        [(path_between(corpus, frame.predicate, role.head), role.label) for role in frame.roles]
        for frame in corpus.frames
    ]
    used = [[RoleSlot(path, label) for path, label in roles if path] for roles in annotated]
    slots, candidates = _candidates(corpus, Counter(slot for frame in used for slot in frame))
    weighed = (
        WeighedCue(cue, candidates.words[:, place], [slot.category(place, kin) for slot in slots])
        for place, kin, cues in ROLE_CUES
        for cue in cues
    )
    single = fit(corpus, len(slots), candidates.slots, candidates.right, weighed, random)
    scores = {slot: score + LENIENCY for slot, score in zip(slots, single.scores, strict=True)}

    cores = Counter(tuple([slot for slot in frame if slot.core]) for frame in used)
    patterns = _patterns(cores, scores)
    numbered = {slot: i for i, slot in enumerate(slots)}
    bonuses, links = _fit_patterns(
        corpus,
        {_name(pattern): [numbered[slot] for slot in pattern] for pattern in patterns},
        candidates,
        single.weights + LENIENCY,
        random,
    )
    made = [
        _construction(pattern, bonus + sum(scores[slot] for slot in pattern))
        for pattern, bonus in zip(patterns, bonuses, strict=True)
    ]
    return made + [_construction([slot], scores[slot]) for slot in slots], links + single.links


def _candidates(corpus: Columns, uses: Counter[RoleSlot]) -> tuple[list[RoleSlot], Candidates]:
    """The slots that are worth a construction, the commonest first, and their candidates."""
    slots = [slot for slot, count in uses.most_common() if count >= MIN_ROLE]
    wanted = {start for slot in slots for start in slot.path.beginnings()}
    found: dict[tuple[object, ...], list[int]] = {slot.path: [] for slot in slots}
    labels: dict[tuple[int, int], str] = {}
    for predicate, _, roles in corpus.frames:
        labels.update({(predicate, role.head): role.label for role in roles})
        for path, words in walks(corpus, predicate, wanted):
            if path in found:
                found[path] += words + words[-1:] * (MAX_STEPS + 1 - len(words))
    rows = {path: numbers(words).reshape(-1, MAX_STEPS + 1) for path, words in found.items()}
    truth = {
        path: np.array([labels.get((row[0], row[-1]), "") for row in words.tolist()])
        for path, words in rows.items()
    }
    slots = [slot for slot in slots if uses[slot] >= MIN_SHARE * len(rows[slot.path])]
    return slots, Candidates(
        np.repeat(numbers(range(len(slots))), [len(rows[slot.path]) for slot in slots]),
        np.concatenate([np.empty((0, MAX_STEPS + 1), np.int32), *(rows[s.path] for s in slots)]),
        np.concatenate([np.empty(0, bool), *(truth[slot.path] == slot.label for slot in slots)]),
    )


def _patterns(
    cores: Counter[tuple[RoleSlot, ...]], known: dict[RoleSlot, float]
) -> list[tuple[RoleSlot, ...]]:
    """The common sets of core roles, each in the order that its words most often have."""
    orders: dict[frozenset[RoleSlot], tuple[RoleSlot, ...]] = {}
    counts: Counter[frozenset[RoleSlot]] = Counter()
    for pattern, count in cores.most_common():
        distinct = min(len({s.path[:2] for s in pattern}), len({s.label for s in pattern}))
        near = all(slot in known and slot.path.steps <= MAX_PATTERN_STEPS for slot in pattern)
        if near and 1 < distinct == len(pattern):
            orders.setdefault(frozenset(pattern), pattern)
            counts[frozenset(pattern)] += count
    return [orders[key] for key, count in counts.most_common() if count >= MIN_PATTERN]


def _fit_patterns(
    corpus: Columns,
    patterns: dict[str, list[int]],
    candidates: Candidates,
    weights: LogOdds,
    random: np.random.Generator,
) -> tuple[list[float], list[WeightedLink]]:
    """A pattern outweighs its parts if its weakest part, with what is fitted here, is above 0."""
    if not patterns:
        return [], []
    best = {}  # by slot: the predicates that have it, and the heaviest candidate of each
    for slot in {slot for parts in patterns.values() for slot in parts}:
        rows = np.arange(*np.searchsorted(candidates.slots, [slot, slot + 1]))
        rows = rows[np.argsort(-weights[rows], kind="stable")]
        predicates, first = np.unique(candidates.words[rows, PREDICATE], return_index=True)
        best[slot] = predicates, rows[first]
    columns = []
    for i, parts in enumerate(patterns.values()):
        words = best[parts[0]][0]
        for slot in parts[1:]:
            words = np.intersect1d(words, best[slot][0], assume_unique=True)
        rows = np.stack([best[slot][1][np.searchsorted(best[slot][0], words)] for slot in parts])
        columns.append(
            (np.full_like(words, i), words, candidates.right[rows].all(0), weights[rows].min(0))
        )
    which, words, right, weakest = map(np.concatenate, zip(*columns, strict=True))
    weighed = [WeighedCue("sense", words, [*patterns])]
    fitted = fit(corpus, len(patterns), which, right, weighed, random, weakest)
    return fitted.scores, fitted.links


def _name(slots: Sequence[RoleSlot]) -> str:
    return "+".join(map(str, slots))


def _construction(slots: Sequence[RoleSlot], score: float) -> Construction:
    """The fragment of a tree that the slots' paths make together."""
    start = TreePath((), ())
    names = {start: Var("predicate")}
    names.update({TreePath(*slot.path[:2]): Var(slot.label.lower()) for slot in slots})
    predicate = names[start]
    locks: dict[TreePath, list[Feature]] = {start: []}
    for slot in slots:
        locks.update({place: [] for place in slot.path.beginnings() if place not in locks})
        for place, feature in _tests(slot, names):
            if feature not in locks[place]:
                locks[place].append(feature)
    if len(slots) > 1:
        locks[start].append(("sense", _name(slots)))
    fillers = [names[TreePath(*slot.path[:2])] for slot in slots]
    roles = [
        ("role", predicate, Text(s.label), filler) for s, filler in zip(slots, fillers, strict=True)
    ]
    gives = [ContributingUnit(Var("roles"), (("meaning", tuple(roles)),))]
    gives += [ContributingUnit(filler, (("fills", (predicate,)),)) for filler in fillers]
    if taken := [(s.label.lower(), x) for s, x in zip(slots, fillers, strict=True) if s.core]:
        gives.append(ContributingUnit(predicate, tuple(taken)))
    return Construction(
        f"{_name(slots)}-cxn",
        tuple(gives),
        tuple([ConditionalUnit(names[place], (), tuple(lock)) for place, lock in locks.items()]),
        round(score, 2),
        ("pattern" if len(slots) > 1 else "role", "comprehension-only"),
        automatic_footprints=False,
    )


def _tests(slot: RoleSlot, names: dict[TreePath, Var]) -> Iterator[tuple[TreePath, Feature]]:
    """What a slot asks of each word on its path. The words between get their `names` here."""
    places = slot.path.beginnings()
    for earlier, place in pairwise(places):
        name = names.setdefault(place, Var(f"between-{len(names)}"))
        if place.down:
            yield place, ("head", names[earlier])
            yield place, ("relation", place.down[-1])
        else:
            yield earlier, ("head", name)
            yield earlier, ("relation", place.up[-1])
    if slot.path.marker:
        yield places[FILLER], ("marker", slot.path.marker)
    yield places[FILLER], ("fills", ("not", names[places[PREDICATE]]))
    if slot.core:
        yield places[PREDICATE], (slot.label.lower(), ())
    for at, kin, cues in ROLE_CUES:
        if category := slot.category(at, kin):
            yield from ((places[at], (cue, category)) for cue in cues)
