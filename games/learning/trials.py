"""Adding and removing hypotheses, and keeping the memory and the pools true to them.

A change makes some readings stale. Those examples are *due*, and are read again at the next review.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice

from games.learning.evidence import Example, Units
from games.learning.hypotheses import Hypothesis, Skeleton
from games.learning.memory import Memory
from games.learning.pools import Pools
from irl.trees import Tree

GRACE = 2  # rounds that a proposal has to find its uses
REDONE = 60  # questions that are read again when a needless hypothesis goes


class Trials:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.hypotheses, self.pools = memory, memory.hypotheses, Pools()
        self.proposed: set[tuple[Skeleton, Tree]] = set()  # these have had their trial
        self.grace: dict[Hypothesis, int] = {}  # the rounds that are left of it
        self.guesses: set[Hypothesis] = set()  # words that no intention was read for
        self.spares: set[Hypothesis] = set()  # kept while unused, since they shape the gaps
        self._due: dict[Example, None] = {}

    def add(self, skeleton: Skeleton, program: Tree, solved: Sequence[Example] = ()) -> Hypothesis:
        """It replaces the skeleton's present meaning."""
        if old := self.hypotheses.by_skeleton.get(skeleton):
            self.remove(old)
        self.pools.outdate(skeleton)
        self.make_due(solved)
        return self.hypotheses.add(skeleton, program, len(solved) or 1)

    def remove(self, hypothesis: Hypothesis, needless: bool = False) -> None:
        """Readings with a needless one are still right, so only a sample of them is redone."""
        self.hypotheses.remove(hypothesis)
        self.pools.outdate(hypothesis.skeleton)
        self.make_due(hypothesis.wrong)
        self.make_due(islice(reversed(hypothesis.users), REDONE if needless else None))

    def propose(self, skeleton: Skeleton, program: Tree) -> Hypothesis | None:
        """Adds a hypothesis on trial, unless it has had its trial or its skeleton has a meaning."""
        if (skeleton, program) in self.proposed or skeleton in self.hypotheses.by_skeleton:
            return None
        self.proposed.add((skeleton, program))
        self.grace[new := self.add(skeleton, program)] = GRACE
        return new

    def guess(self, form: Units, entity: Hashable) -> Hypothesis | None:
        """Proposes that a word names an entity. It stays until the examples say otherwise."""
        role = self.hypotheses.role(self.hypotheses.ontology.entities[entity].type)
        if new := self.propose(Skeleton(role, form), entity) if role else None:
            self.guesses.add(new)
        return new

    def make_due(self, examples: Iterable[Example]) -> None:
        self._due |= dict.fromkeys(examples)

    def review(self) -> None:
        due, self._due = self._due, {}
        self.memory.review(due)
        for example in due:
            if example not in self.memory.unexplained:
                self.pools.remove(example)

    def forget(self, example: Example) -> None:
        self.memory.forget(example)
        self.pools.remove(example)
