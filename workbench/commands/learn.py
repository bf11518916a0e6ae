"""`fcg learn`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module, metadata
from pathlib import Path
from time import process_time
from typing import Any

import click

import dsl
from dsl.treebanks.reading import is_treebank
from workbench.commands import options
from workbench.learning import Product, Request
from workbench.outputs import SUMMARY, Output
from workbench.pages.sections import Origin, render
from workbench.playing.plans import again_folder


def _kind(request: Request) -> str:
    """The module of workbench.learning that learns from this corpus."""
    for_pairs = request.notation or request.loose is not None or request.encoding != "utf-8"
    if request.parser or any(map(is_treebank, request.corpus)):
        if for_pairs or request.start or request.scenes or request.world:
            raise click.UsageError(
                "--from, --notation, --scenes, --world, --loose and --encoding are not for trees"
            )
        return "frames"
    if request.scenes:
        if for_pairs:
            raise click.UsageError(
                "--notation, --loose and --encoding are for pairs, not for questions"
            )
        return "answers"
    options.require_scenes(request.corpus)
    if request.world:
        raise click.UsageError("--world is for questions, which need --scenes")
    return "pairs"


@contextmanager
def _stages() -> Iterator[Callable[[str], object]]:
    """A terminal shows each stage as it passes, and a log gets a line for each task."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("reading") as status:
            yield status.update
        return
    told: set[str] = set()

    def tell(stage: str) -> None:
        if (task := stage.partition(":")[0]) not in told:
            told.add(task)
            click.echo(task, err=True)

    yield tell


def _origin(context: click.Context) -> Origin:
    """The command that is running, with its defaults spelled out and a new folder."""
    call = ["fcg", "learn"]
    for option in context.command.params:
        value = context.params[str(option.name)]
        if isinstance(option, click.Argument):
            call += map(str, value)
        elif isinstance(value, bool):
            call.append(option.opts[0] if value else option.secondary_opts[0])
        elif value is not None:
            call += option.opts[0], again_folder(value) if option.name == "out" else str(value)
    return Origin(shlex.join(call), metadata.version("holophrase"), {})


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=Path)
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new or empty folder.")
@options.question_scenes
@options.world
@click.option(
    "--notation",
    type=click.Choice(dsl.NOTATIONS, case_sensitive=False),
    help="Of the meanings. By default it is told from them.",
)
@click.option("--from", "start", metavar="DIR|GRAMMAR", help="Teach a learned grammar further.")
@click.option(
    "--held-out",
    type=click.FloatRange(0, 0.5),
    default=0.1,
    metavar="SHARE",
    help="Test a trial on this share of the pairs, by default 0.1. With 0 there is no trial.",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Picks the pairs that are held out.")
@options.spacy
@click.option(
    "--loose/--no-loose", default=None, help="Add loose constructions. By default a trial decides."
)
@click.option("--encoding", default="utf-8", metavar="NAME", help="The corpus's encoding.")
@click.pass_context
def learn(context: click.Context, /, out: Path, **given: Any) -> None:
    """Learn a grammar from pairs, from questions with answers, or from trees with frames."""
    before, request, output = process_time(), Request(**given), Output(out)
    learner = import_module(f"workbench.learning.{_kind(request)}")
    output.check_unused()
    # The folder is claimed first, and the grammar saved first, so that no learning is in vain.
    with output.claimed(), _stages() as progress:
        output.check_unused()  # another process may have filled it before it was claimed
        outcome: Product = learner.learn(request, progress)
        output.save("grammar.cxn", outcome.text)
        progress("writing the report")
        title = f"A grammar learned from {', '.join(path.name for path in request.corpus)}"
        output.save("report.html", render(title, outcome.sections(), _origin(context)))
        if outcome.large:
            dsl.load(out / "grammar.cxn")  # this fills the cache, so that it opens quickly
        seconds = round(process_time() - before, 3)
        output.write(SUMMARY, {**outcome.summary, "total_seconds": seconds})
    for line in outcome.remarks:
        click.echo(line)
    click.echo(
        f"{outcome.summary['constructions']:,} constructions from all {outcome.source} are in"
        f" {out / 'grammar.cxn'}; see {out / 'report.html'}"
    )
    sys.exit(0 if outcome.complete else 1)
