"""The trees of a corpus, whether it is CoNLL-U or raw text."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from dsl.files import ending, files_in
from dsl.treebanks import spacy
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.trees import DependencyTree, Sentence
from fcg import InputError

CONLLU_ENDINGS = (".conllu", ".conll")


def is_treebank(corpus: Path) -> bool:
    """Whether it is CoNLL-U, or a folder with some in it."""
    return any(ending(path) in CONLLU_ENDINGS for path in (corpus, *corpus.rglob("*")))


def read_trees(corpus: Path, parser: str | None = None) -> Iterator[DependencyTree]:
    """Streams a file or a folder. Text files need `parser`, the name of a spaCy pipeline."""
    return (sentence.tree for sentence in read_sentences(corpus, parser))


def read_sentences(
    corpus: Path, parser: str | None = None, propbank: bool = False
) -> Iterator[Sentence]:
    """As `read_trees`, with each tree's name and, if `propbank`, its frames."""
    for path in files_in(corpus, *CONLLU_ENDINGS, *[".txt"] * bool(parser)):
        if ending(path) in CONLLU_ENDINGS:
            yield from read_conllu(path, propbank)
        elif parser:
            yield from spacy.parser(parser).sentences(path)
        else:
            raise InputError(
                f"{path}: expected a .conllu file; to parse raw text, add --spacy en_core_web_sm"
            )
