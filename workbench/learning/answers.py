"""`fcg learn` on questions with their answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fcg import FcgError, InputError
from games import learning
from games.evaluation import read_answered
from games.learning.inheritance import grammar_of, open_learned
from workbench.worlds import describe, load_world

MAX_SHOWN = 5


def learn_from_answers(
    corpus: Sequence[Path],
    scenes: Path,
    module: str | None,
    start: str | None,
    held_out: float,
    seed: int,
    progress: Callable[[str], object],
) -> learning.Answered:
    earlier = open_learned(start) if start else None
    world = load_world(module, grammar_of(earlier))
    known = world.scenes_in(scenes)
    if not (questions := list(read_answered(corpus, known))):
        raise InputError(f"{corpus[0]}: there are no questions in it")
    try:
        return learning.learn_from_answers(
            questions, known, world, earlier, held_out, seed, progress
        )
    except Exception as error:
        if module is None or isinstance(error, FcgError):
            raise
        raise InputError(f"a primitive failed: {describe(error)}") from None


def summary(learned: learning.Answered, out: Path) -> Iterator[str]:
    if learned.novelty:
        yield "Of the questions that were held out from a trial, it answered"
    for name, (right, rows) in learned.novelty.items():
        yield f"  {right:,} of {rows:,} {name}"
    if unexplained := sum(shortfall.questions for shortfall in learned.shortfalls):
        yield f"{unexplained:,} of the questions are not explained:"
    for cause, count, example in learned.shortfalls[:MAX_SHOWN]:
        yield f"  {count:,}: {cause}, as in: {example}"
    if learned.unused_primitives:
        yield f"No question was found to use {', '.join(learned.unused_primitives)}."
    if not learned.compressed:
        yield "Compression lost answers, so the constructions are saved as they were first read."
    yield (
        f"{len(learned.grammar):,} constructions from all {learned.questions:,} questions are in"
        f" {out / 'grammar.cxn'}; see {out / 'report.html'}"
    )
