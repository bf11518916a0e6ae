"""`fcg play elicitation`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

from fcg import InputError
from games import World
from games.elicitation import MAX_TESTS, PRIMITIVES, UNLEARNED, Elicitation, Setup
from games.paper import PAPER
from games.paper.constructions import KINDS
from games.tutor import Listed
from workbench import report
from workbench.games import Call, Playable
from workbench.games.questions import read_listed
from workbench.worlds import load_world

MAX_SHOWN = 20
SCORING = "reward", "inhibition", "penalty", "recall"


@dataclass(frozen=True)
class Parameters:
    """The first four are for the paper's learner. None leaves a number as that has it."""

    reward: float | None = None
    inhibition: float | None = None
    penalty: float | None = None
    recall: int | None = None
    primitives: str = ""  # separated by commas, or "all"
    max_size: int = 7
    tests: int | None = None


def prepare(call: Call) -> Callable[[int], Elicitation]:
    given: Parameters = call.parameters
    both_roles = call.roles != "listener"
    needs_grammar = call.tutor or both_roles or not call.questions
    tutor = call.tutor_grammar() if needs_grammar else None
    world = load_world(call.world, tutor)
    numbers = {key: getattr(given, key) for key in SCORING}
    numbers = {key: value for key, value in numbers.items() if value is not None}
    if numbers and call.learner != "paper":
        raise InputError(f"{min(numbers)} is for --learner paper")
    if any(value < 0 for value in numbers.values()) or (given.tests or 0) < 0:
        raise InputError("reward, inhibition, penalty, recall and tests cannot be negative")
    if not 1 <= given.max_size <= 30:
        raise InputError("max-size must be from 1 to 30")
    scenes = world.scenes_in(call.scenes) if call.scenes else {}
    primitives, listed = _in_play(call, world, scenes)
    setup = Setup(
        world,
        tutor,
        listed,
        list(scenes.values()),
        both_roles,
        replace(PAPER, **numbers) if call.learner == "paper" else None,
        call.start,
        primitives,
        given.max_size,
        given.tests,
    )
    return partial(Elicitation, setup)


def _in_play(
    call: Call, world: World, scenes: Mapping[int, Any]
) -> tuple[list[str], Sequence[Listed]]:
    """The primitives, and the listed questions. These bring in all, if they may need them."""
    named = call.parameters.primitives.lower().replace(",", " ").split()
    usual = list(PRIMITIVES.get(world.name, world.ontology.primitives))
    primitives = named or usual
    if named == ["all"] or (call.questions and not named and call.learner != "paper"):
        scene = next(iter(scenes.values())) if scenes else world.make_scene(Random(0))
        primitives = world.primitives_in(scene)
    if unknown := [name for name in primitives if name not in world.ontology.primitives]:
        raise InputError(f"the world {world.name} has no primitive {unknown[0]}")
    listed = read_listed(call.questions, scenes, world, primitives) if call.questions else ()
    plain = all(q.meaning and {p[0] for p in q.meaning} <= {"bind", *usual} for q in listed)
    return usual if listed and plain and not named else primitives, listed


def sections(runs: Sequence[report.SavedRun]) -> list[report.Section]:
    by_type = report.curves(runs, KINDS, "constructions of the learner")
    kinds = report.Section("Constructions by type", report.BANDS, by_type)
    return [report.dynamics(runs), kinds, *_unlearned(runs[0]), *report.learned(runs[0])]


def _unlearned(run: report.SavedRun) -> Iterator[report.Section]:
    if not (path := run.folder / UNLEARNED).is_file():  # an earlier release wrote none
        return
    gaps = json.loads(path.read_text(encoding="utf-8"))
    titles = {"constructions": "The tutor's constructions", "primitives": "The world's primitives"}
    if rows := [[titles[key], ", ".join(gaps[key])] for key in titles if gaps.get(key)]:
        yield report.Section("What never came up", run.folder.name, table=[["of", "names"], *rows])
    if rows := [list(shortfall.values()) for shortfall in gaps.get("shortfalls", ())[:MAX_SHOWN]]:
        head = ["cause", "questions", "example"]
        yield report.Section("What could not be learned", run.folder.name, table=[head, *rows])


def defaults(call: Call) -> dict[str, object]:
    numbers = {key: getattr(PAPER, key) for key in SCORING if call.learner == "paper"}
    primitives = f"{','.join(PRIMITIVES['clevr'])} (in other worlds, or for --questions, all)"
    tests = f"a fifth of the games, up to {MAX_TESTS:,}"
    return {"tutor": "clevr", "roles": "both", "primitives": primitives, "tests": tests, **numbers}


OPTIONS = ("tutor", "extensions", "scenes", "questions", "roles", "learner", "world", "start")
GAME = Playable(prepare, 5_000, Parameters, OPTIONS, sections, defaults)
