"""Asking a question that has a given answer."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from fcg import Grammar
from games.learning.meanings import Meaning
from games.world import World
from irl.trees import Evaluator, Tree, constants


class Speech(NamedTuple):
    text: str
    program: Tree


class Speaker:
    """It looks for a meaning among those that it has understood, in whatever scenes."""

    def __init__(
        self, grammar: Grammar, meanings: Iterable[Meaning], world: World, random: Random
    ) -> None:
        self._grammar, self._world, self._random = grammar, world, random
        self._networks = dict(meanings)
        entities = world.ontology.entities
        self._programs = [
            (
                tree,
                Evaluator([tree], world.ontology),
                {world.spell(entities[x].value) for x in constants(tree)},
            )
            for tree in self._networks
        ]
        self._texts: dict[Tree, str | None] = {}

    def speak(self, topic: str, scene: Any) -> Speech | None:
        """A question that names its own answer is no question."""
        start = self._random.randrange(len(self._programs) + 1)
        for program, evaluate, named in self._programs[start:] + self._programs[:start]:
            if topic in named or (value := evaluate(scene)[0]) is None:
                continue
            if self._world.spell(value) == topic:
                if program not in self._texts:
                    self._texts[program] = self._grammar.formulate(self._networks[program]).text
                if text := self._texts[program]:
                    return Speech(text, program)
        return None

    def withdraw(self, speech: Speech) -> None:
        """What was not understood is not said again."""
        self._texts[speech.program] = None
