"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])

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
spacy = click.option(
    "--spacy",
    "parser",
    metavar="PIPELINE",
    help="The spaCy pipeline that parses raw text, for a grammar over trees.",
)
world = click.option(
    "--world", metavar="MODULE", help="A Python module or file that defines WORLD."
)
question_scenes = click.option(
    "--scenes", type=Path, metavar="FILE", help="With these, CORPUS is questions."
)


def given(values: Mapping[str, Any]) -> Any:
    """The options that the user gave. For the others, the grammar's own settings hold."""
    return {key: value for key, value in values.items() if value is not None}


def require_scenes(corpus: Iterable[Path]) -> None:
    """Refuses questions, in a call that has no `--scenes`."""
    from dsl.files import ending

    if any(ending(path) == ".json" for path in corpus):
        raise click.UsageError("questions need the --scenes that they are about")


TREES = ("conllu", "text", "sentence", "parser")


def trees(wanted: bool) -> Callable[[Function], Function]:
    conllu = click.option("--conllu", type=Path, metavar="FILE", help="Find frames in these trees.")
    text = click.option("--text", type=Path, metavar="FILE", help="Find frames in running text.")
    sentence = click.option("--sentence", metavar="ID", help="Only this one: a sent_id or number.")
    return lambda command: conllu(text(sentence(spacy(command)))) if wanted else command


def limits(command: Function) -> Function:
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


def parallel(command: Function) -> Function:
    jobs = click.option(
        "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Work in N processes."
    )
    cluster = click.option(
        "--cluster", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler."
    )
    return jobs(cluster(command))
