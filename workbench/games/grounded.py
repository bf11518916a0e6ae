"""`fcg play grounded`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fcg import InputError
from games.clevr import WORLD
from games.elicitation import PRIMITIVES
from games.grounded.agent import TAU
from games.grounded.curriculum import PHASES, Curriculum, without_synonyms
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
    tutor = setup.tutor if given.synonyms else without_synonyms(setup.tutor)
    setup = replace(setup, tutor=tutor, design=design)
    if call.questions:
        listed = read_listed(call.questions, setup.scenes, WORLD, PRIMITIVES["clevr"])
        setup = replace(setup, questions=listed)
    return partial(Curriculum, setup)


def sections(runs: Sequence[report.SavedRun]) -> list[report.Section]:
    return [
        grounded_figures.phases(runs),
        grounded_figures.concepts(runs[0]),
        grounded_figures.clusters(runs[0]),
        *report.learned(runs[0]),
    ]


def defaults(call: Call) -> dict[str, object]:
    return reference.defaults(call) | {"refine": call.learner != "paper"}


OPTIONS = ("tutor", "extensions", "scenes", "questions", "learner", "start")
GAME = Playable(prepare, 20_000, Parameters, OPTIONS, sections, defaults)
