"""Carrying frames between two trees of one text, such as a corpus's own and a parser's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from dsl.treebanks.spacy import Parser
from dsl.treebanks.trees import DependencyTree, Frame, FrameRole, Sentence, text_of


def aligned(tree: DependencyTree, other: DependencyTree) -> dict[int, int]:
    """The position in `other` of each word that both trees have."""
    one, two = ([word.form for word in words] for words in (tree, other))
    blocks = SequenceMatcher(None, one, two, autojunk=False).get_matching_blocks()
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
            Frame(at, roleset, tuple([_whole(tree, at, x) for x in roles if x.head >= 0]))
            for at, roleset, roles in carried(sentence.frames or (), aligned(sentence.tree, tree))
            if at >= 0
        ]
        yield Sentence(tree, tuple(frames), sentence.name)


def _whole(tree: DependencyTree, predicate: int, role: FrameRole) -> FrameRole:
    """A name may be headed by its first word in one tree, and by its last in the other."""
    word = tree[role.head]
    inside = word.upos == "propn" and word.relation in ("compound", "flat") and word.head >= 0
    if inside and word.head != predicate and tree[word.head].upos == "propn":
        return role._replace(head=word.head)
    return role
