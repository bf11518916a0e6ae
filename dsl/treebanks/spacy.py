"""Trees from raw text, through a spaCy pipeline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from dsl.files import lines
from dsl.treebanks.clearnlp import to_universal
from dsl.treebanks.trees import DependencyTree, Sentence, TreeWord, relation_name
from fcg import InputError

DEFAULT = "en_core_web_sm"
MAX_PARAGRAPH = 20_000


class Parser:
    def __init__(self, name: str) -> None:
        try:
            import spacy

            self._pipeline = spacy.load(name, exclude=["ner"])
        except (ImportError, OSError):
            raise InputError(
                f"cannot load the parser {name}:"
                f" pip install spacy && python -m spacy download {name}"
            ) from None
        self._name = name
        # A pipeline that was trained on UD has neither label, and its trees must stay as they are.
        labels = self._pipeline.pipe_labels.get("parser", ())
        self._clear = self._pipeline.lang == "en" and {"dobj", "pobj"} <= set(labels)

    def sentences(self, path: Path) -> Iterator[Sentence]:
        for number, tree in enumerate(self.split(paragraphs(path)), 1):
            yield Sentence(tree, None, sentence_name(path, number))

    def split(self, texts: Iterable[str]) -> Iterator[DependencyTree]:
        """A tree for each sentence that the parser finds in the texts."""
        return (self._tree(span) for whole in self._documents(texts) for span in whole.sents)

    def parse(self, texts: Iterable[str]) -> Iterator[DependencyTree]:
        """A tree for each text, with a root for each sentence that the parser finds in it."""
        for document in self._documents(" ".join(text.split()) for text in texts):
            yield self._tree(document[:])

    def _documents(self, texts: Iterable[str]) -> Iterator[Any]:
        for document in self._pipeline.pipe(texts, batch_size=32):
            if not (document.has_annotation("DEP") and document.has_annotation("POS")):
                raise InputError(f"{self._name} does not give both dependencies and word classes")
            yield document

    def _tree(self, span: Any) -> DependencyTree:
        tree = [_word(token, span.start) for token in span]
        return to_universal(tree) if self._clear else tree


@cache
def parser(name: str) -> Parser:
    """A pipeline takes a second to load, so a process does it once."""
    return Parser(name)


def _word(token: Any, start: int) -> TreeWord:
    return TreeWord(
        token.text,
        token.lemma_.lower(),
        token.pos_.lower(),
        token.tag_.upper(),
        -1 if token.head.i == token.i else token.head.i - start,
        relation_name(token.dep_),
        bool(token.whitespace_),
        tuple(token.morph),
    )


def sentence_name(path: Path, number: int) -> str:
    return f"{path.name}#{number}"


def paragraphs(path: Path) -> Iterator[str]:
    """Lines are joined, as text may be wrapped, until one ends in a stop or is blank."""
    held = ""
    for line in lines(path):
        if len(line) > 10 * MAX_PARAGRAPH:
            raise InputError(f"{path}: a line may hold {10 * MAX_PARAGRAPH:,} characters at most")
        held = " ".join([*held.split(), *line.split()])
        if held and (not line.strip() or held[-1] in ".!?" or len(held) > MAX_PARAGRAPH):
            yield held
            held = ""
    if held:
        yield held
