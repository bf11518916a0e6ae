"""Dropping the hypotheses that do not pay for themselves.

    refuted      its wrong answers cost more bits than its right ones save    "that have" as metal
    suspended    it errs more often than the tutor seems to                   "as many" as less-than
    needless     its questions are explained without it                       "how many red [set]"

A suspended skeleton gets no meaning until all else has been tried, so that a better account of its
questions has a chance to be found.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import e, log2
from random import Random

from games.learning.analyses import interpret
from games.learning.evidence import Example, contains
from games.learning.hypotheses import Hypothesis, Skeleton
from games.learning.memory import used
from games.learning.trials import Trials

WITNESSES = 15  # questions that must do without a hypothesis before it is dropped
TRIED = 5  # questions that must do without a guessed word
RARELY = 0.01  # the share of wrong answers from a tutor who hardly errs
SURPRISING = 10.0  # bits, for so many errors by chance
SEED_USES = 100  # before a seed may go, so that the right word order has shown itself


class Critic:
    """`seeds` are the wordless hypotheses for both word orders, of which one may be dropped.

    `suspended` is shared with the inquiry, and is False for a skeleton that was let back in.
    """

    def __init__(
        self,
        trials: Trials,
        seeds: Sequence[Hypothesis],
        suspended: dict[Skeleton, bool],
        random: Random,
    ) -> None:
        self._trials, self._memory, self._hypotheses = trials, trials.memory, trials.hypotheses
        self._seeds, self._suspended, self._random = seeds, suspended, random
        self._witnesses: dict[Hypothesis, Example] = {}  # a question that needed each
        self._dropped = Counter[Skeleton]()  # as needless

    def judge(self) -> bool:
        """Takes the worst first. Says whether one that was in use has gone."""
        memory, trials = self._memory, self._trials
        changed, noise = False, memory.noise()
        for one in sorted(self._hypotheses, key=lambda x: len(x.right) / (1 + len(x.wrong))):
            if trials.grace.get(one):
                trials.grace[one] -= 1
                continue
            if not (one.uses or one.wrong) and (one in trials.spares or self._is_untried(one)):
                continue
            refuted = not one.uses or memory.evidence(one) < 0
            is_first_time = one.skeleton not in self._suspended
            if not refuted and is_first_time and self._errs_too_often(one, noise):
                refuted = self._suspended[one.skeleton] = True
            if refuted or self._is_needless(one):
                changed |= bool(one.uses)
                trials.remove(one, needless=not refuted)
                trials.review()
        return changed

    def _errs_too_often(self, one: Hypothesis, noise: float) -> bool:
        """Under a tutor who hardly errs, even a phrase that is right nine times in ten is suspect:
        "the same color as X" is nearly "of X's color", but for X itself."""
        if self._memory.evidence(one, -log2(noise)) < 0:
            return True
        wrong, expected = len(one.wrong), noise * (len(one.right) + len(one.wrong))
        if one.is_word or noise > RARELY or wrong <= expected:
            return False
        return wrong * log2(wrong / expected) - (wrong - expected) * log2(e) > SURPRISING

    def readmit(self) -> bool:
        waiting = [skeleton for skeleton, still in self._suspended.items() if still]
        for skeleton in waiting:
            self._suspended[skeleton] = False
            self._trials.pools.reopen(skeleton)
        return bool(waiting)

    def _is_untried(self, word: Hypothesis) -> bool:
        if word not in self._trials.guesses:
            return False
        explained = (x for x, found in self._memory.examples.items() if found.reading)
        return sum(contains(x.units, tuple(word.skeleton.words)) for x in explained) < TRIED

    def _is_needless(self, one: Hypothesis) -> bool:
        hypotheses, memory = self._hypotheses, self._memory
        if self._dropped[one.skeleton] > 1:  # it has come back twice
            return False
        has_all_seeds = all(map(hypotheses.has, self._seeds))
        if one in self._seeds and not (has_all_seeds and one.uses >= SEED_USES):
            return False

        def needs(example: Example) -> bool:
            return not interpret(example, hypotheses, memory.answers, one).reading

        if (witness := self._witnesses.get(one)) in one.users and needs(witness):
            return False
        users = self._random.sample(list(one.users), min(len(one.users), 3 * WITNESSES))
        for example in [x for x in users if one in used(memory.examples[x].reading)][:WITNESSES]:
            if needs(example):
                self._witnesses[one] = example
                return False
        self._dropped[one.skeleton] += 1
        self._trials.pools.reopen(one.skeleton)
        return True
