"""Frames as a person reads them, and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from dsl.treebanks.frames import frames_in, role_words
from dsl.treebanks.trees import DependencyTree, Frame, text_of
from fcg import Result
from workbench.views.constituents import consecutive


def fillers(tree: DependencyTree, frame: Frame) -> list[str]:
    """The text of each role."""
    return [phrase(tree, words) for words in role_words(tree, frame)]


def phrase(tree: DependencyTree, words: Iterable[int]) -> str:
    """The text of some words, with a space wherever others are left out."""
    return " ".join([text_of(tree[run[0] : run[-1] + 1]) for run in consecutive(words)])


def to_json(tree: DependencyTree, frame: Frame) -> dict[str, Any]:
    """Words are given by their IDs in CoNLL-U."""
    roles = [
        {
            "label": role.label,
            "head": role.head + 1,
            "text": phrase(tree, words),
            "words": [at + 1 for at in words],
            "construction": role.construction,
        }
        for role, words in zip(frame.roles, role_words(tree, frame), strict=True)
    ]
    text = tree[frame.predicate].form
    return {
        "predicate": frame.predicate + 1,
        "text": text,
        "roleset": frame.roleset,
        "roles": roles,
    }


def frames_of(result: Result) -> list[dict[str, Any]]:
    """The frames of a result on a tree, as JSON."""
    tree = result.input.tree
    return [to_json(tree, frame) for frame in frames_in(result.node, tree)] if result.node else []


def frame_lines(frames: Sequence[dict[str, Any]]) -> list[str]:
    """Frames, given as JSON, each over its roles."""
    width = max([len(role["label"]) for frame in frames for role in frame["roles"]], default=0)
    shown = []
    for frame in frames:
        shown.append(f"{frame['roleset']}  {frame['text']}")
        shown += [f"  {role['label']:<{width}}  {role['text']}" for role in frame["roles"]]
    return shown or ["(no frames)"]


def bracketed(tree: DependencyTree, frame: Frame, construction: str | None = None) -> list[str]:
    """What comes before the predicate, the predicate, and the rest.

    The roles are in brackets: all of them, or those that one construction gave.
    """
    labels = {
        at: (role.label, role.head)
        for role, words in zip(frame.roles, role_words(tree, frame), strict=True)
        if construction in (None, role.construction)
        for at in words
    }
    pieces = []
    for at, word in enumerate(tree):
        opens, closes = (at in labels and labels.get(x) != labels[at] for x in (at - 1, at + 1))
        opening = f"[{labels[at][0]} " if opens else ""
        pieces.append(f"{opening}{word.form}{']' * closes}{' ' * word.space}")
    at = frame.predicate
    return ["".join(pieces[:at]), pieces[at], "".join(pieces[at + 1 :])]
