"""`fcg comprehend` with a grammar over trees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dsl import spacy
from dsl.conllu import read_conllu
from dsl.corpora import read_sentences
from dsl.frames import frames_in
from dsl.trees import Sentence, Tree, text_of
from dsl.units import MAX_WORDS, TreeUnits, check_reads_trees, initial_structure
from fcg import FcgError, InputError, Result
from workbench.batch import Record
from workbench.frames import display

if TYPE_CHECKING:
    from workbench.commands.process import Processor


def parsed(text: str, parser: str | None = None) -> Tree:
    if (count := len(text.split())) > MAX_WORDS or len(text) > spacy.MAX_PARAGRAPH:
        raise InputError(
            f"this is too long for a sentence, with {count:,} words; give running text as a file"
        )
    return next(spacy.parser(parser or spacy.DEFAULT).parse([text]))


def frames_of(result: Result) -> list[dict[str, Any]]:
    """The frames of a result on a tree, as JSON."""
    tree = result.input.tree
    return [display.to_json(tree, x) for x in frames_in(result.node, tree)] if result.node else []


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
        return {"frames": [], **self.processor(units), **_about(item, units)}

    def failed(self, item: Sentence | str, reason: str) -> Record:
        return {"frames": [], **self.processor.failed("", reason), **_about(item, None)}

    def show(self, record: Record) -> list[str]:
        found = display.lines(record["frames"]) if record["status"] == "ok" else []
        return ["", record["input"], *(f"  {line}" for line in found), *record.get("why_not", ())]


def _about(item: Sentence | str, units: TreeUnits | None) -> Record:
    tokens = [word.form for word in units.tree] if units else []
    if isinstance(item, str):
        return {"input": item, "tokens": tokens}
    return {"input": text_of(item.tree), "id": item.name, "tokens": tokens}


def frame_finder(processor: Processor, parser: str | None, parses: bool) -> FrameFinder:
    check_reads_trees(processor.grammar)
    if parses:
        spacy.parser(parser or spacy.DEFAULT)  # a missing one fails the call, not each input
    return FrameFinder(replace(processor, trees=False, width=None), parser)


def sentences(conllu: Path | None, text: Path | None, parser: str | None) -> Iterator[Sentence]:
    """The option says what a file holds, whatever its name ends in."""
    if conllu and text:
        raise click.UsageError("give --conllu or --text, not both")
    if conllu:
        return read_sentences(conllu) if conllu.is_dir() else read_conllu(conllu)
    assert text
    if text.is_dir():
        return read_sentences(text, parser or spacy.DEFAULT)
    return spacy.parser(parser or spacy.DEFAULT).sentences(text)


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
