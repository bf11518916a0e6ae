"""Unexplained questions, pooled by the skeletons that would fill a gap in them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import islice

from games.learning.evidence import Example
from games.learning.gaps import Gap
from games.learning.hypotheses import Skeleton


class Pools:
    def __init__(self) -> None:
        self.by_example: dict[Example, dict[Skeleton, Gap]] = {}
        self.by_skeleton: dict[Skeleton, dict[Example, Gap]] = {}
        self._shared: dict[Skeleton, None] = {}  # those of more than one example
        # For a skeleton that has been tried: how many gaps it waits for, and how many are to come.
        self._patience: dict[Skeleton, int] = {}
        self._awaited: dict[Skeleton, int] = {}

    def add(self, example: Example, gaps: dict[Skeleton, Gap]) -> None:
        self.by_example[example] = gaps
        for skeleton, gap in gaps.items():
            pool = self.by_skeleton.setdefault(skeleton, {})
            pool[example] = gap
            if len(pool) > 1:
                self._shared[skeleton] = None
            if skeleton in self._awaited:
                self._awaited[skeleton] -= 1

    def remove(self, example: Example) -> None:
        for skeleton in self.by_example.pop(example, ()):
            pool = self.by_skeleton[skeleton]
            del pool[example]
            if len(pool) == 1:
                del self._shared[skeleton]
            elif not pool:
                del self.by_skeleton[skeleton]

    def outdate(self, skeleton: Skeleton) -> None:
        """Removes the examples whose gaps may change, now that a construction has come or gone."""
        for example in [example for example in self.by_example if skeleton.fits(example.units)]:
            self.remove(example)

    def oldest(self, most: int) -> list[Example]:
        return list(islice(self.by_example, most))

    def tried(self, skeleton: Skeleton, size: int) -> None:
        """It is tried again only after ever more new gaps, which bounds the work on a vain one."""
        patience = max(size // 2, self._patience.get(skeleton, 0) * 3 // 2 + 1)
        self._patience[skeleton] = self._awaited[skeleton] = patience

    def reopen_all(self) -> None:
        self._awaited.clear()

    def reopen(self, skeleton: Skeleton) -> None:
        self._awaited.pop(skeleton, None)

    def largest(self, solved: Collection[Example]) -> Iterator[tuple[Skeleton, list[Gap]]]:
        """The pools that are due, less the examples that the caller has `solved` meanwhile."""
        queue = [
            (-len(self.by_skeleton[skeleton]), len(skeleton.form), i, skeleton)
            for i, skeleton in enumerate(self._shared)
            if self._awaited.get(skeleton, 0) <= 0
        ]
        heapify(queue)
        while queue:
            size, length, i, skeleton = heappop(queue)
            gaps = [gap for gap in self.by_skeleton[skeleton].values() if gap.example not in solved]
            if len(gaps) == -size:
                yield skeleton, gaps
            elif len(gaps) > 1:
                heappush(queue, (-len(gaps), length, i, skeleton))

    def rivals(self, skeleton: Skeleton, examples: Collection[Example]) -> list[Skeleton]:
        """Other skeletons of its type that nearly all these examples have, the most open first."""
        counts = Counter(other for example in examples for other in self.by_example[example])
        common = [other for other, n in counts.items() if n >= 0.9 * len(examples)]
        others = [other for other in common if other.type == skeleton.type and other != skeleton]
        return sorted(others, key=lambda other: (-len(other.slots), len(other.form)))
