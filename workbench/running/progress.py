"""Showing on the terminal how far a stream has come."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from time import monotonic

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from fcg.result import SOLVED
from workbench.running.batch import Record


def counted(records: Iterable[Record]) -> Iterator[Record]:
    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task, failed, start = progress.add_task("starting"), 0, monotonic()
        for done, record in enumerate(records, 1):
            failed += record["status"] not in SOLVED
            rate = done / (monotonic() - start)
            progress.update(
                task, description=f"{done:,} inputs, {failed:,} failed, {rate:,.0f} a second"
            )
            yield record
