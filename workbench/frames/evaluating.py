"""`fcg evaluate` on a corpus with PropBank's annotation."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import click

from dsl.treebanks import spacy
from dsl.treebanks.frames import comprehend_tree, frames_in
from dsl.treebanks.trees import Frame, Sentence, text_of
from dsl.treebanks.units import check_reads_trees
from fcg import FcgError, Grammar, Options
from games.frames import Scores, read_annotated
from games.frames.alignment import aligned, carried
from workbench.console import echo_json, warn
from workbench.explaining import failures
from workbench.frames.corpora import parsed
from workbench.running import batch
from workbench.running.jobs import Record
from workbench.views.evaluations import score_lines


@dataclass
class ScoreJob:
    grammar: Grammar
    parser: str | None = None  # with one, only the text of a sentence is used
    given: bool = False  # whether the predicates and their senses are given, and only roles sought
    options: Options = field(default_factory=lambda: Options())

    def __call__(self, item: Sentence) -> Record:
        tree, given = item.tree, item.frames if self.given else None
        try:
            if self.parser:
                tree = parsed(text_of(tree), self.parser)
                there = carried(given or (), aligned(item.tree, tree))
                given = tuple([x for x in there if x.predicate >= 0]) if self.given else None
            result = comprehend_tree(self.grammar, tree, given, **self.options)
        except FcgError as error:
            return self.failed(item, str(error))
        if not (result and result.node):
            return self.failed(item, failures.reason(result))
        found = frames_in(result.node, tree)
        found = carried(found, aligned(tree, item.tree)) if self.parser else found
        return {"status": "ok", "id": item.name, "found": found, "expected": item.frames}

    def failed(self, item: Sentence, reason: str) -> Record:
        record: Record = {"status": "error", "id": item.name, "found": [], "expected": item.frames}
        return {**record, "reason": reason}


def _differences(record: Record) -> list[str]:
    found, expected = _items(record["found"]), _items(record["expected"])
    wrong = [f"    found    {item}" for item in found if item not in expected]
    return wrong + [f"    expected {item}" for item in expected if item not in found]


def _items(frames: Iterable[Frame]) -> list[str]:
    return [
        f"word {at + 1}: {item}"
        for at, roleset, roles in frames
        for item in [roleset, *(f"{role.label} is word {role.head + 1}" for role in roles)]
    ]


def evaluate(
    job: ScoreJob, corpus: Iterable[Path], as_json: bool, each: bool, jobs: int, cluster: str | None
) -> None:
    check_reads_trees(job.grammar)
    if job.parser and not cluster:
        spacy.parser(job.parser)  # a missing one fails the call, not each sentence
    scores, failed = Scores(), 0
    found = batch.records(job, read_annotated(corpus), jobs, cluster)
    for record in batch.with_progress(found, printing=each):
        scores.add(record["found"], record["expected"])
        if "reason" in record:
            failed += 1
            warn(f"{record['id']}: {record['reason']}")
        if each and as_json:
            sides = {side: _items(record[side]) for side in ("found", "expected")}
            echo_json({"id": record["id"], **sides})
        elif each and (wrong := _differences(record)):
            click.echo("\n".join([record["id"], *wrong]))
    if as_json:
        echo_json({**scores.to_json(), "failed": failed})
    else:
        click.echo("\n".join(score_lines(scores)))
    sys.exit(1 if failed or scores.overall.f1 < 1 else 0)
