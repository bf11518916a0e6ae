"""`fcg find`."""

from __future__ import annotations

import csv
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click
from rich.cells import cell_len, set_cell_size

from games.experiment import cell
from workbench.commands import options
from workbench.console import echo_json, terminal_width, warn
from workbench.extensions import load_grammar
from workbench.frames.corpora import records_of_corpus
from workbench.frames.query import FindJob, Query
from workbench.running import batch
from workbench.wording import quantity

COLUMNS = ("id", "predicate", "lemma", "roleset", "constructions", "left", "word", "right")
PIPED_WIDTH = 160
SENSE_WIDTH = 14


def _concordance(hits: Iterable[dict[str, Any]]) -> None:
    """On a terminal, lines are cut to its width. Elsewhere nothing is cut."""
    cut = terminal_width()
    width = cut or PIPED_WIDTH
    side = max(10, (width - SENSE_WIDTH) * 2 // 5)
    for hit in hits:
        roleset, left, right = hit["roleset"], hit["left"], hit["right"]
        if cut:
            roleset = set_cell_size(roleset, SENSE_WIDTH)
            left = _shortened(left[::-1], side)[::-1]
            right = _shortened(right, width - SENSE_WIDTH - side - cell_len(hit["word"]) - 3)
        gap = " " * (SENSE_WIDTH + side - cell_len(roleset + left))
        click.echo(f"{roleset} {gap}{left} {click.style(hit['word'], bold=True)} {right}".rstrip())


def _shortened(text: str, room: int) -> str:
    return text if cell_len(text) <= room else set_cell_size(text, max(room - 1, 0)) + "…"


def _table(hits: Iterable[dict[str, Any]], labels: list[str]) -> None:
    """A column for each role that the grammar can give."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*COLUMNS, *map(cell, labels)])
    for hit in hits:
        roles = hit["roles"]
        texts = (" | ".join(r["text"] for r in roles if r["label"] == label) for label in labels)
        writer.writerow(map(cell, [*(hit[column] for column in COLUMNS), *texts]))


@click.command()
@click.argument("grammar")
@click.argument("corpus", nargs=-1, required=True, type=Path)
@click.option("--construction", metavar="NAME", help="One that gave the frame a role.")
@click.option("--roleset", metavar="NAME", help="Such as give.01.")
@click.option("--lemma", metavar="WORD", help="The predicate's.")
@click.option(
    "--role",
    "roles",
    multiple=True,
    metavar="LABEL[:TEST,...]",
    help="A role that it has. A test is KEY=VALUE: lemma, form, upos, relation, marker or text.",
)
@click.option("--first", type=click.IntRange(1), metavar="N", help="Stop after N frames.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a table, with a column for each role.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each frame.")
@options.spacy
@options.parallel
@options.extensions
@options.encoding
def find(
    grammar: str,
    corpus: tuple[Path, ...],
    construction: str | None,
    roleset: str | None,
    lemma: str | None,
    roles: tuple[str, ...],
    first: int | None,
    as_csv: bool,
    as_json: bool,
    parser: str | None,
    jobs: int,
    cluster: str | None,
    encoding: str,
    extensions: str | None,
) -> None:
    """Search CoNLL-U or raw text for frames. In a name or value, * stands for any text."""
    if as_csv and as_json:
        raise click.UsageError("give --csv or --json, not both")
    loaded = load_grammar(grammar, encoding, extensions)
    job = FindJob(loaded, Query.of(loaded, construction, roleset, lemma, roles))
    count = read = failed = 0

    def hits() -> Iterator[dict[str, Any]]:
        nonlocal count, read, failed
        for record in batch.with_progress(records_of_corpus(job, corpus, parser, jobs, cluster)):
            read += 1
            if "reason" in record:
                failed += 1
                warn(f"{record['id']}: {record['reason']}")
            for hit in record["hits"]:
                count += 1
                yield {"id": record["id"], **hit}

    found = islice(hits(), first)
    if as_json:
        for hit in found:
            echo_json(hit)
    elif as_csv:
        _table(found, job.query.labels)
    else:
        _concordance(found)
    click.echo(f"{quantity(count, 'frame')} in {quantity(read, 'sentence')}", err=True)
    sys.exit(1 if failed else 0)
