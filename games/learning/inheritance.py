"""Taking up a grammar that was learned earlier.

Its questions were not saved, so the learner *rehearses*: it makes up questions that the grammar
understands, and hears them with the grammar's own answers. There are two kinds of grammar.

- One of phrases is a `Pupil`. Its text is kept, and each construction has an example to rehearse.
- A flat one has words and sentence patterns, as the paper's learner saves them. Those become
  hypotheses, and pattern finding later makes phrases of them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import dsl
from fcg import Grammar
from fcg.logic import rename
from games.induction import Rule
from games.induction.inventory import entry_of
from games.induction.teaching import Pupil, has_phrases, learned_file
from games.learning.hypotheses import QUESTION, Skeleton, Slot, slot
from games.paper.constructions import SentencePattern, Word, parts_of
from games.world import World, answer
from irl.trees import Tree

REHEARSED = 8  # the fewest questions that are made up for each construction
TRIED = 240  # scenes, to find some in which a question has an answer


class Rehearsal(NamedTuple):
    text: str
    scene: Any
    topic: str


class Inheritance(NamedTuple):
    words: list[tuple[str, Hashable]]  # each with its entity
    patterns: list[tuple[Skeleton, Tree]]
    rehearsals: list[Rehearsal]


def open_learned(path: str | os.PathLike[str]) -> Pupil | Grammar:
    """What `fcg learn` or a run has saved in a folder or a file."""
    grammar = dsl.load(learned_file(path))
    return Pupil(path, grammar) if has_phrases(grammar) else grammar


def grammar_of(start: Pupil | Grammar | None) -> Grammar | None:
    return start.grammar if isinstance(start, Pupil) else start


def pupil_of(grammar: Grammar) -> Pupil:
    with TemporaryDirectory() as folder:
        dsl.dump(grammar, path := Path(folder, "grammar.cxn"))
        return Pupil(path)


def inheritance(
    grammar: Grammar, world: World, scenes: Sequence[Any], random: Random
) -> Inheritance:
    def rehearsed(text: str, topic_in: Callable[[Any], str | None]) -> Iterator[Rehearsal]:
        for scene in random.sample(scenes, min(len(scenes), TRIED)):
            if topic := topic_in(scene):
                yield Rehearsal(text, scene, topic)

    if has_phrases(grammar):
        return _of_phrases(grammar, world, rehearsed)
    return _of_patterns(grammar, world, rehearsed, random)


_Rehearser = Callable[[str, Callable[[Any], str | None]], Iterator[Rehearsal]]


def _of_phrases(grammar: Grammar, world: World, rehearsed: _Rehearser) -> Inheritance:
    found = Inheritance([], [], [])
    entries = [entry for cxn in grammar if (entry := entry_of(cxn))]
    for entry in entries:
        match entry.rule:
            case Rule(meaning=[("bind", _, _, entity)], slots=()):
                if entity in world.ontology.entities:
                    found.words.append((" ".join(entry.rule.words), entity))

    def rehearse(text: str) -> Iterator[Rehearsal]:
        result = grammar.comprehend(text, repairs=False)
        return rehearsed(text, lambda scene: answer(result, scene, world).answer)

    for text in dict.fromkeys(entry.example for entry in entries if entry.example):
        found.rehearsals.extend(islice(rehearse(text), REHEARSED))
    return found


def _of_patterns(
    grammar: Grammar, world: World, rehearsed: _Rehearser, random: Random
) -> Inheritance:
    """Of the constructions that have one form, that with the highest score is taken."""
    parts = sorted(parts_of(grammar, world.ontology), key=lambda part: grammar[part.name].score)
    words = {word.form: word for word in parts if isinstance(word, Word)}
    patterns = {pattern.shape: pattern for pattern in parts if isinstance(pattern, SentencePattern)}
    found = Inheritance([(form, word.entity) for form, word in words.items()], [], [])

    def rehearse(pattern: SentencePattern, fillers: Sequence[Word]) -> Iterator[Rehearsal]:
        def topic_in(scene: Any) -> str | None:
            value = pattern.value(scene, [word.entity for word in fillers])
            return None if value is None else world.spell(value)

        said = iter(fillers)
        tokens = [x if isinstance(x, str) else next(said).form for x in pattern.shape]
        return rehearsed(" ".join(tokens), topic_in)

    for shape, pattern in patterns.items():
        form = tuple([x if isinstance(x, str) else Slot(x[0]) for x in shape])
        program = rename(pattern.program, {x: slot(i) for i, x in enumerate(pattern.slots)})
        found.patterns.append((Skeleton(QUESTION, form), program))
        linked = [grammar.categories.neighbours(category) for category in pattern.categories]
        choices = [[word for word in words.values() if word.category in x] for x in linked]
        if all(choices):  # each word is said in each slot that it is linked to
            turns = [cycle(random.sample(some, len(some))) for some in choices]
            for _ in range(max([REHEARSED, *map(len, choices)])):
                found.rehearsals.extend(islice(rehearse(pattern, [*map(next, turns)]), 1))
    return found
