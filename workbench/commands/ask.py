"""`fcg ask`."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click

import games
from fcg import FcgError, Grammar, InputError
from games.clevr import Question, read_questions
from workbench.commands import options
from workbench.console import stdin_lines
from workbench.explaining import failures
from workbench.extensions import load_grammar
from workbench.running import batch
from workbench.running.jobs import Record
from workbench.worlds import blaming_world, load_world


@dataclass
class AskJob:
    grammar: Grammar
    module: str | None  # that --world names
    scenes: Mapping[int, Any]
    scene: int  # for a question that names none
    made_up: bool = False

    @cached_property
    def world(self) -> games.World:
        return load_world(self.module, self.grammar)

    def __getstate__(self) -> dict[str, Any]:
        """Primitives are functions, so each worker loads the world for itself."""
        return {name: value for name, value in vars(self).items() if name != "world"}

    def __call__(self, item: str | Question) -> Record:
        question = Question(item, None) if isinstance(item, str) else item
        index = self.scene if question.scene is None else question.scene
        if index not in self.scenes:
            return self.failed(item, f"there is no scene {index}")
        try:
            with blaming_world(self.module):
                answer = games.ask(self.grammar, question.text, self.scenes[index], self.world)
        except FcgError as error:
            return self.failed(item, str(error))
        record = self._record(question.text, answer.status, answer.answer)
        if repairs := answer.comprehension.repairs:
            record["repairs"] = [repair.to_json() for repair in repairs]
        if answer.reason:
            understood = answer.comprehension
            record["reason"] = (
                f"no answer: {answer.reason}"
                if understood
                else failures.reason(understood, self.grammar)
            )
        return record

    def failed(self, item: str | Question, reason: str) -> Record:
        text = item if isinstance(item, str) else item.text
        return {**self._record(text, "error", None), "reason": reason}

    def _record(self, question: str, status: str, answer: str | None) -> Record:
        scene = {"made_up_scene": True} if self.made_up else {}
        return {"question": question, "status": status, "answer": answer, **scene}


def _lines(record: Record) -> list[str]:
    return [] if record["answer"] is None else [record["answer"]]


def _listed(path: Path, needs_index: bool) -> Iterator[Question]:
    for place, question in enumerate(read_questions(path, labels=False)):
        if needs_index and question.scene is None:
            raise InputError(f'{path}: question {place} has no "image_index"; give a --scene')
        yield question


@click.command()
@click.argument("grammar")
@click.argument("words", nargs=-1, metavar="[QUESTION]")
@click.option("--scenes", type=Path, metavar="FILE", help="Scenes, in CLEVR's JSON layout.")
@click.option(
    "--scene",
    type=int,
    metavar="N",
    help="The scene's image_index or, with no file, the seed of a made-up one.",
)
@click.option("--questions", type=Path, metavar="FILE", help="Questions, in CLEVR's JSON layout.")
@options.as_json
@options.world
@options.parallel
@options.extensions
@options.encoding
def ask(
    grammar: str,
    words: tuple[str, ...],
    scenes: Path | None,
    scene: int | None,
    questions: Path | None,
    as_json: bool,
    world: str | None,
    jobs: int,
    cluster: str | None,
    encoding: str,
    extensions: str | None,
) -> None:
    """Answer a question about a scene, or each line of standard input."""
    if words and questions:
        raise click.UsageError("give a QUESTION or --questions, not both")
    if questions and scenes is None and scene is None:
        raise click.UsageError("--questions needs the --scenes that they are about, or one --scene")
    job = AskJob(load_grammar(grammar, encoding, extensions), world, {}, scene or 0)
    if scenes is None:
        seeded, job.made_up = job.world.seeded_scene(job.scene)
        job.scenes = {job.scene: seeded}
        if job.made_up and not as_json:
            shown = f":\n{job.world.describe(seeded)}" if sys.stderr.isatty() else "."
            click.echo(f"No --scenes are given, so scene {job.scene} is made up{shown}", err=True)
    else:
        job.scenes = job.world.scenes_in(scenes)
        job.scene = next(iter(job.scenes)) if scene is None else scene
        if job.scene not in job.scenes:
            raise InputError(
                f"{scenes} has no scene {scene}: it has {min(job.scenes)} to {max(job.scenes)}"
            )

    items: Iterable[str | Question] = [" ".join(words)] if words else stdin_lines()
    if questions:
        needs_index = scene is None and len(job.scenes) > 1
        if questions.is_file():  # a fault at its end should not wait for all the answers
            deque(_listed(questions, needs_index), 0)
        listed = _listed(questions, needs_index)
        items = listed if scene is None else (question.text for question in listed)
    found = batch.records(job, items) if words else batch.records(job, items, jobs, cluster)
    batch.print_and_exit(found, _lines, as_json, many=not words)
