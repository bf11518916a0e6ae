"""Pattern finding: the one word, and the one entity, in which two form-meaning pairs differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from fcg.logic import Var, anti_unify
from games.paper.chains import aligned
from games.paper.constructions import SentenceForm
from irl import Ontology
from irl.trees import Tree, constants, narrows, replaced, steps

HOLE = Var("hole")


class Holophrase(NamedTuple):
    shape: SentenceForm
    program: Tree


class Difference(NamedTuple):
    """`program` has HOLE for the entity that the word at `place` in `shape` stands for."""

    shape: SentenceForm
    place: int
    program: Tree
    words: dict[str, Hashable]


def substitution(one: Holophrase, other: Holophrase, ontology: Ontology) -> Difference | None:
    """They differ in a word and in an entity."""
    if len(one.shape) != len(other.shape):
        return None
    places = [i for i, (a, b) in enumerate(zip(one.shape, other.shape, strict=True)) if a != b]
    if len(places) != 1:
        return None
    a, b = one.shape[places[0]], other.shape[places[0]]
    shared = list((Counter(constants(one.program)) & Counter(constants(other.program))).elements())
    common = anti_unify(*(aligned(pair.program, shared, ontology) for pair in (one, other)))
    if len(common.left) != 1 or type(a) is not str or type(b) is not str:
        return None
    (variable,) = common.left
    words: dict[str, Hashable] = {a: common.left[variable], b: common.right[variable]}
    if not all(entity in ontology.entities for entity in words.values()):
        return None
    return Difference(one.shape, places[0], replaced(common.pattern, variable, HOLE), words)


def extension(longer: Holophrase, shorter: Holophrase, ontology: Ontology) -> Difference | None:
    """One has a word more, and a step more with the entity that it takes."""
    shape = longer.shape
    if len(shape) != len(shorter.shape) + 1:
        return None
    places = [i for i in range(len(shape)) if shape[:i] + shape[i + 1 :] == shorter.shape]
    if not places or type(word := shape[places[0]]) is not str:
        return None
    shared = constants(shorter.program)
    for step in steps(longer.program):
        if len(step) == 3 and narrows(step, ontology) and step[2] in ontology.entities:
            rest = replaced(longer.program, step, step[1])
            if not anti_unify(
                *(aligned(x, shared, ontology) for x in (rest, shorter.program))
            ).left:
                program = replaced(longer.program, step, (*step[:2], HOLE))
                return Difference(shape, places[0], program, {word: step[2]})
    return None
