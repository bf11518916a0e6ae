"""The --questions that a tutor draws from."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import click

from fcg import InputError
from games import World
from games.clevr import network, read_questions
from games.tutor import Listed
from irl import Program, ProgramError

MAX_WORDS = 100


def read_listed(
    path: Path, scenes: Mapping[int, Any], world: World, primitives: Collection[str]
) -> list[Listed]:
    listed, left_out = [], dict[str, int]()
    for place, question in enumerate(read_questions(path)):
        try:
            meaning = network(question.program) if question.program else None
            Program(meaning or (), world.ontology)
        except (InputError, ProgramError) as error:
            raise InputError(f"{path}: question {place}: {error}") from None
        if not 0 < len(question.text.split()) <= MAX_WORDS:
            reason = f"are empty, or have more than {MAX_WORDS} words"
        elif meaning and any(p[0] != "bind" and p[0] not in primitives for p in meaning):
            reason = f"need other primitives than {', '.join(primitives)}"
        elif not meaning and not question.answer:
            reason = "have neither a program nor an answer"
        elif not meaning and question.scene not in scenes:
            reason = "have no program, and their scene is not among the --scenes"
        else:
            scene = None if meaning or question.scene is None else scenes[question.scene]
            listed.append(Listed(question.text, meaning, scene, question.answer))
            continue
        left_out[reason] = left_out.get(reason, 0) + 1
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in left_out.items())
    if not listed:
        raise InputError(f"{path}: there is no question to ask{reasons and ': '}{reasons}")
    if reasons:
        click.echo(f"{path}: {len(listed):,} questions are used. Left out: {reasons}.", err=True)
    return listed
