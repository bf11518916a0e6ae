"""`fcg play elicitation`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import dsl
from fcg import InputError
from games.elicitation import PRIMITIVES, Elicitation, Setup
from games.paper import DEFAULT, PAPER
from games.paper.constructions import KINDS
from workbench import report
from workbench.games import Call, Playable
from workbench.games.questions import read_listed
from workbench.worlds import load_world


@dataclass(frozen=True)
class Parameters:
    """None leaves a number as the learner has it."""

    reward: float | None = None
    inhibition: float | None = None
    penalty: float | None = None
    recall: int | None = None
    primitives: str = ""  # separated by commas
    max_size: int = 7
    tests: int = 1_000


def prepare(call: Call) -> Callable[[int], Elicitation]:
    given: Parameters = call.parameters
    both_roles = call.roles != "listener"
    needs_grammar = call.tutor or both_roles or not call.questions
    tutor = dsl.load(call.tutor or "clevr", call.encoding) if needs_grammar else None
    world = load_world(call.world, tutor)
    primitives = given.primitives.lower().replace(",", " ").split() or list(
        PRIMITIVES.get(world.name, world.ontology.primitives)
    )
    if unknown := [name for name in primitives if name not in world.ontology.primitives]:
        raise InputError(f"the world {world.name} has no primitive {unknown[0]}")
    numbers = {key: getattr(given, key) for key in ("reward", "inhibition", "penalty", "recall")}
    numbers = {key: value for key, value in numbers.items() if value is not None}
    if any(value < 0 for value in numbers.values()) or given.tests < 0:
        raise InputError("reward, inhibition, penalty, recall and tests cannot be negative")
    if not 1 <= given.max_size <= 20:
        raise InputError("max-size must be from 1 to 20")
    if call.scenes and world.read_scenes is None:
        raise InputError(f"the world {world.name} has no reader for scenes")
    scenes = world.read_scenes(call.scenes) if call.scenes and world.read_scenes else {}
    setup = Setup(
        world,
        tutor,
        read_listed(call.questions, scenes, world, primitives) if call.questions else (),
        list(scenes.values()),
        both_roles,
        replace(PAPER if call.learner == "paper" else DEFAULT, **numbers),
        call.start,
        primitives,
        given.max_size,
        given.tests,
    )
    return partial(Elicitation, setup)


def sections(runs: Sequence[report.Run]) -> list[report.Section]:
    by_type = report.curves(runs, KINDS, "constructions")
    return [
        report.dynamics(runs),
        report.Section("Constructions by type", report.BANDS, by_type),
        report.network(runs[0]),
        report.constructions(runs[0]),
    ]


OPTIONS = ("tutor", "scenes", "questions", "roles", "learner", "world", "start")
GAME = Playable(prepare, 5_000, Parameters, OPTIONS, sections)
