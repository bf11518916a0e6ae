"""Dependency trees in Universal Dependencies (UD).

A tree is a list of words. The words are those of the syntax, which are not always those of the
text: "won't" is one token, and the two words "will" and "not".

>>> wont = MultiwordToken("won't", 1, 2)
>>> tree = [
...     TreeWord("I", "i", "pron", "PRP", 1, "nsubj"),
...     TreeWord("will", "will", "aux", "MD", -1, "root", token=wont),
...     TreeWord("not", "not", "part", "RB", 1, "advmod", token=wont),
... ]
>>> text_of(tree), text_of(tree[:2])
("I won't", 'I will')
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypeAlias


class MultiwordToken(NamedTuple):
    """Several words that are written as one."""

    form: str
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class TreeWord:
    form: str
    lemma: str  # in lower case; empty if the corpus does not give it
    upos: str  # in lower case
    xpos: str  # in upper case; empty if the corpus does not give it
    head: int  # a position in the tree, or -1 for the root
    relation: str  # as `relation_name` spells it
    space: bool = True  # whether a space follows
    features: tuple[str, ...] = ()  # such as "Tense=Past"
    token: MultiwordToken | None = None


DependencyTree: TypeAlias = list[TreeWord]


class FrameRole(NamedTuple):
    label: str  # as the corpus spells it: "ARG0", "AM-TMP"
    head: int  # a position in the tree
    construction: str = ""  # the one that gave it, unless it is the corpus's own


class Frame(NamedTuple):
    """A predicate with its sense and its roles, as PropBank has them."""

    predicate: int  # a position in the tree
    roleset: str
    roles: tuple[FrameRole, ...] = ()


class Sentence(NamedTuple):
    tree: DependencyTree
    frames: tuple[Frame, ...] | None = None  # None if they are not annotated, or were not read
    name: str = ""  # its `sent_id`, or else where it is in its file


def relation_name(label: str) -> str:
    """A symbol cannot hold UD's colon, so it becomes a hyphen."""
    return label.lower().replace(":", "-")


def text_of(words: Iterable[TreeWord]) -> str:
    """The words as they were written. A token of which some are missing is spelled word by word."""
    text = ""
    for token, group in groupby(words, lambda word: word.token):
        run = list(group)
        if token and len(run) == token.last - token.first + 1:
            text += token.form + " " * run[-1].space
        else:
            text += "".join(word.form + " " * word.space for word in run)
    return text.strip()
