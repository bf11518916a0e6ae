"""The two orders in which a forest's derivations are listed."""

from __future__ import annotations

from math import inf
from typing import TypeAlias

from fcg.chart.combiner import Application
from fcg.chart.forest import Ranking
from fcg.chart.labels import EdgeLabel, Hole
from fcg.root import Token
from fcg.search.problem import Problem

_Block: TypeAlias = tuple[tuple[float, ...], ...]

_TIE = 1e-10  # far below any difference between weights that a grammar means
_END = ((inf,),)


def ranking(problem: Problem) -> Ranking:
    return ByWeight(problem) if problem.weighted else BySearchOrder(problem)


class ByWeight:
    """The highest sum of scores and links' weights goes first."""

    zero = 0.0

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._costs: dict[EdgeLabel, float] = {None: 0.0}

    def cost(self, label: EdgeLabel, left: float, right: float) -> float:
        if (own := self._costs.get(label)) is None:
            own = self._costs[label] = -self._weight(label)
        return own + left + right

    def _weight(self, label: EdgeLabel) -> float:
        categories, random = self._problem.categories, self._problem.random
        if isinstance(label, Token):
            return 0.0 if label.usual else -_TIE
        if isinstance(label, Application):
            chance = random.random() * _TIE if random else 0.0
            return label.card.score + categories.weight(label.links) + chance
        return 0.0 if isinstance(label, Hole | str | None) else categories.weight(label)


class BySearchOrder:
    """The order in which a search that always tries the best application first finds them.

    Such a search does an application as soon as it can, unless a better one waits. So a derivation
    is a sequence of *blocks*: an application that is worse than all before it, and then the better
    ones that it has made possible. Two subtrees together give their blocks in sorted order, and of
    two derivations the search finds first the one whose sequence is the lesser.

    With ranks as numbers, and 1 the best, take words of ranks 2 and 4 under a phrase of rank 3. The
    search applies 2, then 4, and only then can it apply 3. The blocks are `[2]` and `[4 3]`.
    """

    zero: tuple[int, tuple[_Block, ...]] = (0, ())  # the unusual tokens, and the blocks

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._ranks: dict[Application, tuple[float, ...]] = {}

    def cost(
        self,
        label: EdgeLabel,
        left: tuple[int, tuple[_Block, ...]],
        right: tuple[int, tuple[_Block, ...]],
    ) -> tuple[int, tuple[_Block, ...]]:
        unusual = left[0] + right[0] + (type(label) is Token and not label.usual)
        blocks = tuple(sorted(left[1] + right[1])) if left[1] and right[1] else left[1] or right[1]
        if type(label) is not Application:
            return unusual, blocks
        if (rank := self._ranks.get(label)) is None:
            rank, random = self._problem.index.rank(label.card), self._problem.random
            rank = (*rank[:2], random.random()) if random else (*rank, label.card.order)
            self._ranks[label] = rank
        if blocks and rank <= blocks[-1][0]:
            return unusual, (*blocks[:-1], (*blocks[-1][:-1], rank, *_END))
        return unusual, (*blocks, (rank, *_END))
