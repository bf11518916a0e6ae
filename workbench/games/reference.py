"""`fcg play reference`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from dsl.decimals import MARKS
from fcg import InputError
from games.clevr import read_scenes
from games.grounded.agent import GAMMA, Design
from games.grounded.curriculum import SceneReference, Setup
from games.grounded.reference import ReferenceGame, table_game
from games.grounded.sensors import NOISE, photographed
from games.grounded.tables import read_table
from workbench import report
from workbench.games import Call, Playable, grounded_figures

MAX_TESTS = 5_000


@dataclass(frozen=True)
class Sensing:
    """The parameters that the grounded game has too. None is a number that was not given."""

    noise: float | None = None
    images: str = ""
    gamma: float | None = None
    tests: int | None = None


@dataclass(frozen=True)
class Parameters(Sensing):
    labels: str = ""  # columns, separated by commas
    decimal: str = ""  # point or comma


def _tests(call: Call) -> int:
    """A short run does not wait for a test that is longer than itself."""
    given: Sensing = call.parameters
    return min(MAX_TESTS, call.games) if given.tests is None else given.tests


def _design(call: Call) -> Design:
    given: Sensing = call.parameters
    if given.gamma is not None and (call.learner != "paper" or not 0 < given.gamma < 1):
        raise InputError("gamma is for --learner paper, and must be between 0 and 1")
    if not 1 <= _tests(call) <= 1_000_000:
        raise InputError("tests must be from 1 to 1,000,000")
    return Design(call.learner == "paper", given.gamma or GAMMA, start=call.start)


def on_scenes(call: Call) -> Setup:
    given: Sensing = call.parameters
    design, tutor = _design(call), call.tutor_grammar()
    if tutor.settings.world not in (None, "clevr"):
        raise InputError(f"the tutor must speak of the world clevr, not {tutor.settings.world}")
    scenes = read_scenes(call.scenes) if call.scenes else {}
    if given.noise is not None:
        if not 0 <= given.noise <= 100:
            raise InputError("noise must be from 0 to 100")
        if given.images or any("features" in o for s in scenes.values() for o in s.objects):
            raise InputError("noise is for the simulated sensors, not for features or images")
    if given.images:
        if not scenes:
            raise InputError("images need the --scenes that say where their objects are")
        total, scenes = len(scenes), photographed(scenes, Path(given.images).expanduser())
        click.echo(f"{len(scenes):,} of the {total:,} scenes have an image.", err=True)
    noise = NOISE if given.noise is None else given.noise
    source = str(call.scenes or Setup.source)
    return Setup(tutor, call.games, scenes, design, noise, _tests(call), source).checked()


def prepare(call: Call) -> Callable[[int], ReferenceGame]:
    given: Parameters = call.parameters
    if call.data is None:
        if given.labels or given.decimal:
            raise InputError("labels and decimal are about the columns of --data")
        return partial(SceneReference, on_scenes(call))
    if call.scenes or call.tutor or call.extensions or given.images or given.noise is not None:
        raise InputError(
            "--data goes with neither --scenes nor --tutor, and has no images or noise"
        )
    labels = [label.strip() for label in given.labels.split(",") if label.strip()]
    if given.decimal and given.decimal.lower() not in MARKS:
        raise InputError(f"decimal must be {' or '.join(MARKS)}")
    table = read_table(call.data, labels, call.encoding, MARKS.get(given.decimal.lower()))
    used = f"{len(table.values):,} rows, {len(table.channels):,} channels"
    click.echo(f"{call.data}: {used}, and labels in {', '.join(table.labels)}.", err=True)
    for part in table.left_out:
        click.echo(f"Left out {part}.", err=True)
    make = partial(table_game, table, _design(call), _tests(call))
    make(0)  # to refuse what does not fit before anything is written
    return make


def sections(runs: Sequence[report.SavedRun]) -> list[report.Section]:
    figures = report.dynamics(runs), grounded_figures.concepts(runs[0])
    return [*figures, *report.learned(runs[0])]


def defaults(call: Call) -> dict[str, object]:
    found: dict[str, object] = {"gamma": GAMMA} if call.learner == "paper" else {}
    found["tests"] = _tests(call)
    simulated = {} if call.parameters.images else {"noise": NOISE}
    return found if call.data else found | {"tutor": "clevr", **simulated}


OPTIONS = ("tutor", "extensions", "scenes", "data", "learner", "start")
GAME = Playable(prepare, 5_000, Parameters, OPTIONS, sections, defaults)
