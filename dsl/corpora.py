"""The trees of a corpus, whether it is CoNLL-U or raw text."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from dsl.conllu import read_conllu
from dsl.spacy import Parser
from dsl.streams import ending, having
from dsl.trees import Sentence, Tree
from fcg import InputError

CONLLU = (".conllu", ".conll")


def read_trees(corpus: Path, parser: str | None = None) -> Iterator[Tree]:
    """Streams a file or a folder. Text files need `parser`, the name of a spaCy pipeline."""
    return (sentence.tree for sentence in read_sentences(corpus, parser))


def read_sentences(
    corpus: Path, parser: str | None = None, propbank: bool = False
) -> Iterator[Sentence]:
    """As `read_trees`, with each tree's name and, if `propbank`, its frames."""
    loaded = None
    for path in having(corpus, *CONLLU, *[".txt"] * bool(parser)):
        if ending(path) in CONLLU:
            yield from read_conllu(path, propbank)
        elif parser:
            loaded = loaded or Parser(parser)
            for number, tree in enumerate(loaded.read(path), 1):
                yield Sentence(tree, None, f"{path.name}#{number}")
        else:
            raise InputError(
                f"{path}: expected a .conllu file; to parse raw text, add --spacy en_core_web_sm"
            )
