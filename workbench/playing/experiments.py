"""An experiment, from the options of `fcg play` to its report.

    experiment.json   the plan: the options, and digests of the input files
    run-K/            a run's files. Its summary.json comes last, and marks it as finished
    figures/, report.html, summary.json   are made from the runs' folders alone

`--resume` reads the plan, plays the runs that have no summary, and writes the report anew.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import nullcontext
from dataclasses import fields, replace
from functools import partial
from importlib import import_module, metadata
from math import isfinite
from pathlib import Path
from statistics import fmean
from typing import Any, get_args, get_type_hints

import click
from rich import progress as bars
from rich.console import Console

import dsl
from fcg import FcgError, Grammar, InputError
from games.experiment import Run, pack, play_runs
from workbench import report
from workbench.games import GAMES, Call, Playable
from workbench.outputs import PLAN, SUMMARY, Output
from workbench.pages import number
from workbench.pages.sections import FIGURES, Origin, figure_files
from workbench.playing import plans
from workbench.playing.plans import FILES, SPECIFIC, flag
from workbench.running.cluster import ClusterError
from workbench.running.executors import open_executor
from workbench.worlds import blaming_world

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


def conduct(
    asked: dict[str, Any],
    given: Collection[str],
    out: Path,
    resume: bool,
    jobs: int,
    cluster: str | None,
) -> None:
    """`given` names the options that the user typed. On resuming, the rest are as they were."""
    output = Output(out)
    asked = {key: plans.located(key, value) for key, value in sorted(asked.items())}
    asked["settings"] = list(asked["settings"])
    if earlier := output.plan() if resume else None:
        asked = plans.as_before(asked, given, earlier, out / PLAN)
    else:
        output.check_unused()
    playable: Playable = import_module(GAMES[asked["game"]]).GAME
    asked["games"] = asked["games"] or playable.games
    unfinished = [k for k in range(asked["runs"]) if not (earlier and output.summary(k))]
    if earlier and unfinished:
        plans.check_playable(asked, given, earlier, out)
    # The report of a finished experiment needs neither its world nor its input files.
    makers = _prepare(playable, asked) if unfinished else []

    def packed(k: int) -> bytes:
        return pack(Run(asked["seed"] + k, asked["games"], makers[k % len(makers)]))

    with output.claimed():
        if not earlier:
            output.check_unused()
            version, defaults = metadata.version("holophrase"), _defaults(playable, asked)
            inputs = plans.digests(asked)
            output.write(
                PLAN, {"version": version, "options": asked, "defaults": defaults, "inputs": inputs}
            )
        if left := {k: partial(packed, k) for k in unfinished if not output.summary(k)}:
            if earlier:
                click.echo(
                    f"{_finished(asked, output)}; the rest start from their seeds.", err=True
                )
            _play(left, asked, output, jobs, cluster)
        summary = _report(playable, asked, output, all_new=len(left) == asked["runs"])
    for name, mean in summary["mean"].items():
        low, high = (number(summary[end][name]) for end in ("lowest", "highest"))
        click.echo(f"{name}: {number(mean)}" + f"  ({low} to {high})" * (asked["runs"] > 1))
    click.echo(f"The report is {out / 'report.html'}")


def _report(
    playable: Playable, asked: Mapping[str, Any], output: Output, all_new: bool
) -> dict[str, Any]:
    """Writes the report and the summary of the finished runs, and returns that summary."""
    out = output.folder
    runs = [report.SavedRun(output.run(k), output.summary(k) or {}) for k in range(asked["runs"])]
    try:
        summary = _summarise(asked, [run.summary for run in runs])
        plan, sections = output.plan() or {}, playable.sections(runs)
        origin = Origin(plans.command(asked, out), plan["version"], dict(plan.get("defaults", {})))
        page = report.page(summary, sections, origin)
    except (LookupError, TypeError, ValueError) as error:
        if all_new:  # no user can have damaged them, so the fault is ours
            raise
        raise InputError(
            f"a run's files in {out} are damaged ({type(error).__name__}: {error});"
            f" --resume plays again each run that has no {SUMMARY}"
        ) from None
    (out / FIGURES).mkdir(exist_ok=True)
    for name, content in figure_files(sections).items():
        output.save(name, content)
    output.save("report.html", page)
    output.write(SUMMARY, summary)
    return summary


def _prepare(playable: Playable, asked: Mapping[str, Any]) -> list[Callable[[int], Any]]:
    for key in SPECIFIC:
        if asked[key] is not None and key not in playable.options:
            raise click.UsageError(f"the {asked['game']} game takes no {flag(key)}")
    call = _call(playable, asked)
    starts = [None] if asked["start"] is None else _earlier(asked["start"], asked["runs"])
    return [playable.prepare(replace(call, start=start)) for start in starts]


def _call(playable: Playable, asked: Mapping[str, Any]) -> Call:
    files: dict[str, Any] = {key: Path(asked[key]) for key in FILES if asked[key] is not None}
    return Call(
        asked["games"],
        _parameters(playable.parameters, asked["settings"]),
        **{key: asked[key] for key in ("tutor", "roles", "learner", "world", "encoding")},
        extensions=asked["extensions"],
        **files,
    )


def _defaults(playable: Playable, asked: Mapping[str, Any]) -> dict[str, str]:
    """The values of what was not given. A later version may have others, so the plan keeps them."""
    call = _call(playable, asked)
    given = {key for key, value in asked.items() if value is not None}
    keys = [setting.partition("=")[0] for setting in asked["settings"]]
    given |= {key.strip().lower().replace("-", "_") for key in keys}
    values = {"learner": "default"} if "learner" in playable.options else {}
    values |= vars(call.parameters) | dict(playable.defaults(call))
    return {
        key.replace("_", "-"): ("no", "yes")[value] if isinstance(value, bool) else str(value)
        for key, value in values.items()
        if key not in given and value not in (None, "")
    }


def _earlier(start: str, runs: int) -> Sequence[Grammar]:
    """A grammar, a run's, or those of an experiment's runs, of which run K goes on with the Kth."""
    if not (folder := Path(start)).is_dir():
        return [dsl.load(start)]
    paths = [folder / "grammar.cxn", *(folder / f"run-{k}" / "grammar.cxn" for k in range(runs))]
    if not (found := [path for path in paths if path.is_file()]):
        raise InputError(f"{folder} holds no grammar.cxn, and no finished run")
    return [dsl.load(path) for path in found]


def _parameters(kind: type[Any], settings: Iterable[str]) -> Any:
    hints, values = get_type_hints(kind), {}
    names = {field.name.replace("_", "-"): field.name for field in fields(kind)}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or (name := names.get(key.lower().replace("_", "-"))) is None:
            known = ", ".join(names) or "none in this game"
            raise click.UsageError(f"--set {setting}: expected KEY=VALUE, and the keys are {known}")
        wanted = (get_args(hints[name]) or (hints[name],))[0]
        try:
            values[name] = _TRUTH[text.lower()] if wanted is bool else wanted(text)
            if wanted is float and not isfinite(values[name]):
                raise ValueError
        except (KeyError, ValueError):
            expected = {bool: "yes or no", int: "a whole number"}.get(wanted, "a number")
            raise click.UsageError(f"--set {setting}: {key} must be {expected}") from None
    return kind(**values)


def _play(
    left: Mapping[int, Callable[[], bytes]],
    asked: Mapping[str, Any],
    output: Output,
    jobs: int,
    cluster: str | None,
) -> None:
    console = Console(stderr=True)
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), "games", bars.TimeRemainingColumn()
    played = {k: 0 if k in left else asked["games"] for k in range(asked["runs"])}
    parallel = open_executor(jobs, cluster) if cluster or jobs > 1 else nullcontext()
    bar = bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=asked["games"] * asked["runs"], completed=sum(played.values()))

    def tick(index: int, games: int) -> None:
        bar.advance(task, games - played[index])
        played[index] = games

    def stints(executor: Executor | None) -> Iterator[tuple[int, Any]]:
        with blaming_world(asked["world"]):
            yield from play_runs(left, executor, len(left) if cluster else jobs, tick)

    try:
        with parallel as executor, bar:
            for index, progress in stints(executor):
                if not progress.state:
                    output.record(index, progress)
                tick(index, progress.played)
    except (ClusterError, BrokenExecutor) as error:
        reason = error if isinstance(error, ClusterError) else "a worker has died"
        raise FcgError(
            f"{reason}; {_finished(asked, output)}: add --resume to play the rest"
        ) from None


def _finished(asked: Mapping[str, Any], output: Output) -> str:
    count = sum(bool(output.summary(k)) for k in range(asked["runs"]))
    return f"{count} of {asked['runs']} runs {'is' if count == 1 else 'are'} finished"


def _summarise(asked: Mapping[str, Any], runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    measures: dict[str, list[float]] = {}
    for run in runs:
        for name, value in run.items():
            if isinstance(value, int | float) and name not in ("seed", "games"):
                measures.setdefault(name, []).append(value)
    return {
        "game": asked["game"],
        "options": {flag(k): v for k, v in asked.items() if v not in (None, []) and k != "game"},
        "games": sum(run["games"] for run in runs),
        "seconds": round(sum(run["seconds"] for run in runs), 3),
        "mean": {name: _mean(values) for name, values in measures.items()},
        "lowest": {name: min(values) for name, values in measures.items()},
        "highest": {name: max(values) for name, values in measures.items()},
        "runs": runs,
    }


def _mean(values: Sequence[float]) -> float:
    return values[0] if len(set(values)) == 1 else fmean(values)
