"""A corpus as columns of numbers, with a row for each word.

After a first sentence of five words, "She sang" has the rows 5 and 6:

    heads                   6         -1
    keys["relation"]        nsubj     root
    cues["word"]            17        18       where values[17] is the category word=she
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dsl.treebanks.frames import sense
from dsl.treebanks.trees import Frame, FrameRole, Sentence
from dsl.treebanks.units import CUES, features_of

Numbers: TypeAlias = NDArray[np.int32]
LogOdds: TypeAlias = NDArray[np.float32]

KEYS = ("lemma", "upos", "relation", "marker")  # features that a lock matches exactly, unlike cues


def numbers(items: Iterable[int]) -> Numbers:
    return np.fromiter(items, np.int32)


def numbering() -> defaultdict[str, int]:
    """Gives each new name the next number."""
    return defaultdict(count().__next__)


class Columns:
    """Words are numbered through the whole corpus, in `heads` and `frames` too."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.heads: list[int] = []
        self.frames: list[Frame] = []
        self.keys: dict[str, list[str]] = {name: [] for name in KEYS}
        values = numbering()
        columns: dict[str, list[int]] = {name: [] for name in CUES}
        for tree, frames, _ in sentences:
            start = len(self.heads)
            self.heads += [word.head + start if word.head >= 0 else -1 for word in tree]
            for at, roleset, roles in frames or ():
                moved = tuple([FrameRole(role.label, role.head + start) for role in roles])
                self.frames.append(Frame(at + start, roleset, moved))
            for name, column in zip((*KEYS, *CUES), features_of(tree, (*KEYS, *CUES)), strict=True):
                if name in columns:
                    columns[name] += map(values.__getitem__, map(str, column))
                else:
                    self.keys[name] += map(str, column)
        self.cues = {name: numbers(column) for name, column in columns.items()}
        self.cues["sense"] = np.zeros(len(self.heads), np.int32)  # only predicates' are read
        for frame in self.frames:
            self.cues["sense"][frame.predicate] = values[sense(frame.roleset)]
        self.values = [*values]  # the category that each number in `cues` stands for
        self.below: list[list[int]] = [[] for _ in self.heads]  # each word's dependents
        for at, head in enumerate(self.heads):
            if head >= 0:
                self.below[head].append(at)
