"""Streaming many inputs through one job, in order."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import click

from fcg.result import SOLVED

MAX_LINE = 1 << 20
USUAL_WIDTH = 100
Record = dict[str, Any]


class Job(Protocol):
    """What to do with each input. It is pickled once, to go to the workers."""

    def __call__(self, item: Any) -> Record:
        """A record with a `status` and, for a failure, a `reason`."""

    def failed(self, item: Any, reason: str) -> Record:
        """The record of an input that could not be processed at all."""

    def show(self, record: Record) -> list[str]:
        """The lines that say what was found."""


class BadLine(str):
    """A line of standard input that cannot be used, and why."""

    reason: str


def stdin_lines() -> Iterator[str]:
    """The lines that are not blank. A bad one does not stop the rest."""
    stream = sys.stdin.buffer
    while raw := stream.readline(MAX_LINE):
        reason = None
        if len(raw) == MAX_LINE and not raw.endswith(b"\n"):
            raw, reason = raw[:100], f"a line may be at most {MAX_LINE >> 20} MB long"
            while (rest := stream.readline(MAX_LINE)) and not rest.endswith(b"\n"):
                pass
        text = raw.decode("utf-8-sig", "replace")
        if "\ufffd" in text or "\0" in text:
            reason = reason or "this line is not UTF-8 text"
        for line in filter(None, map(str.strip, text.split("\r"))):
            if reason:
                line = BadLine(line)
                line.reason = reason
            yield line


def terminal_width() -> int | None:
    """None where output goes to a file or a program, which gets each solution on one line."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def process(job: Job, item: Any) -> Record:
    return job.failed(item, item.reason) if isinstance(item, BadLine) else job(item)


def records(
    job: Job, items: Iterable[Any], jobs: int, cluster: str | None, progress: bool
) -> Iterator[Record]:
    found: Iterator[Record] = (process(job, item) for item in items)
    if jobs > 1 or cluster:
        from workbench.running.parallel import in_parallel

        found = in_parallel(job, items, jobs, cluster)
    if progress:
        from workbench.running.progress import counted

        return counted(found)
    return found


def run(
    job: Job, items: Iterable[Any], as_json: bool, jobs: int, cluster: str | None, many: bool
) -> None:
    """Prints a record for each item, and exits with the status that they call for."""
    progress = many and sys.stderr.isatty() and not sys.stdout.isatty()
    failed = False
    for record in records(job, items, jobs if many else 1, cluster if many else None, progress):
        failed = failed or record["status"] not in SOLVED
        if as_json:
            click.echo(json.dumps(record, ensure_ascii=False))
            continue
        done = ", ".join(repair["done"] for repair in record.get("repairs", ()))
        for line in job.show(record):
            click.echo(f"{line}  ; repaired: {done}" if done else line)
        if record["status"] not in SOLVED:
            # Among many, a failure keeps its line, so that output and input stay side by side.
            reason = record["reason"]
            click.echo(f"; {' '.join(reason.splitlines()[:1])}" if many else reason, err=not many)
    sys.exit(1 if failed else 0)
