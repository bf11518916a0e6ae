"""Standard input and output, as every command uses them."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterator, Sequence

import click

MAX_LINE = 1 << 20  # bytes
MAX_WARNINGS = 10
USUAL_WIDTH = 100


class BadLine(str):
    """A line of standard input that cannot be used, and why."""

    reason: str


def stdin_lines() -> Iterator[str]:
    """The lines that are not blank. A bad one comes as a `BadLine`, and does not stop the rest."""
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


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def warn(message: object) -> None:
    click.echo(f"warning: {message}", err=True)


def warn_of_rows(faults: Sequence[str]) -> None:
    """Names the first rows of a corpus that could not be read, and counts the rest."""
    for fault in faults[:MAX_WARNINGS]:
        warn(fault)
    if len(faults) > MAX_WARNINGS:
        warn(f"{len(faults) - MAX_WARNINGS:,} more rows are left out")
