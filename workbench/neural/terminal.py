"""Progress and results on the terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from neural.entries import ENOUGH

if TYPE_CHECKING:
    from neural import Evaluation
    from neural.training import Observer, StepReport

T = TypeVar("T")


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    quiet = not console.is_terminal
    return Progress(*columns, console=console, disable=quiet, transient=True, redirect_stdout=False)


def counted(trees: Iterable[T]) -> Iterator[T]:
    with _progress() as progress:
        yield from progress.track(trees, description="sentences")


def show_mined(summary: Mapping[str, Any]) -> None:
    rate = summary["sentences"] / max(summary["seconds"], 1e-3)
    click.echo(f"{summary['sentences']:,} sentences, {rate:,.0f} a second")
    if summary["skipped"]:
        click.echo(f"warning: {summary['skipped']:,} over-long sentences were skipped", err=True)
    for name, found in summary["constructions"].items():
        pairs = found["pairs"]
        sizes = ", ".join(f"{sum(sources.values()):,} {split}" for split, sources in pairs.items())
        generated = sum(sources["generated"] for sources in pairs.values())
        click.echo(f"\n{name}: {found['matches']:,} matches ({found['frequency']:.1%})")
        click.echo(f"  pairs: {sizes}; {generated:,} of them generated")
        for sample in found["samples"]:
            click.echo(f"  {sample['text']}\n    {sample['frame']}")
        if not any(pairs["train"].values()):
            click.echo(f"warning: {name} has no training pairs, so `train` will refuse", err=True)
    if classes := summary["classes"]:
        click.echo("\nverbs that the evidence puts in each class:")
        for name, verbs in classes.items():
            thin = "; too few, so the grammar's list is used too" * (len(verbs) < ENOUGH)
            click.echo(f"  {name}: {len(verbs):,}{thin}")


@contextmanager
def training() -> Iterator[Observer]:
    """A bar on a terminal, and otherwise a line for each twentieth of the run."""
    with _progress() as progress:
        task = progress.add_task("loading", total=None)

        def observe(step: StepReport) -> None:
            steps = step.recipe.steps
            losses = ", ".join(f"{name} {value:.2f}" for name, value in step.terms.items())
            progress.update(task, description=losses, total=steps, completed=step.number)
            if progress.disable and step.number % max(1, steps // 20) == 0:
                click.echo(f"step {step.number}/{steps}: {losses}", err=True)

        yield observe


def show_trained(trials: Sequence[Mapping[str, Any]], out: Path) -> None:
    """The first trial is the one that was kept."""
    best = trials[0]
    for trial in trials if "settings" in best else ():
        settings = " ".join(f"{key}={value}" for key, value in trial["settings"].items())
        click.echo(f"{trial['validation']:.1%}  {settings}" + "  (kept)" * (trial is best))
    trained, size = best["trainable_parameters"], best["parameters"]
    click.echo(f"{out}: {trained:,} of {size:,} parameters trained in {best['seconds']:,.0f} s")
    if best["validation"] is not None:
        click.echo(f"validation pairs: {best['validation']:.1%} right")


@contextmanager
def evaluating() -> Iterator[Callable[[Evaluation], None]]:
    """Prints each result as it comes."""
    shown: set[str] = set()
    status = Console(stderr=True).status("evaluating")

    def show(evaluation: Evaluation) -> None:
        status.stop()
        for name, measure in evaluation.rows().items():
            if name not in shown:
                shown.add(name)
                label = "  " + name.partition("/")[2] if name not in evaluation.measures else name
                click.echo(f"{label:<32}{measure.value():8.2f}  ({len(measure.values):,} items)")
        if evaluation.analyses and "analyses" not in shown:
            shown.add("analyses")
            for name, value in (evaluation.analyses["probe"] or {}).items():
                if name != "sentences":
                    click.echo(f"{name + ' accuracy':<32}{value:8.2f}")
            click.echo("coercion: nats by which the first sentence is the likelier")
            for good, bad, margin in evaluation.analyses["coercion"]:
                click.echo(f"{margin:+8.2f}  {good} / {bad}")
        status.start()

    with status:
        yield show
