"""The constructions that find predicates: one evokes a frame, and another gives it a sense.

In "she gave it away", `evoking-verb-cxn` marks "gave" with `(evokes frame)`. The senses of the
lemma then compete for it. The link from `give_away.02` to `particle=away` makes that one the
heaviest, so it adds `(frame ?word "give_away.02")` to the meaning.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dsl.treebanks.frames import sense
from fcg import ConditionalUnit, Construction, ContributingUnit
from fcg.construction import Feature
from fcg.logic import Term, Text, Var
from games.frames.columns import Columns, numbers
from games.frames.fitting import WeighedCue, WeightedLink, fit
from games.frames.paths import path_between
from games.frames.roles import RoleSlot, is_core

EVOKING_CUES = (
    *("word", "ending", "tag", "function", "valency", "marking", "usage"),
    *("oblique", "modifier", "governor", "previous", "next"),
)
SENSE_CUES = (
    *("class", "tag", "function", "valency", "particle", "subject", "object", "oblique"),
    *("modifier", "governor", "previous", "next"),
)
# A word that evokes a frame must get a sense, so every sense weighs well above 0.
SENSE_SCORE = 10.0
NEW_SENSE_SCORE = 0.01  # so it applies only where no other sense does

_WORD, _LEMMA = Var("word"), Var("lemma")


def _construction(
    name: str, lock: Iterable[Feature], gives: Iterable[Feature], score: float, kind: str
) -> Construction:
    return Construction(
        f"{name}-cxn",
        (ContributingUnit(_WORD, tuple(gives)),),
        (ConditionalUnit(_WORD, (), tuple(lock)),),
        round(score, 2),
        (kind, "comprehension-only"),
        automatic_footprints=False,
    )


def evoking(
    corpus: Columns, random: np.random.Generator
) -> tuple[list[Construction], list[WeightedLink]]:
    """One construction for each word class that has predicates."""
    upos, predicates = corpus.keys["upos"], [frame.predicate for frame in corpus.frames]
    classes = {name: i for i, name in enumerate(sorted({upos[at] for at in predicates}))}
    words = numbers(at for at, name in enumerate(upos) if name in classes)
    names = [f"evoking-{name}" for name in classes]
    fitted = fit(
        corpus,
        len(names),
        numbers(classes[upos[at]] for at in words.tolist()),
        np.isin(words, predicates),
        [WeighedCue(cue, words, names) for cue in EVOKING_CUES]
        + [WeighedCue("word", words, ["frame-evoking"] * len(names))],
        random,
    )
    made = []
    for upos_name, name, score in zip(classes, names, fitted.scores, strict=True):
        cues = [("word", "frame-evoking"), *((cue, name) for cue in EVOKING_CUES)]
        lock: list[Feature] = [("upos", upos_name), ("evokes", ()), *cues]
        made.append(_construction(name, lock, [("evokes", "frame")], score, "evoking"))
    return made, fitted.links


def senses(
    corpus: Columns, random: np.random.Generator
) -> tuple[list[Construction], list[WeightedLink]]:
    """One construction for each roleset of each lemma, and one for a lemma that is new."""
    lemmas = corpus.keys["lemma"]
    counts = Counter((lemmas[frame.predicate], frame.roleset) for frame in corpus.frames)
    # The commonest sense is defined first, and so wins a tie.
    pairs = sorted(counts, key=lambda pair: (pair[0], -counts[pair], pair[1]))
    rivals: dict[str, list[int]] = {}
    for i, (lemma, _) in enumerate(pairs):
        rivals.setdefault(lemma, []).append(i)
    names = [
        (roleset if roleset.rpartition(".")[0] == lemma else f"{lemma}/{roleset}").lower()
        for lemma, roleset in pairs
    ]
    candidates = [
        (i, frame.predicate, pairs[i][1] == frame.roleset)
        for frame in corpus.frames
        if len(options := rivals[lemmas[frame.predicate]]) > 1
        for i in options
    ]
    words = numbers(candidate[1] for candidate in candidates)
    fitted = fit(
        corpus,
        len(names),
        numbers(candidate[0] for candidate in candidates),
        np.array([candidate[2] for candidate in candidates], bool),
        [WeighedCue(cue, words, names) for cue in SENSE_CUES],
        random,
    )
    linked = {category for category, _, _ in fitted.links}
    made = [
        _sense(
            name,
            [("lemma", lemma), *((cue, name) for cue in SENSE_CUES if name in linked)],
            sense(roleset),
            (Text(roleset),),
            SENSE_SCORE + score,
        )
        for (lemma, roleset), name, score in zip(pairs, names, fitted.scores, strict=True)
    ]
    for i, listed in _valencies(corpus, pairs).items():
        made[i] = replace(made[i], attributes={"verb": Text(pairs[i][0]), "valencies": listed})
    endings = Counter(roleset.rpartition(".")[2] for _, roleset in pairs)
    parts = _LEMMA, Text(endings.most_common(1)[0][0])
    made.append(_sense("new-sense", [("lemma", _LEMMA)], sense("new"), parts, NEW_SENSE_SCORE))
    return made, fitted.links


def _valencies(corpus: Columns, pairs: list[tuple[str, str]]) -> dict[int, Term]:
    """For each sense of a verb, its sets of core roles in full clauses, each after its count."""
    places = {pair: i for i, pair in enumerate(pairs)}
    counts: dict[int, Counter[tuple[Text, ...]]] = defaultdict(Counter)
    for at, roleset, roles in corpus.frames:
        core = [role for role in roles if is_core(role.label)]
        paths = [path_between(corpus, at, role.head) for role in core]
        slots = [RoleSlot(x, r.label) for x, r in zip(paths, core, strict=True) if x and not x.up]
        has_subject = any(slot.path.down[0].startswith("nsubj") for slot in slots)
        if corpus.keys["upos"][at] == "verb" and len(slots) == len(core) and has_subject:
            sense_at = places[corpus.keys["lemma"][at], roleset]
            counts[sense_at][tuple([Text(str(slot)) for slot in slots])] += 1
    return {i: tuple([(n, *x) for x, n in some.most_common()]) for i, some in counts.items()}


def _sense(
    name: str, tests: list[Feature], category: str, roleset: tuple[Term, ...], score: float
) -> Construction:
    lock = [tests[0], ("evokes", "frame"), ("sense", ()), *tests[1:]]
    gives: list[Feature] = [("sense", category), ("meaning", (("frame", _WORD, *roleset),))]
    return _construction(name, lock, gives, score, "sense")
