"""`make demo`: learns a grammar from sensor values and a recursive one, and asks them questions."""

from __future__ import annotations

import shlex
from itertools import count
from pathlib import Path
from random import Random

import dsl
import games
from games import clevr
from workbench.cli import fcg
from workbench.worlds import load_world

PLAY = ["play", "grounded", "--games", "4000", "--set", "tests=1000"]
QUESTIONS = ("How many large things are there?", "What color is the small metal sphere?")
VILLAGE = "examples/village.py"
NESTED = ["play", "elicitation", "--world", VILLAGE, "--tutor", "examples/village.cxn"]
NESTED += ["--games", "800", "--roles", "listener", "--set", "max-size=4", "--set", "tests=200"]
DEEP = "How old is the teacher of the oldest neighbour of the teacher of the teacher of Old Tom?"
SCENE = 0


def _run(*call: str) -> None:
    print(f"$ fcg {shlex.join(call)}", flush=True)
    if status := fcg(call, prog_name="fcg", standalone_mode=False):
        raise SystemExit(status)


def _unused(stem: str) -> Path:
    return next(path for i in count(1) if not (path := Path("runs", f"{stem}-{i}")).exists())


def main() -> None:
    _from_sensors()
    _nested()


def _nested() -> None:
    print("\nLearning a recursive grammar from answers, with questions that nest up to three deep:")
    _run(*NESTED, "--out", str(out := _unused("village")))
    world, saved = load_world(VILLAGE), out / "run-0" / "grammar.cxn"
    scene = world.make_scene(Random(SCENE))
    answer = games.ask(dsl.load(saved), DEEP, scene, world)
    print("\nA new village, and a deeper question than any that was heard:")
    print(world.describe(scene))
    print(f'\n$ fcg ask {saved} --world {VILLAGE} --scene {SCENE} "{DEEP}"')
    print(answer.answer or answer.reason)


def _from_sensors() -> None:
    print("Learning concepts, a grammar and categories from sensor values:")
    _run(*PLAY, "--out", str(out := _unused("demo")))

    grammar = dsl.load(saved := out / "run-0" / "grammar.cxn")
    world = games.shipped_world(grammar.settings.world).of(grammar)
    print(
        f"\nA new scene, of which the learner gets only numbers:\n{clevr.make_scene(Random(SCENE))}"
    )
    for question in QUESTIONS:
        answer = games.ask(grammar, question, world.make_scene(Random(SCENE)), world)
        print(f'\n$ fcg ask {saved} --scene {SCENE} "{question}"\n{answer.answer or answer.reason}')


if __name__ == "__main__":
    main()
