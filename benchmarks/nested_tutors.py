"""Whether a learner that has heard shallow questions answers deeper ones, by its saved grammar.

    python -m benchmarks.nested_tutors WORLD.py TUTOR.cxn... [--max-size 6] [--wrong 0.1]

With --wrong, that share of the answers is replaced by the answer of an earlier game.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from random import Random
from statistics import fmean
from time import process_time
from typing import Any

import dsl
from benchmarks.timing import table
from games.elicitation import Elicitation, Setup
from workbench.worlds import load_world


def run(setup: Setup, games: int, wrong: float, seed: int) -> dict[str, Any]:
    before, game, random = process_time(), Elicitation(setup, seed), Random(seed)
    learn, answers = game.learner.learn, list[str]()

    def mislead(reply: Any, answer: str) -> None:
        answers.append(answer)
        learn(reply, random.choice(answers) if random.random() < wrong else answer)

    game.learner.learn = mislead
    for _ in range(games):
        game.play()
    size, seconds = len(game.grammar), round(process_time() - before, 1)
    return {"seconds": seconds, "constructions": size, **game.evaluate()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world")
    parser.add_argument("tutors", nargs="+")
    parser.add_argument("--games", type=int, default=1_000)
    parser.add_argument("--max-size", type=int, default=6)
    parser.add_argument("--wrong", type=float, nargs="+", default=[0.0])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    given = parser.parse_args()
    rows = []
    for tutor in given.tutors:
        world, grammar = load_world(given.world), dsl.load(tutor)
        setup = Setup(world, grammar, both_roles=False, max_size=given.max_size, tests=200)
        for wrong in given.wrong:
            runs = [run(setup, given.games, wrong, seed) for seed in given.seeds]
            right = [one["deeper questions answered"] for one in runs]
            costs = [fmean(one[key] for one in runs) for key in ("constructions", "seconds")]
            rows.append((Path(tutor).name, wrong, f"{fmean(right):.1%} ({min(right):.1%})", *costs))
    table(["Tutor", "Wrong", "Deeper questions: mean (worst)", "Constructions", "Seconds"], rows)
