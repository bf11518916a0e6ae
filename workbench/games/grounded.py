"""`fcg play grounded`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import click

from fcg import InputError
from games.clevr import WORLD
from games.grounded.agent import TAU
from games.grounded.curriculum import PHASES, Curriculum, Setup, without_synonyms
from workbench import report
from workbench.games import Call, Playable, grounded_figures, reference
from workbench.games.questions import read_listed


@dataclass(frozen=True)
class Parameters(reference.Sensing):
    tau: float = TAU
    synonyms: bool = False
    refine: bool | None = None


def prepare(call: Call) -> Callable[[int], Curriculum]:
    given: Parameters = call.parameters
    if not 0 < given.tau <= 1:
        raise InputError("tau must be above 0, and at most 1")
    if call.games < len(PHASES):
        raise InputError(f"the {len(PHASES)} phases need at least {len(PHASES)} --games")
    setup = reference.on_scenes(call)
    design = replace(setup.design, tau=given.tau, refine=given.refine)
    setup = replace(setup, design=design, both_roles=call.roles == "both")
    if call.questions:
        setup = _with_questions(setup, call.questions)
    elif not given.synonyms:
        setup = replace(setup, tutor=without_synonyms(setup.tutor))
    return partial(Curriculum, setup)


def _with_questions(setup: Setup, path: Path) -> Setup:
    """The default learner gets all the primitives, unless the questions' programs need just six."""
    primitives = setup.primitives
    if not setup.design.paper:
        scene = next(iter(setup.scenes.values()), None) or WORLD.make_scene(Random(0))
        primitives = WORLD.primitives_in(scene)
        if "relate" not in primitives:
            click.echo(f"{setup.source}: without places, no spatial relation is taught.", err=True)
    listed = read_listed(path, setup.scenes, WORLD, primitives)
    if all(q.meaning and {p[0] for p in q.meaning} <= {"bind", *setup.primitives} for q in listed):
        primitives = setup.primitives
    return replace(setup, questions=listed, primitives=primitives)


def sections(runs: Sequence[report.SavedRun]) -> list[report.Section]:
    return [
        grounded_figures.phases(runs),
        grounded_figures.concepts(runs[0]),
        *grounded_figures.relations(runs[0]),
        grounded_figures.clusters(runs[0]),
        *report.learned(runs[0]),
    ]


def defaults(call: Call) -> dict[str, object]:
    return reference.defaults(call) | {"roles": "listener", "refine": call.learner != "paper"}


OPTIONS = ("tutor", "extensions", "scenes", "questions", "roles", "learner", "start")
GAME = Playable(prepare, 20_000, Parameters, OPTIONS, sections, defaults)
