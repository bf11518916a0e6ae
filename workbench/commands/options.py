"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

encoding = click.option(
    "--encoding", default="utf-8", metavar="NAME", help="The grammar file's encoding."
)
extensions = click.option(
    "--extensions", metavar="FILE.py", help="Call this file's extend(grammar) before running it."
)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object for each input."
)
repairs = click.option(
    "--repairs/--no-repairs", default=None, help="Use the grammar's repairs, or not."
)
world = click.option(
    "--world", metavar="MODULE", help="A Python module or file that defines WORLD."
)


def limits(command: Command) -> Command:
    for name, kind, metavar, what in (
        ("seconds", click.FloatRange(0), "S", "time to a solution"),
        ("depth", click.IntRange(1), "N", "search depth"),
        ("nodes", click.IntRange(1), "N", "search nodes"),
    ):
        option = click.option(
            f"--max-{name}", type=kind, metavar=metavar, help=f"The limit on {what}."
        )
        command = option(command)
    return command


def parallel(command: Command) -> Command:
    jobs = click.option(
        "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Work in N processes."
    )
    cluster = click.option(
        "--cluster", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler."
    )
    return jobs(cluster(command))
