"""Evaluating any grammar on pairs of utterances and meanings, or on questions with answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Unpack

import dsl
from dsl.notations import Notation
from dsl.pairs import Corpus
from fcg import Grammar, InputError, Options
from games.clevr import Question, read_questions
from games.evaluation.judges import PairJudge, QuestionJudge, Verdict
from games.evaluation.summary import Evaluation
from games.world import World, shipped_world

__all__ = ["Evaluation", "Verdict", "evaluate"]

_CHUNKS = 32  # each takes a copy of the grammar to its worker


def evaluate(
    grammar: Grammar,
    corpus: Corpus | Sequence[Question] | str | os.PathLike[str],
    scenes: Mapping[int, Any] | str | os.PathLike[str] | None = None,
    world: World | None = None,
    round_trip: bool = True,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """`corpus` is pairs or, with `scenes`, questions. Each may be given as the name of its file."""
    if scenes is None:
        if isinstance(corpus, str | os.PathLike):
            corpus = read_pairs_for(grammar, [corpus])
        if not isinstance(corpus, Corpus):
            raise InputError("questions need the scenes that they are about")
        judge = PairJudge(grammar, round_trip, options, corpus.notation)
        return Evaluation(_verdicts(judge, corpus.pairs, executor), corpus.faults)
    if isinstance(corpus, Corpus):
        raise InputError("scenes go with questions, and not with pairs")
    if not isinstance(scenes, Mapping):
        scenes = (world or shipped_world(grammar.settings.world)).scenes_in(Path(scenes))
    if isinstance(corpus, str | os.PathLike):
        corpus = list(read_answered([Path(corpus)], scenes))
    else:
        corpus = list(_answered(corpus, scenes, ""))
    asker = QuestionJudge(grammar, round_trip, options, scenes, world)
    return Evaluation(_verdicts(asker, corpus, executor))


def _verdicts(
    judge: Callable[[Any], Verdict], items: Sequence[Any], executor: Executor | None
) -> list[Verdict]:
    if executor is None:
        return list(map(judge, items))
    return list(executor.map(judge, items, chunksize=len(items) // _CHUNKS + 1))


def read_pairs_for(
    grammar: Grammar, paths: Sequence[str | os.PathLike[str]], notation: str | None = None
) -> Corpus:
    """Pairs in the notation that is named, or else in the grammar's, if that states one."""
    stated = Notation.of(grammar.settings) if grammar.settings.notation else None
    return dsl.read_pairs(paths, notation or stated)


def read_answered(paths: Iterable[Path], scenes: Mapping[int, Any]) -> Iterable[Question]:
    """Questions, each of which must have an answer and a scene."""
    for path in paths:
        yield from _answered(read_questions(path), scenes, f"{path}: ")


def _answered(
    questions: Iterable[Question], scenes: Mapping[int, Any], source: str
) -> Iterable[Question]:
    """If there is only one scene, a question need not name it."""
    only = next(iter(scenes)) if len(scenes) == 1 else None
    for place, question in enumerate(questions):
        scene = only if question.scene is None else question.scene
        if question.answer is None:
            raise InputError(f'{source}question {place} has no "answer"')
        if scene not in scenes:
            lack = 'no "image_index"' if scene is None else f"the scene {scene}, which is missing"
            raise InputError(f"{source}question {place} has {lack}")
        yield question._replace(scene=scene, program=None)
