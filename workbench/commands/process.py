"""`fcg comprehend` and `fcg formulate`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from dsl.treebanks.units import reads_trees
from fcg import Direction
from workbench.commands import options
from workbench.console import USUAL_WIDTH, stdin_lines, terminal_width
from workbench.explaining import failures
from workbench.extensions import load_grammar
from workbench.running import batch
from workbench.running.processing import ProcessJob


def _command(direction: Direction, name: str, argument: str, help: str) -> click.Command:
    @click.command(name, help=help)
    @click.argument("grammar")
    @click.argument("words", nargs=-1, metavar=f"[{argument}]")
    @click.option("--all", "every", is_flag=True, help="Give every solution, not just the first.")
    @click.option("--best", type=click.IntRange(1), metavar="N", help="Give N solutions at most.")
    @click.option("--count", is_flag=True, help="Count the analyses, without listing them.")
    @options.as_json
    @click.option("--penman", is_flag=True, help="Write meanings in PENMAN. It is always read.")
    @click.option("--tree", is_flag=True, help="Show the constituents, also of a partial analysis.")
    @click.option("--why-not", multiple=True, metavar="CONSTRUCTION", help="Give its closest miss.")
    @click.option("--trace", type=Path, metavar="FILE.html", help="Write the analysis as a page.")
    @click.option(
        "--backend",
        type=click.Choice(["python", "prolog"], case_sensitive=False),
        default="python",
        help="What does the unification.",
    )
    @click.option("--seed", type=int, metavar="N", help="Break ties at random, for variety.")
    @options.trees(direction is Direction.COMPREHENSION)
    @options.repairs
    @options.limits
    @options.parallel
    @options.extensions
    @options.encoding
    def command(
        grammar: str,
        words: tuple[str, ...],
        every: bool,
        best: int | None,
        count: bool,
        as_json: bool,
        jobs: int,
        cluster: str | None,
        encoding: str,
        extensions: str | None,
        penman: bool,
        tree: bool,
        why_not: tuple[str, ...],
        trace: Path | None,
        backend: str,
        **others: Any,
    ) -> None:
        source = {key: value for key in options.TREES if (value := others.pop(key, None))}
        loaded = load_grammar(grammar, encoding, extensions)
        job = ProcessJob(
            loaded,
            direction,
            most=best or (None if every else 1),
            options=options.given(others),
            backend=backend,
            penman=penman,
            why_not=[failures.construction(loaded, name).name for name in why_not],
            trace=trace,
            counts=count,
            trees=tree,
            width=None if as_json else terminal_width() or (USUAL_WIDTH if tree else None),
        )
        if not cluster:
            job.search_options()  # a missing back end fails the call, not each input
        many = not words and not trace
        jobs, cluster = (jobs, cluster) if many else (1, None)
        texts: Iterable[str] = [" ".join(words)] if words else stdin_lines()
        if trace:
            from workbench.pages.trace import check_name

            check_name(trace)
        if source or (direction is Direction.COMPREHENSION and reads_trees(loaded)):
            from workbench.frames import comprehending

            if words and source.keys() & {"conllu", "text"}:
                raise click.UsageError("give an UTTERANCE or a file, not both")
            found = comprehending.records(job, texts, jobs, cluster, **source)
            return batch.print_and_exit(found, comprehending.lines, as_json, many)
        if trace:
            texts = batch.only_one(texts, f"--trace takes one {argument}")
        batch.print_and_exit(batch.records(job, texts, jobs, cluster), job.lines, as_json, many)

    return command


comprehend = _command(
    Direction.COMPREHENSION,
    "comprehend",
    "UTTERANCE",
    "Find the meaning of an utterance, or of each line of standard input.",
)
formulate = _command(
    Direction.FORMULATION,
    "formulate",
    "MEANING",
    "Find the words for a meaning or named network, or for each line of standard input.",
)
