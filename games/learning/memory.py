"""The questions that the learner remembers, how it reads each, and the counts that follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from random import Random
from statistics import median

from games.learning.analyses import Analysis, Interpretation, interpret
from games.learning.evidence import MISS, NOISE, Answers, Example
from games.learning.hypotheses import Hypotheses, Hypothesis

STUCK = 0.8  # the share of unexplained questions at which it has not got started
SHOWN = 20  # examples of even the rarest hypothesis


class Memory:
    """An example is *explained* if some likely analysis gives its answer."""

    def __init__(self, hypotheses: Hypotheses, answers: Answers) -> None:
        self.hypotheses, self.answers = hypotheses, answers
        self.examples: dict[Example, Interpretation] = {}
        self.unexplained: dict[Example, None] = {}
        self.unread: set[Example] = set()

    def add(self, example: Example) -> None:
        self.examples[example] = Interpretation()
        self.unexplained[example] = None
        self.unread.add(example)

    def forget(self, example: Example) -> None:
        self.record(example, Interpretation())
        del self.examples[example], self.unexplained[example]

    def interpret(self, example: Example) -> Interpretation:
        self.record(example, found := interpret(example, self.hypotheses, self.answers))
        return found

    def review(self, examples: Iterable[Example]) -> None:
        """Reads examples again, and derives the weights from the new counts."""
        self.hypotheses.weigh()
        for example in [example for example in examples if example in self.examples]:
            self.interpret(example)
        self.hypotheses.weigh()

    def record(self, example: Example, found: Interpretation) -> None:
        old, self.examples[example] = self.examples[example], found
        self.unread.discard(example)
        _count(old.reading, -1)
        _count(found.reading, 1)
        for one in used(old.first) | used(old.reading):
            for examples in (one.users, one.right, one.wrong):
                examples.pop(example, None)
        for one in used(found.first) | used(found.reading):
            one.users[example] = None
        for one in used(found.first) if self.answers.topic(example.answer) else ():
            (one.right if found.first is found.reading else one.wrong)[example] = None
        if found.reading:
            self.unexplained.pop(example, None)
        else:
            self.unexplained[example] = None

    def evidence(self, hypothesis: Hypothesis, miss: float = MISS) -> float:
        """The bits that are saved in the examples whose first analysis has the hypothesis."""
        return sum(map(self.answers.worth, hypothesis.right)) - miss * len(hypothesis.wrong)

    def noise(self) -> float:
        """How often the tutor seems to err: as often as the usual hypothesis does."""
        shares = [
            (len(one.wrong) + 0.5) / total
            for one in self.hypotheses
            if (total := len(one.right) + len(one.wrong)) >= 30
        ]
        return min(NOISE, median(shares or [1]))

    def stale(self) -> list[Example]:
        """The examples whose reading rests on a hypothesis that has gone."""
        has = self.hypotheses.has
        return [e for e, found in self.examples.items() if not all(map(has, used(found.reading)))]

    def typical(self, most: int, random: Random) -> list[Example]:
        """Explained examples: `most` random ones, and enough more to show every hypothesis.

        One whose reading rests on a hypothesis that has not paid for itself is left out.
        """
        paid: dict[Hypothesis, bool] = {}
        shown, chosen = Counter[Hypothesis](), list[Example]()
        for example in random.sample(list(self.examples), len(self.examples)):
            if parts := used(self.examples[example].reading):
                for one in parts - paid.keys():
                    paid[one] = one.uses > 1 and self.evidence(one) > 0
                if all(map(paid.get, parts)) and (
                    len(chosen) < most or any(shown[one] < SHOWN for one in parts)
                ):
                    chosen.append(example)
                    shown.update(parts)
        return chosen

    def is_stuck(self) -> bool:
        return len(self.unexplained) >= STUCK * len(self.examples)

    def settled_answers(self) -> set[str]:
        """The answer words that it has given itself, in most of the questions that had them."""
        votes = Counter[str]()
        for example, (first, reading) in self.examples.items():
            votes[example.answer] += 1 if first and first is reading else -1
        return set(+votes)

    def shortest(self, most: int) -> list[Example]:
        return sorted(self.examples, key=lambda example: len(example.units))[:most]


def used(analysis: Analysis | None) -> set[Hypothesis]:
    return {node.hypothesis for node in analysis.nodes()} if analysis else set()


def _count(reading: Analysis | None, sign: int) -> None:
    for node in reading.nodes() if reading else ():
        node.hypothesis.uses += sign
        for seen, part in zip(node.hypothesis.fillers, node.parts, strict=True):
            seen[part.hypothesis] += sign
