"""A world: the ontology that gives meanings their sense, and the scenes that they are about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from fcg import Grammar, InputError, Result
from irl import ANY, Composer, Goal, Ontology, Program, ProgramError

SHIPPED = {"clevr": "games.clevr", "grounded": "games.grounded"}


@dataclass(frozen=True)
class World:
    """A scene is whatever the primitives take. A module gives its world the name `WORLD`."""

    name: str
    ontology: Ontology
    answer_types: tuple[str, ...]
    make_scene: Callable[[Random], Any]
    read_scenes: Callable[[Path], Mapping[int, Any]] | None = None
    describe: Callable[[Any], str] = str
    spell: Callable[[Any], str] = str
    for_grammar: Callable[[Grammar], World] | None = None

    def of(self, grammar: Grammar) -> World:
        """This world with the entities that a grammar carries, such as grounded concepts."""
        return self if self.for_grammar is None else self.for_grammar(grammar)

    def scenes_in(self, path: Path) -> Mapping[int, Any]:
        if self.read_scenes is None:
            raise InputError(f"the world {self.name} has no reader for scenes")
        return self.read_scenes(path)

    def seeded_scene(self, seed: int) -> tuple[Any, bool]:
        """The scene of a seed, and whether it is made up. One that takes no chance is the world's
        only scene, such as its database."""
        scene = self.make_scene(random := Random(seed))
        return scene, random.getstate() != Random(seed).getstate()

    def primitives_in(self, scene: Any) -> list[str]:
        """Its primitives, less one that refuses the scene, as `relate` does one without places."""

        def programs(names: list[str]) -> int:
            composer = Composer(self.ontology, names, max_size=5, max_items=500)
            try:
                return len(list(composer.compose(Goal(self.answer_types, [scene], [ANY]))))
            except InputError:
                return -1

        names = list(self.ontology.primitives)
        if programs(names) >= 0:
            return names
        return max(([x for x in names if x != left_out] for left_out in names), key=programs)

    def is_answer(self, kind: str) -> bool:
        return any(self.ontology.is_a(kind, general) for general in self.answer_types)


def shipped_world(name: str | None = None) -> World:
    """A world of the package. A grammar can name no other, since that would run code."""
    if (name or "clevr") not in SHIPPED:
        raise InputError(
            f"the grammar's world, {name}, is not one of those shipped ({', '.join(SHIPPED)}):"
            " load it with --world"
        )
    world: World = import_module(SHIPPED[name or "clevr"]).WORLD
    return world


class Answer(NamedTuple):
    """`status` is a comprehension's, or "error". Without an answer, `reason` says why."""

    status: str
    answer: str | None
    reason: str | None
    comprehension: Result


def ask(grammar: Grammar, question: str, scene: Any, world: World | None = None) -> Answer:
    """Comprehends a question and evaluates its best meaning in a scene."""
    world = (world or shipped_world(grammar.settings.world)).of(grammar)
    return answer(grammar.comprehend(question), scene, world)


def answer(result: Result, scene: Any, world: World) -> Answer:
    """Evaluates what a question has been understood to mean."""
    if result.meaning is None:
        return Answer(result.status, None, "the question is not understood", result)
    try:
        program = Program(result.meaning, world.ontology)
    except ProgramError as error:
        return Answer("error", None, f"its meaning is no program of {world.name}: {error}", result)
    target = program.target
    if target is None or not program.complete or not world.is_answer(program.types[target]):
        return Answer("no-solution", None, "its meaning does not ask for anything definite", result)
    answers = program.answers(scene)
    if len(answers) != 1:
        reason = f"it has {len(answers) or 'no'} answer{'s' if answers else ''} in this scene"
        return Answer("no-solution", None, reason, result)
    return Answer(result.status, world.spell(answers[0]), None, result)
