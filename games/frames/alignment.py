"""Carrying frames between two trees of one text, such as a corpus's own and a parser's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from dsl.spacy import Parser
from dsl.trees import Frame, Sentence, Tree, text_of


def aligned(tree: Tree, other: Tree) -> dict[int, int]:
    """The position in `other` of each word that both trees have."""
    forms = ([word.form for word in words] for words in (tree, other))
    blocks = SequenceMatcher(None, *forms, autojunk=False).get_matching_blocks()
    return {a + i: b + i for a, b, size in blocks for i in range(size)}


def carried(frames: Iterable[Frame], places: dict[int, int]) -> list[Frame]:
    """A word that has no place gets a negative one, so that it still counts in a score."""

    def place(at: int) -> int:
        return places.get(at, -1 - at)

    return [
        Frame(place(at), roleset, tuple([role._replace(head=place(role.head)) for role in roles]))
        for at, roleset, roles in frames
    ]


def reparsed(sentences: Sequence[Sentence], parser: Parser) -> Iterator[Sentence]:
    """The parser's tree for each sentence, with the frames as far as it has their words."""
    trees = parser.parse(text_of(sentence.tree) for sentence in sentences)
    for sentence, tree in zip(sentences, trees, strict=True):
        frames = [
            frame._replace(roles=tuple([role for role in frame.roles if role.head >= 0]))
            for frame in carried(sentence.frames or (), aligned(sentence.tree, tree))
            if frame.predicate >= 0
        ]
        yield Sentence(tree, tuple(frames), sentence.name)
