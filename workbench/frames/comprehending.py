"""`fcg comprehend` with a grammar over trees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dsl.files import files_in
from dsl.treebanks import spacy
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.reading import read_sentences
from dsl.treebanks.trees import DependencyTree, Sentence, text_of
from dsl.treebanks.units import MAX_WORDS, TreeUnits, check_reads_trees, initial_structure
from fcg import FcgError, InputError
from workbench.running.batch import Record
from workbench.views import frames as display

if TYPE_CHECKING:
    from workbench.commands.process import Processor


def parsed(text: str, parser: str | None = None) -> DependencyTree:
    if (count := len(text.split())) > MAX_WORDS or len(text) > spacy.MAX_PARAGRAPH:
        raise InputError(
            f"this is too long for a sentence, with {count:,} words; give running text as a file"
        )
    return next(spacy.parser(parser or spacy.DEFAULT).parse([text]))


@dataclass
class FrameFinder:
    """Takes sentences, or texts to parse, through what processes any other input."""

    processor: Processor
    parser: str | None

    def __call__(self, item: Sentence | str) -> Record:
        try:
            tree = parsed(item, self.parser) if isinstance(item, str) else item.tree
            units = initial_structure(tree, self.processor.grammar)
        except FcgError as error:
            return self.failed(item, str(error))
        record = self.processor(units)
        return {**record, **_about(item, units), "frames": record.get("frames", [])}

    def failed(self, item: Sentence | str, reason: str) -> Record:
        return {**self.processor.failed("", reason), **_about(item, None), "frames": []}

    def show(self, record: Record) -> list[str]:
        found = display.lines(record["frames"]) if record["status"] == "ok" else []
        lines = [*record.get("trees", ()), *(f"  {line}" for line in found)]
        return [record["input"], *lines, *record.get("why_not", ()), *[""] * bool(found)]


def _about(item: Sentence | str, units: TreeUnits | None) -> Record:
    tokens = [word.form for word in units.tree] if units else []
    if isinstance(item, str):
        return {"input": item, "tokens": tokens}
    return {"input": text_of(item.tree), "id": item.name, "tokens": tokens}


def on_trees(
    processor: Processor,
    texts: Iterable[str],
    conllu: Path | None = None,
    text: Path | None = None,
    sentence: str | None = None,
    parser: str | None = None,
) -> tuple[FrameFinder, Iterable[Sentence | str]]:
    """The job and its inputs, which are the `texts` unless a file is given."""
    check_reads_trees(processor.grammar)
    if conllu and text:
        raise click.UsageError("give --conllu or --text, not both")
    if sentence and not (conllu or text):
        raise click.UsageError("--sentence picks from a file, so it needs --conllu or --text")
    job = FrameFinder(replace(processor, width=None), parser)
    if conllu:
        found = trees_in(conllu)
    else:
        pipeline = spacy.parser(parser or spacy.DEFAULT)  # a missing one fails the whole call
        if not text:
            return job, texts
        found = chain.from_iterable(map(pipeline.sentences, files_in(text, ".txt")))
    return job, [pick(found, sentence)] if sentence else found


def trees_in(corpus: Path) -> Iterator[Sentence]:
    """A file is CoNLL-U, whatever its name ends in."""
    return read_sentences(corpus) if corpus.is_dir() else read_conllu(corpus)


def pick(corpus: Iterator[Sentence], wanted: str) -> Sentence:
    """A sentence by its `sent_id`, or by its number from 1."""
    numbered = None
    for number, sentence in enumerate(corpus, 1):
        if sentence.name == wanted:
            return sentence
        numbered = sentence if str(number) == wanted else numbered
    if numbered is None:
        raise InputError(f"there is no sentence with the sent_id or the number {wanted}")
    return numbered
