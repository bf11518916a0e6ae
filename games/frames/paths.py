"""The way through a tree from a predicate to the word that fills one of its roles.

In "she wants to leave", the way from "leave" to "she" goes up an `xcomp` and down an `nsubj`:

>>> str(TreePath(("xcomp",), ("nsubj",), "none")), str(TreePath((), ("obl",), "to"))
('xcomp^nsubj', 'obl/to')
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from dsl.treebanks.units import NONE
from games.frames.columns import Columns

MAX_STEPS = 4


class TreePath(NamedTuple):
    up: tuple[str, ...]  # the relation of each word that is left for its head
    down: tuple[str, ...]  # and then that of each dependent that is entered
    marker: str | None = None  # the filler's preposition or conjunction, if the path ends downwards

    def __str__(self) -> str:
        marker = "" if self.marker in (None, NONE) else f"/{self.marker}"
        return "".join(f"{relation}^" for relation in self.up) + "_".join(self.down) + marker

    @property
    def steps(self) -> int:
        return len(self.up) + len(self.down)

    def beginnings(self) -> list[TreePath]:
        """The path to each word on the way, from the predicate itself to the filler."""
        ups = [TreePath(self.up[:i], ()) for i in range(len(self.up) + 1)]
        return ups + [TreePath(self.up, self.down[: i + 1]) for i in range(len(self.down))]


def path_between(corpus: Columns, predicate: int, filler: int) -> TreePath | None:
    """None if it is too long, or if there is none."""
    relations, chains = corpus.keys["relation"], ([predicate], [filler])
    for chain in chains:
        while len(chain) <= MAX_STEPS and corpus.heads[chain[-1]] >= 0:
            chain.append(corpus.heads[chain[-1]])
    top = next((at for at in chains[0] if at in chains[1]), None)
    if top is None:
        return None
    up, down = ([relations[at] for at in chain[: chain.index(top)]] for chain in chains)
    path = TreePath(tuple(up), tuple(down[::-1]), corpus.keys["marker"][filler] if down else None)
    return path if 0 < path.steps <= MAX_STEPS else None


def walks(
    corpus: Columns, predicate: int, wanted: Container[tuple[object, ...]]
) -> Iterator[tuple[tuple[object, ...], tuple[int, ...]]]:
    """Each path from a predicate, with its words. `wanted` has the `beginnings` to follow."""
    relations, markers = corpus.keys["relation"], corpus.keys["marker"]
    stack: list[tuple[tuple[str, ...], tuple[str, ...], tuple[int, ...]]] = [((), (), (predicate,))]
    for up, down, words in stack:
        at = words[-1]
        yield (up, down, markers[at] if down else None), words
        if not down and corpus.heads[at] >= 0 and ((*up, relations[at]), (), None) in wanted:
            stack.append(((*up, relations[at]), (), (*words, corpus.heads[at])))
        for below in corpus.below[at]:
            if (up, longer := (*down, relations[below]), None) in wanted and below not in words:
                stack.append((up, longer, (*words, below)))
