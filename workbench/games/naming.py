"""`fcg play naming`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from fcg import InputError
from games.naming import Naming, Parameters
from workbench import report
from workbench.games import Call, Playable


def prepare(call: Call) -> Callable[[int], Naming]:
    given: Parameters = call.parameters
    if not (2 <= given.agents <= 10_000 and 1 <= given.objects <= 10_000 and 0 < given.step <= 1):
        raise InputError("there must be 2 to 10,000 agents, 1 to 10,000 objects, and 0 < step <= 1")
    return partial(Naming, given)


def sections(runs: Sequence[report.SavedRun]) -> list[report.Section]:
    dynamics = report.dynamics(runs, "names per agent, over the population")
    return [dynamics, *report.learned(runs[0])]


GAME = Playable(prepare, 3_000, Parameters, (), sections)
