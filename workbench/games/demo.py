"""`make demo`: learns a grammar from sensor values, and puts questions to it."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from random import Random

import dsl
import games
from games import clevr
from workbench.cli import fcg

PLAY = ["play", "grounded", "--games", "4000", "--set", "tests=1000"]
QUESTIONS = ("How many large things are there?", "What color is the small metal sphere?")
SCENE = 0


def main() -> None:
    out = next(path for i in count(1) if not (path := Path("runs", f"demo-{i}")).exists())
    call = [*PLAY, "--out", str(out)]
    print("Learning concepts, a grammar and categories from sensor values:")
    print(f"$ fcg {' '.join(call)}", flush=True)
    if status := fcg(call, prog_name="fcg", standalone_mode=False):
        raise SystemExit(status)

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
