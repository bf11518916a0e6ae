"""Hypotheses that are proposed from the likeness of others, and then have to prove themselves.

*Substitution* (Nevens et al. 2022) finds words where constructions differ in one stretch and one
entity. From "behind the [set]" and "in front of the [set]" it makes

    relation <- "behind"      relation <- "in front of"      set <- [relation] "the" [set]

*Deletion* takes a word for part of the phrase beside it. If "how many [set] things" is understood
and "how many [set] balls" is not, it tries "how many [set]", which leaves a gap for each noun.

A *modifier* may stand without its head: "[set] behind the [set]" gives "behind the [set]".

A *compound* is one word: if "new" is always followed by "mexico", it becomes "new mexico".

An *empty head* keeps all: if "[concept] thing" means what "[concept]" does, "thing" may be one.

*Inflection* guesses that "cubes" means what "cube" does.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from difflib import get_close_matches
from itertools import combinations, islice, takewhile
from typing import TypeAlias

from fcg.logic import rename
from games.learning.evidence import Units, contains
from games.learning.hypotheses import (
    QUESTION,
    Form,
    Hypotheses,
    Hypothesis,
    Skeleton,
    Slot,
    slot,
)
from games.learning.laws import Laws
from games.learning.memory import Memory
from irl.trees import Tree, constants, replaced

ALIKE = 0.8  # the share of their letters that two forms of a word have in common
SAMPLE = 32  # uses of a word, in which its neighbours are looked at
HEADS = 0.05  # the share of all noun phrases that an empty head has, at least
USUAL = 2  # neighbours on one side, by which the edge of a word is known

Conjecture: TypeAlias = tuple[Skeleton, Tree]


def substitutions(
    hypotheses: Hypotheses, among: Iterable[Hypothesis]
) -> Iterator[list[Conjecture]]:
    """Each is a frame and then its fillers. Those that most constructions share come first."""
    frames: dict[Conjecture, dict[Hypothesis, Conjecture]] = {}
    for one in among:
        for frame, filler in _splits(one, hypotheses):
            frames.setdefault(frame, {})[one] = filler
    taken: set[Hypothesis] = set()
    for frame, fillers in sorted(frames.items(), key=lambda x: (-len(x[1]), -len(x[0][0].form))):
        if taken.isdisjoint(fillers) and len({program for _, program in fillers.values()}) > 1:
            taken.update(fillers)
            yield [frame, *[x for x in fillers.values() if x[0].words]]


def _splits(one: Hypothesis, hypotheses: Hypotheses) -> Iterator[tuple[Conjecture, Conjecture]]:
    """The ways to take out a stretch that stands for an entity, or for a slot that takes one."""
    (kind, form), ontology = one.skeleton, hypotheses.ontology
    if type(one.program) is not tuple:
        return
    named = {x: hypotheses.role(ontology.entities[x].type) for x in constants(one.program)}
    for start, end in combinations(range(len(form) + 1), 2):
        before, inside = (Skeleton(kind, x).slots for x in (form[:start], form[start:end]))
        new = slot(place := len(before))
        if not inside:
            shifted = rename(
                one.program, {x: slot(i + (i >= place)) for i, x in enumerate(one.slots)}
            )
            options = [(role, replaced(shifted, x, new), x) for x, role in named.items() if role]
        elif len(inside) == 1 and not named and kind != QUESTION:
            role = inside[0].type
            options = [(role, one.program, slot(0))] * bool(ontology.entities_of(role))
        else:
            continue
        for role, program, filler in options if end - start < len(form) else ():
            frame = Skeleton(kind, (*form[:start], Slot(role), *form[end:]))
            yield (frame, program), (Skeleton(role, form[start:end]), filler)


def deletions(
    among: Iterable[Hypothesis], unexplained: Iterable[Skeleton], filtered: Collection[str]
) -> Iterator[Conjecture]:
    """`filtered` are the types whose phrases can take in another word."""
    alike: dict[tuple[str, int], list[Form]] = {}
    for kind, form in unexplained:
        alike.setdefault((kind, len(form)), []).append(form)
    for one in among:
        kind, form = one.skeleton
        places = Counter(_difference(form, other) for other in alike.get((kind, len(form)), ()))
        for place, votes in places.items():
            if place is not None and votes > 1 and len(form) > 2:
                beside = form[max(place - 1, 0) : place + 2]
                if any(type(part) is Slot and part.type in filtered for part in beside):
                    yield Skeleton(kind, form[:place] + form[place + 1 :]), one.program


def modifiers(among: Iterable[Hypothesis], meets: Collection[str]) -> Iterator[Conjecture]:
    """What is left of a phrase that narrows down the one at its edge, without that one."""
    for one in among:
        (kind, form), program = one.skeleton, one.program
        if type(program) is tuple and program[0] in meets and one.skeleton.words:
            for own, other in (program[1:], program[:0:-1]):
                if type(other) is tuple and own == slot(0) and type(form[0]) is Slot:
                    earlier = dict(zip(one.slots[1:], one.slots, strict=False))
                    yield Skeleton(kind, form[1:]), rename(other, earlier)
                elif type(other) is tuple and one.slots[-1:] == [own] and type(form[-1]) is Slot:
                    yield Skeleton(kind, form[:-1]), other


def empty_heads(hypotheses: Hypotheses, laws: Laws) -> Iterator[tuple[Units, Hashable]]:
    for entity, name in laws.neutral.items():
        source = laws.sources.get(hypotheses.ontology.primitives[name].types[0])
        alike = [one for one in hypotheses if one.program == (name, (source,), slot(0))]
        for one in alike:
            if len(one.skeleton.words) == 1 and one.uses > HEADS * sum(x.uses for x in alike):
                yield tuple(one.skeleton.words), entity


def compounds(memory: Memory) -> Iterator[tuple[Hypothesis, Units]]:
    """Each word with what always stands beside it, up to where other words of its type end."""
    sides: dict[Hypothesis, tuple[list[Units], list[Units]]] = {}
    for word in [one for one in memory.hypotheses if one.is_word]:
        sides[word] = before, after = [], []
        for example in islice(reversed(word.users), SAMPLE):
            reading = memory.examples[example].reading
            for node in [x for x in (reading.nodes() if reading else ()) if x.hypothesis is word]:
                before.append(example.units[: node.start][::-1])
                after.append(example.units[node.end :])

    def own(word: Hypothesis, side: int) -> Units:
        if not (common := _common(sides[word][side])):
            return ()
        fellows = [sides[x][side] for x in sides if x is not word and x.type == word.type]
        usual = {units[:USUAL] for some in fellows for units in some}
        for length in range(len(common) + 1):
            rests = {units[length : length + USUAL] for units in sides[word][side]}
            if 2 * len(rests & usual) >= len(rests):
                return common[:length]
        return ()

    for word, (before, _) in sides.items():
        if len(before) >= SAMPLE // 4:
            form = (*own(word, 0)[::-1], *word.skeleton.words, *own(word, 1))
            if form != (short := tuple(word.skeleton.words)):
                texts = (example.units for example in memory.examples)
                if sum(contains(x, short) and not contains(x, form) for x in texts) < 2:
                    yield word, form


def _common(texts: Iterable[Units]) -> Units:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return tuple([column[0] for column in columns])


def inflections(
    words: Iterable[Hypothesis], tokens: Iterable[str]
) -> Iterator[tuple[Units, Hashable]]:
    """Each token with the entity of the one word that it is spelled most like, if any."""
    known = {one.skeleton.words[0]: one for one in words if len(one.skeleton.form) == 1}
    for token in tokens:
        for word in get_close_matches(token, known, 1, ALIKE) if token not in known else ():
            yield (token,), known[word].program


def _difference(one: Form, other: Form) -> int | None:
    """The place of the one word in which two forms differ."""
    places = [i for i, part in enumerate(one) if part != other[i]]
    if len(places) == 1 and type(one[places[0]]) is type(other[places[0]]) is str:
        return places[0]
    return None
