"""Commands for scenes, semantic networks and unification."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import dsl
import games.world
import irl
from fcg import Direction, InputError
from fcg.logic import Network, Var, leaves, show, substitute, unify, variables
from workbench.explaining import failures
from workbench.meanings import read_meaning
from workbench.repl.commands import command, paged
from workbench.repl.processing import process
from workbench.repl.session import Session

COMPOSITIONS = 3  # that are shown
MAX_COMPOSED = 200  # that are gone through to find them


@command("ask", "QUESTION")
def _ask(session: Session, text: str) -> None:
    """Answer it in the current scene"""
    understood = process(session, Direction.COMPREHENSION, text)
    if not understood:
        return session.fail(failures.reason(understood, session.grammar))
    answer = games.world.answer(understood, session.scene(), session.world)
    if answer.answer is None:
        return session.fail(f"no answer: {answer.reason}")
    session.say(answer.answer)
    return None


@command("scene", "[N]")
def _scene(session: Session, text: str) -> None:
    """Show the scene, or go to scene N"""
    if text:
        if not text.isdecimal() or (session.scenes and int(text) not in session.scenes):
            known = session.scenes and f" from {min(session.scenes)} to {max(session.scenes)}"
            raise InputError(f"expected the number of a scene{known or ''}")
        session.scene_number = int(text)
    session.say(f"Scene {session.scene_number}:\n{session.world.describe(session.scene())}")


@command("scenes", "FILE")
def _scenes(session: Session, text: str) -> None:
    """Take scenes from a file, in place of made-up ones"""
    scenes = session.world.scenes_in(Path(os.path.expanduser(text)))
    session.scenes, session.scene_number = scenes, next(iter(scenes))
    session.say(f"{len(scenes)} scenes; now in scene {session.scene_number}")


def _value(world: games.World, kind: str, value: Any) -> str:
    if type(value) is int and kind == "set":  # the shipped worlds keep a set as its members' bits
        return "{" + ", ".join(str(i) for i in range(value.bit_length()) if value >> i & 1) + "}"
    return world.spell(value) if world.is_answer(kind) else str(value)


@command("evaluate eval", "[NETWORK]")
def _evaluate(session: Session, text: str) -> None:
    """Run a network, or the latest meaning, in the current scene"""
    network = read_meaning(session.grammar, text) if text else session.latest()[1]
    if isinstance(network, str):
        if not (result := process(session, Direction.COMPREHENSION, network)):
            return session.fail(failures.reason(result, session.grammar))
        network = result.meaning or Network()
    world = session.world
    program = irl.Program(network, world.ontology)
    if not program.complete:
        raise InputError("no order of these primitives gives each of them its inputs")

    def lines() -> Iterator[str]:
        count = 0
        for count, solution in enumerate(program.solutions(session.scene()), 1):
            names = sorted(
                (v for v in solution if type(v) is Var), key=lambda v: v is program.target
            )
            rows = [f"{show(v)} = {_value(world, program.types[v], solution[v])}" for v in names]
            yield f"{count}. " + "\n   ".join(rows)
        if not count:
            session.fail("no solution in this scene")

    return paged(session, lines())


@command("compose", "ANSWER [PARTIAL-NETWORK]")
def _compose(session: Session, text: str) -> None:
    """Find the simplest networks that give an answer in the current scene"""
    answer, rest = re.split(r"\s*(?=\(|$)", text, maxsplit=1)
    world, partial = session.world, dsl.read_meaning(rest) if rest else ()
    goal = irl.Goal(
        world.answer_types,
        [session.scene()],
        [answer.lower()],
        partial,
        key=lambda value: world.spell(value).lower(),
    )
    found: dict[str, Network] = {}
    composer = irl.Composer(world.ontology)
    for composition in islice(programs := composer.compose(goal, every=True), MAX_COMPOSED):
        # Networks that have the same steps in another order count as one.
        found.setdefault(str(sorted(map(str, leaves(composition.tree)))), composition.network)
        if len(found) == COMPOSITIONS:
            break
    for i, network in enumerate(found.values(), 1):
        said = session.grammar.formulate(network, max_seconds=0.5).text
        session.say(f"{i}. {show(network)}" + f"\n   ; {said}" * bool(said))
    if not found:
        scope = {
            None: "",
            "size": f" of up to {composer.max_size} primitives",
        }.get(programs.limit, f" among the {programs.tries:,} simplest")
        session.fail(f"no network{scope} gives {answer} in this scene")


@command("unify", "TERM TERM")
def _unify(session: Session, text: str) -> None:
    """Give the bindings that make two terms equal"""
    terms, grammar = dsl.read(text), session.grammar
    if len(terms) != 2:
        raise InputError("expected two terms, as in :unify (dog ?x) (?kind rex)")
    one, other = terms
    linking = grammar.settings.linking
    bindings = unify(one, other, None, lambda a, b: grammar.categories.linked(linking, a, b))
    if bindings is None:
        return session.fail("they do not unify")
    bound = [v for v in variables((one, other)) if v in bindings]
    rows = [f"{show(v)} = {show(substitute(v, bindings))}" for v in bound]
    session.say("\n".join(rows) or "they unify, with no bindings")
    return None
