"""Taking the sentences of CoNLL-U and of raw text through a job.

Parsing is most of the work on raw text, so the workers do it. They are sent passages of a few
paragraphs, and the sentences that they find are numbered here, as they come back.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from dsl.files import ending, files_in
from dsl.treebanks import spacy
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.reading import CONLLU_ENDINGS, read_sentences
from dsl.treebanks.trees import DependencyTree, Sentence
from dsl.treebanks.units import MAX_WORDS
from fcg import InputError
from workbench.running import batch
from workbench.running.jobs import Job, Record

PARAGRAPHS = 32  # of a passage; spaCy takes that many at once


def parsed(text: str, parser: str | None = None) -> DependencyTree:
    """The tree of one sentence."""
    if (count := len(text.split())) > MAX_WORDS or len(text) > spacy.MAX_PARAGRAPH:
        raise InputError(
            f"this is too long for a sentence, with {count:,} words; give running text as a file"
        )
    return next(spacy.parser(parser or spacy.DEFAULT).parse([text]))


def trees_in(corpus: Path) -> Iterator[Sentence]:
    """A file is CoNLL-U, whatever its name ends in."""
    return read_sentences(corpus) if corpus.is_dir() else read_conllu(corpus)


def pick(corpus: Iterator[Sentence], wanted: str) -> Sentence:
    """A sentence by its `sent_id`, or else by its number from 1."""
    numbered = None
    for number, sentence in enumerate(corpus, 1):
        if sentence.name == wanted:
            return sentence
        numbered = sentence if str(number) == wanted else numbered
    if numbered is None:
        raise InputError(f"there is no sentence with the sent_id or the number {wanted}")
    return numbered


class _Passage(NamedTuple):
    file: Path
    paragraphs: list[str]


@dataclass
class _PassageJob:
    job: Job
    parser: str

    def __call__(self, item: _Passage) -> Record:
        trees = spacy.parser(self.parser).split(item.paragraphs)
        return {"file": item.file, "sentences": [self.job(Sentence(x, None, "")) for x in trees]}

    def failed(self, item: _Passage, reason: str) -> Record:
        return {"file": item.file, "sentences": [self.job.failed(Sentence([], None, ""), reason)]}


def _passages(files: Sequence[Path]) -> Iterator[_Passage]:
    for file in files:
        paragraphs = spacy.paragraphs(file)
        while some := list(islice(paragraphs, PARAGRAPHS)):
            yield _Passage(file, some)


def records_of_text(
    job: Job, files: Sequence[Path], parser: str | None, jobs: int, cluster: str | None
) -> Iterator[Record]:
    """The job's record for each sentence, with the sentence's name as its `id`."""
    numbers: Counter[Path] = Counter()
    parsing = _PassageJob(job, parser or spacy.DEFAULT)
    for passage in batch.records(parsing, _passages(files), jobs, cluster, chunk=1):
        for record in passage["sentences"]:
            numbers[file := passage["file"]] += 1
            yield {**record, "id": spacy.sentence_name(file, numbers[file])}


def records_of_corpus(
    job: Job, corpus: Sequence[Path], parser: str | None, jobs: int, cluster: str | None
) -> Iterator[Record]:
    """As `records_of_text`, for files and folders that may hold both kinds."""
    files = [file for path in corpus for file in files_in(path, *CONLLU_ENDINGS, ".txt")]
    for has_trees, alike in groupby(files, lambda file: ending(file) in CONLLU_ENDINGS):
        if has_trees:
            sentences = (sentence for file in alike for sentence in read_conllu(file))
            yield from batch.records(job, sentences, jobs, cluster)
        else:
            yield from records_of_text(job, list(alike), parser, jobs, cluster)
