"""What the answer to a question teaches about the concepts in it."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from games.grounded.numerics import logistic
from games.grounded.repertoire import Lesson, Repertoire
from irl.repertoire import Array, Percept
from irl.trees import Tree, constants, steps

# An answer that would overrule more evidence than this is blamed on the grammar instead.
MAX_SURPRISE = 8.0
DESCRIBING = ("scene", "filter", "intersect")


def lessons(repertoire: Repertoire, scene: Percept, program: Tree, answer: str) -> list[Lesson]:
    """The answer says how many objects fit the description. The best fitting are taken as those.

    Each of the other objects is held against the one concept that it fits least. A question with
    more than one description teaches nothing, since any of them may be to blame.
    """
    rows = repertoire.rows
    concepts = [x for x in dict.fromkeys(constants(program)) if isinstance(x, str) and x in rows]
    ending = [step[0] for step in steps(program) if step[0] not in DESCRIBING]
    if not concepts or len(ending) > 2 or not scene.everything:
        return []
    margins = repertoire.read(scene).margins
    fits = repertoire.fits(scene, concepts)
    ranked = sorted(range(len(fits)), key=fits.__getitem__, reverse=True)
    named = []
    if ending == ["count"] and answer.isdecimal():
        size = int(answer)
    elif ending == ["exist"]:
        size = max(1, sum(fit > 0 for fit in fits)) if answer == "yes" else 0
    elif ending == ["query", "unique"] and answer in repertoire.rows:
        size, named = 1, [answer]
    else:
        return []

    members, others = ranked[:size], ranked[size:]
    against = [-fits[i] for i in members] + [fits[i] for i in others]
    against += [-margins[concept][members[0]] for concept in named]
    if len(members) < size or sum(max(0, evidence) for evidence in against) > MAX_SURPRISE:
        return []
    taught = [
        Lesson(scene, concept, members, [i for i in others if margins[concept][i] == fits[i]])
        for concept in concepts + named
    ]
    if members:
        for group in repertoire.rivals:
            if held := [concept for concept in concepts + named if concept in group]:
                taught += [
                    Lesson(scene, rival, (), members) for rival in group if rival not in held
                ]
    return taught


def confidence(
    repertoire: Repertoire, scene: Percept, concepts: Iterable[str], answer: str
) -> float:
    """How likely the senses are to be right about which objects have all of these concepts.

    If the answer is a concept, they must also be sure of its category in the best fitting object.
    """
    reading = repertoire.read(scene)
    if reading.is_certain:
        return 1.0

    def belief(concept: str) -> Array:
        has_rivals = any(concept in group for group in repertoire.rivals)
        return logistic(np.array(reading.margins[concept]) * (1 + has_rivals))

    fitting = np.prod([np.ones(len(scene.values)), *map(belief, concepts)], axis=0)
    sure = np.maximum(fitting, 1 - fitting).prod()
    for group in repertoire.categories.values():
        if answer in group:
            sure *= max(belief(concept)[fitting.argmax()] for concept in group)
    return float(sure)
