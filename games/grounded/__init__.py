"""The grounded world, in which an agent has sensor values and the concepts that it has learned."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random

from fcg import Grammar, InputError
from games import clevr
from games.grounded.classifiers import new_repertoire, restore
from games.grounded.primitives import grounded_ontology
from games.grounded.repertoire import Repertoire
from games.grounded.sensors import sense
from games.world import World
from irl.repertoire import Percept


def grounded_world(repertoire: Repertoire) -> World:
    """The world as one agent has it. Its scenes are percepts."""

    def make_scene(random: Random) -> Percept:
        source = "no --scenes are given, and the simulated sensors are not this grammar's"
        scenes = {0: clevr.make_scene(random)}
        return sense(scenes, channels=repertoire.channels, source=source)[1][0]

    def read_scenes(path: Path) -> Mapping[int, Percept]:
        return sense(clevr.read_scenes(path), channels=repertoire.channels, source=path)[1]

    def describe(scene: Percept) -> str:
        having = repertoire.read(scene).having
        ranked = [name for group in repertoire.categories.values() for name in group]
        words = list(dict.fromkeys([*ranked, *having]))
        return "\n".join(
            f"{i:>2}  {' '.join(word for word in words if having[word] >> i & 1) or 'object'}"
            for i in range(len(scene.values))
        )

    ontology = grounded_ontology(repertoire)
    return World("grounded", ontology, clevr.WORLD.answer_types, make_scene, read_scenes, describe)


def repertoire_of(grammar: Grammar) -> Repertoire:
    try:
        return restore(grammar.entities)
    except ValueError as error:
        raise InputError(f"the grammar {grammar.name} is not grounded: {error}") from None


WORLD = replace(
    grounded_world(new_repertoire(())),
    for_grammar=lambda grammar: grounded_world(repertoire_of(grammar)),
)

__all__ = ["WORLD", "grounded_world", "repertoire_of"]
