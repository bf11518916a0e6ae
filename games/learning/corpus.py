"""Learning from a corpus of questions with answers, and testing on a part that is held out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from time import process_time
from typing import Any

from dsl import Corpus, Notation, Pair
from fcg import Grammar, InputError, Settings
from games.clevr import Question
from games.corpus import MAX_HELD_OUT, MIN_PAIRS, TRIAL_LIMITS, Learned
from games.evaluation import Evaluation, evaluate
from games.experiment import collecting_rarely
from games.induction import settings_of
from games.induction.teaching import Pupil
from games.learning.inheritance import grammar_of, open_learned
from games.learning.learner import REMEMBERED, Learner
from games.learning.shortfalls import Shortfall, shortfalls, unused_primitives
from games.world import World, shipped_world

MAX_LISTED = 20


@dataclass
class Answered(Learned):
    """`corpus` has the questions that pattern finding got, with the meanings that were read."""

    questions: int
    novelty: dict[str, tuple[int, int]]  # of the held-out questions: the right ones, and all
    shortfalls: list[Shortfall]
    unused_primitives: list[str]
    compressed: bool

    def to_json(self) -> dict[str, Any]:
        return {
            **super().to_json(),
            "questions": self.questions,
            "held_out_by_novelty": {
                k: {"right": a, "rows": b} for k, (a, b) in self.novelty.items()
            },
            "unexplained": sum(shortfall.questions for shortfall in self.shortfalls),
            "shortfalls": [shortfall._asdict() for shortfall in self.shortfalls[:MAX_LISTED]],
            "unused_primitives": self.unused_primitives,
            "compressed": self.compressed,
        }


@collecting_rarely()
def learn_from_answers(
    questions: Sequence[Question],
    scenes: Mapping[Any, Any],
    world: World | None = None,
    start: str | os.PathLike[str] | Pupil | Grammar | None = None,
    held_out: float = 0.1,
    seed: int = 0,
    progress: Callable[[str], object] = lambda stage: None,
) -> Answered:
    """A grammar from all the questions, which extends `start`, or the one in that file or folder.

    It is tested on the share `held_out` before it hears those. Programs are never looked at.
    """
    before, random = process_time(), Random(seed)
    if not questions:
        raise InputError("there are no questions to learn from")
    for place, question in enumerate(questions):
        if question.answer is None or question.scene not in scenes:
            raise InputError(f"question {place} needs an answer, and a scene among those given")
    earlier = open_learned(start) if isinstance(start, str | os.PathLike) else start
    grammar = grammar_of(earlier)
    world = world or shipped_world(None if grammar is None else grammar.settings.world)
    like = text_settings([question.text for question in questions])
    used = [scenes[index] for index in dict.fromkeys(question.scene for question in questions)]
    learner = Learner(world, used, like, random, world.primitives_in(used[0]), start=earlier)
    usable = [question for question in questions if learner.can_take(question.text)]
    if not usable:
        raise InputError(f"every question {learner.UNUSABLE}")
    faults = [
        f"{n:,} left out: each {learner.UNUSABLE}" for n in [len(questions) - len(usable)] if n
    ]
    random.shuffle(usable)
    size = min(int(held_out * len(usable)), MAX_HELD_OUT) if len(usable) >= MIN_PAIRS else 0

    def study(some: Sequence[Question]) -> None:
        def tell() -> None:
            done = learner.heard - len(learner.memory.unexplained)
            progress(f"reading intentions: {done:,} of {len(usable):,} questions are explained")

        for first in range(0, len(some), REMEMBERED):
            for question in some[first : first + REMEMBERED]:
                learner.hear(question.text, scenes[question.scene], str(question.answer))
            learner.reflect(tell, audit=True)

    study(usable[size:])
    findings = learner.find_patterns(lambda stage: progress(f"finding patterns: {stage}"))
    evaluation, novelty = None, {}
    if tests := usable[:size]:
        progress(f"testing on {size:,} questions that were held out")
        topics = [
            q._replace(answer=learner.answers.topic(str(q.answer)) or q.answer) for q in tests
        ]
        evaluation = evaluate(findings.grammar, topics, scenes, world, False, **TRIAL_LIMITS)
        novelty = _by_novelty(learner, tests, evaluation)
        known = set(learner.reader.hypotheses)
        study(tests)
        if any(one.uses and one not in known for one in learner.reader.hypotheses):
            findings = learner.find_patterns(lambda stage: progress(f"finding them anew: {stage}"))
    pairs = [Pair(example.text, meaning.network) for example, meaning in findings.meanings.items()]
    return Answered(
        findings.text, findings.grammar, Corpus(Notation(), pairs, faults), [], evaluation,
        process_time() - before, len(usable), novelty, shortfalls(learner),
        unused_primitives(learner), findings.compressed,
    )  # fmt: skip


def text_settings(texts: Sequence[str]) -> Settings:
    """A mark in which nearly all questions end may be left out by whoever uses the grammar."""
    settings = settings_of(texts)
    ((last, times),) = Counter(text.rstrip()[-1:] for text in texts).most_common(1)
    usual = times > 0.9 * len(texts) and last in settings.punctuation
    return replace(settings, end_mark=last) if usual else settings


def _by_novelty(
    learner: Learner, tests: Sequence[Question], evaluation: Evaluation
) -> dict[str, tuple[int, int]]:
    kinds = learner.novelty([learner.units(question.text) for question in tests])
    pairs = zip(kinds, evaluation.verdicts, strict=True)
    right = Counter(kind for kind, verdict in pairs if verdict.right)
    return {kind: (right[kind], rows) for kind, rows in sorted(Counter(kinds).items())}
