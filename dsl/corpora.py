"""The trees of a corpus, whether it is CoNLL-U or raw text."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from dsl.conllu import read_conllu
from dsl.spacy import Parser
from dsl.streams import ending, having
from dsl.trees import Tree
from fcg import InputError

_CONLLU = (".conllu", ".conll")


def read_trees(corpus: Path, parser: str | None = None) -> Iterator[Tree]:
    """Streams a file or a folder. Text files need `parser`, the name of a spaCy pipeline."""
    loaded = None
    for path in having(corpus, *_CONLLU, *[".txt"] * bool(parser)):
        if ending(path) in _CONLLU:
            yield from read_conllu(path)
        elif parser:
            loaded = loaded or Parser(parser)
            yield from loaded.read(path)
        else:
            raise InputError(
                f"{path}: expected a .conllu file; to parse raw text, add --spacy en_core_web_sm"
            )
