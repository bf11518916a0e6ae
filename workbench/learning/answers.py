"""`fcg learn` on questions with their answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from fcg import InputError
from games import learning
from games.evaluation import read_answered
from games.learning.inheritance import grammar_of, open_learned
from workbench.console import warn_of_rows
from workbench.learning import Product, Request, phrasebook
from workbench.worlds import blaming_world, load_world

MAX_SHOWN = 5


def learn(request: Request, progress: Callable[[str], object]) -> Product:
    assert request.scenes
    start = open_learned(request.start) if request.start else None
    world = load_world(request.world, grammar_of(start))
    scenes = world.scenes_in(request.scenes)
    if not (questions := list(read_answered(request.corpus, scenes))):
        raise InputError(f"{request.corpus[0]}: there are no questions in it")
    with blaming_world(request.world):
        learned = learning.learn_from_answers(
            questions, scenes, world, start, request.held_out, request.seed, progress
        )
    warn_of_rows(learned.corpus.faults)
    return Product(
        learned.text,
        learned.to_json(),
        partial(phrasebook.sections, learned),
        f"{learned.questions:,} questions",
        list(_remarks(learned)),
        complete=bool(len(learned.grammar)) and not learned.corpus.faults,
    )


def _remarks(learned: learning.Answered) -> Iterator[str]:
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
