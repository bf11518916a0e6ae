"""What the learner could not learn, and why."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from games.learning.evidence import Example
from games.learning.gaps import gaps
from games.learning.hypotheses import QUESTION, Skeleton
from games.learning.learner import Learner
from irl.trees import steps

EXAMINED = 500


class Shortfall(NamedTuple):
    cause: str
    questions: int
    example: str


def shortfalls(learner: Learner) -> list[Shortfall]:
    """The remembered questions that no analysis explains, by cause, the commonest first."""
    memory, hypotheses = learner.memory, learner.reader.hypotheses
    known = {word for one in hypotheses for word in one.skeleton.words}
    joiner = "" if hypotheses.characters else " "
    causes: dict[str, list[Example]] = {}
    for i, example in enumerate(memory.unexplained):
        if not learner.answers.topic(example.answer):
            cause = f'the answer "{example.answer}" has no known meaning'
        elif memory.examples[example].first:
            cause = "it is understood, but the answer given is another"
        elif i >= EXAMINED:
            cause = "it is not understood"
        elif unknown := [unit for unit in example.units if unit not in known]:
            cause = f'no meaning was found for a phrase with "{unknown[0]}"'
        else:
            whole = (x for x in gaps(example, hypotheses) if x.type == QUESTION)
            skeleton = next(whole, Skeleton(QUESTION, ("its phrases",)))
            cause = f'too few answers agree with any program for "{skeleton.show(joiner)}"'
        causes.setdefault(cause, []).append(example)
    counts = Counter({cause: len(examples) for cause, examples in causes.items()})
    return [
        Shortfall(x, n, min((e.text for e in causes[x]), key=len)) for x, n in counts.most_common()
    ]


def unused_primitives(learner: Learner) -> list[str]:
    """Those in play that no reading has, nor their converse."""
    used = {step[0] for one in learner.reader.hypotheses if one.uses for step in steps(one.program)}
    converses = learner.reader.laws.converses
    return [name for name in learner.primitives if not used & {name, converses.get(name)}]
