"""Streaming many inputs through one job, and printing the records in their order.

Pools of workers and progress bars are slow to import, so that waits until they are needed.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from time import monotonic
from typing import Any

import click

from fcg.result import SOLVED
from workbench.console import echo_json
from workbench.running.jobs import Job, Record, record_of

CHUNK = 64  # inputs that go to a worker together


def records(
    job: Job, items: Iterable[Any], jobs: int = 1, cluster: str | None = None, chunk: int = CHUNK
) -> Iterator[Record]:
    if jobs == 1 and not cluster:
        return (record_of(job, item) for item in items)
    from workbench.running.parallel import in_parallel

    return in_parallel(job, items, jobs, cluster, chunk)


def only_one(items: Iterable[Any], refusal: str) -> list[Any]:
    """The items, for a call that can take no more and no fewer than one."""
    if len(first := list(islice(items, 2))) != 1:
        raise click.UsageError(refusal)
    return first


def with_progress(found: Iterable[Record], printing: bool = True) -> Iterator[Record]:
    """Counts the records on the terminal, unless the command is `printing` them there itself."""
    if not sys.stderr.isatty() or (printing and sys.stdout.isatty()):
        yield from found
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task, failed, start = progress.add_task("starting"), 0, monotonic()
        for done, record in enumerate(found, 1):
            failed += record["status"] not in SOLVED
            rate = done / (monotonic() - start)
            progress.update(
                task, description=f"{done:,} inputs, {failed:,} failed, {rate:,.0f} a second"
            )
            yield record


def print_and_exit(
    found: Iterable[Record], lines_of: Callable[[Record], list[str]], as_json: bool, many: bool
) -> None:
    """Prints each record, and exits with 1 if any is a failure."""
    failed = False
    for record in with_progress(found) if many else found:
        failed = failed or record["status"] not in SOLVED
        if as_json:
            echo_json(record)
            continue
        done = ", ".join(repair["done"] for repair in record.get("repairs", ()))
        for line in lines_of(record):
            click.echo(f"{line}  ; repaired: {done}" if done else line)
        if record["status"] in SOLVED:
            continue
        if many:  # a failure keeps its line, so that output and input stay side by side
            click.echo("; " + record["reason"].partition("\n")[0])
        else:
            click.echo(record["reason"], err=True)
    sys.exit(1 if failed else 0)
