"""`fcg comprehend` with a grammar over trees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import click

from dsl.files import files_in
from dsl.treebanks import spacy
from dsl.treebanks.trees import Sentence, text_of
from dsl.treebanks.units import TreeUnits, check_reads_trees, initial_structure
from fcg import FcgError
from workbench.frames.corpora import parsed, pick, records_of_text, trees_in
from workbench.running import batch
from workbench.running.jobs import Record
from workbench.running.processing import ProcessJob
from workbench.views.frames import frame_lines


@dataclass
class FramesJob:
    """It makes units of a sentence, or of a text that it parses, and hands them to `job`."""

    job: ProcessJob
    parser: str | None

    def __call__(self, item: Sentence | str) -> Record:
        try:
            tree = parsed(item, self.parser) if isinstance(item, str) else item.tree
            units = initial_structure(tree, self.job.grammar)
        except FcgError as error:
            return self.failed(item, str(error))
        record = self.job(units)
        return {**record, **_about(item, units), "frames": record.get("frames", [])}

    def failed(self, item: Sentence | str, reason: str) -> Record:
        return {**self.job.failed("", reason), **_about(item, None), "frames": []}


def lines(record: Record) -> list[str]:
    frames = frame_lines(record["frames"]) if record["status"] == "ok" else []
    shown = [record["input"], *record.get("trees", ()), *(f"  {line}" for line in frames)]
    shown += record.get("why_not", ())
    return [*shown, ""] if frames else shown


def _about(item: Sentence | str, units: TreeUnits | None) -> Record:
    tokens = [word.form for word in units.tree] if units else []
    if isinstance(item, str):
        return {"input": item, "tokens": tokens}
    return {"input": text_of(item.tree), "id": item.name, "tokens": tokens}


def records(
    process: ProcessJob,
    texts: Iterable[str],
    jobs: int,
    cluster: str | None,
    conllu: Path | None = None,
    text: Path | None = None,
    sentence: str | None = None,
    parser: str | None = None,
) -> Iterator[Record]:
    """A record for each sentence of the file that is given, or else for each of the `texts`."""
    check_reads_trees(process.grammar)
    if conllu and text:
        raise click.UsageError("give --conllu or --text, not both")
    if sentence and not (conllu or text):
        raise click.UsageError("--sentence picks from a file, so it needs --conllu or --text")
    job = FramesJob(replace(process, width=None), parser)
    if text and not (sentence or process.trace):
        return records_of_text(job, files_in(text, ".txt"), parser, jobs, cluster)
    items: Iterable[Sentence | str] = texts
    if conllu:
        items = _picked(trees_in(conllu), sentence)
    else:
        pipeline = spacy.parser(parser or spacy.DEFAULT)  # a missing one fails the whole call
        if text:
            files = files_in(text, ".txt")
            items = _picked(chain.from_iterable(map(pipeline.sentences, files)), sentence)
    if process.trace:
        items = batch.only_one(items, "--trace takes one UTTERANCE; --sentence picks one")
    return batch.records(job, items, jobs, cluster)


def _picked(sentences: Iterator[Sentence], wanted: str | None) -> Iterable[Sentence]:
    return [pick(sentences, wanted)] if wanted else sentences
