"""The grounded game on real CLEVR scenes: python -m benchmarks.grounded [PART...].

Needs FCG_DATA. Prints the figures on learning from sensor values in docs/results.md.
"""

from __future__ import annotations

import argparse
import os
import resource
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import fmean
from time import process_time
from typing import Any

import dsl
from games import ask
from games.clevr import ONTOLOGY, Scene, read_questions, read_scenes
from games.experiment import collecting_rarely
from games.grounded import WORLD
from games.grounded.agent import Design
from games.grounded.curriculum import PHASES, Curriculum, Setup, without_synonyms
from games.grounded.sensors import NOISE, photographed, simulate
from games.paper.constructions import KINDS
from games.tutor import Listed

CLUSTERS = [
    "blue brown cyan gray green purple red yellow",
    "cube cylinder sphere",
    "cubes cylinders spheres",
    "large small",
    "metal rubber",
]
PAPER = Design(paper=True)
SHORT = 4_000  # games
FAMILIES = 13_332  # games, of which 9,999 are questions
Measures = dict[str, Any]


def play(setup: Setup, seed: int) -> tuple[Curriculum, Measures]:
    start, measures = process_time(), {}
    game = Curriculum(setup, seed)
    for _ in PHASES:
        rows = [game.play() for _ in range(setup.games // len(PHASES))]
        after = f"after phase {game.phase}"
        measures[f"success {after}"] = fmean(row["success"] for row in rows[-500:])
        measures |= {f"{x} {after}": rows[-1][x] for x in ("grounded", *KINDS)}
    measures["seconds of play"] = process_time() - start
    measures["constructions"] = len(game.grammar)
    measures["seconds with saving"] = process_time() - start
    return game, measures | game.evaluate()


def six_families(setup: Setup, seed: int) -> Measures:
    _, measures = play(setup, seed)
    found = sorted(" ".join(sorted(cluster)) for cluster in measures.pop("clusters"))
    return measures | {"the five clusters": int(found == CLUSTERS)}


def all_families(setup: Setup, seed: int, data: Path, on_images: bool) -> Measures:
    """The saved grammar answers the real questions or, on images, all of the held-out renders'."""
    made = [q for q in read_questions(data / "train_questions.json.gz") if q.scene in setup.scenes]
    listed = [Listed(q.text, None, setup.scenes[q.scene or 0], q.answer) for q in made]
    setup = replace(setup, tutor=dsl.load("clevr"), games=FAMILIES, questions=listed)
    game, measures = play(replace(setup, primitives=list(ONTOLOGY.primitives)), seed)
    world = WORLD.of(saved := game.grammar)
    if on_images:
        percepts: Mapping[Any, Any] = game.percepts
        tests = [question for question in made if question.scene in game.unseen]
    else:
        percepts = world.scenes_in(data / "val_scenes.json.gz")
        tests = list(read_questions(data / "val_questions.json.gz"))
    right = fmean(ask(saved, q.text, percepts[q.scene], world).answer == q.answer for q in tests)
    del measures["clusters"]
    return measures | {f"answered, of the {len(tests):,} test questions": right}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def spread(runs: Sequence[Measures], name: str) -> str:
    """The mean, and the range if the runs differ."""
    values = [measures[name] for measures in runs]
    share = name.startswith(("answered", "success"))
    show: Callable[[float], str] = "{:.2%}".format if share else lambda x: f"{round(x, 1):g}"
    low, high = min(values), max(values)
    return show(fmean(values)) + (f" ({show(low)} to {show(high)})" if low != high else "")


def scrambled(scenes: Mapping[int, Scene], seed: int) -> dict[int, Scene]:
    """The simulated channels renamed, reordered and rescaled, among ten of pure noise."""
    random = Random(seed)
    order = random.sample(range(22), 22)
    scales = [random.choice((-1, 1)) * 10 ** random.uniform(-6, 6) for _ in order]
    offsets = [scale * random.uniform(-100, 100) for scale in scales]

    def sensed(thing: Mapping[str, Any]) -> dict[str, Any]:
        values = [*simulate(thing, NOISE, random).values(), *(random.random() for _ in range(10))]
        features = {f"c{i}": values[j] * scales[i] + offsets[i] for i, j in enumerate(order)}
        return {**thing, "features": features}

    return {i: Scene([sensed(thing) for thing in s.objects], {}) for i, s in scenes.items()}


def parts(full: Setup, data: Path) -> dict[str, Callable[[int], Measures]]:
    """Each takes a seed."""
    short = replace(full, games=SHORT)
    images = cache(lambda: replace(short, scenes=photographed(full.scenes, data / "train_images")))
    setups: dict[str, Callable[[int], Setup]] = {
        "full": lambda _: full,
        "short": lambda _: short,
        "both-roles": lambda _: replace(short, both_roles=True),
        "scrambled": lambda seed: replace(short, scenes=scrambled(full.scenes, seed)),
        "synonyms": lambda _: replace(short, tutor=dsl.load("clevr")),
        "images": lambda _: images(),
        "paper": lambda _: replace(full, design=PAPER),
        "paper-refining": lambda _: replace(full, design=replace(PAPER, refine=True)),
    }
    for noise in (0.01, 0.05, 0.1, 0.2):
        for name, design in (("noise", Design()), ("paper-noise", PAPER)):
            setups[f"{name}-{noise}"] = partial(_always, replace(short, noise=noise, design=design))

    def on_six(name: str, seed: int) -> Measures:
        return six_families(setups[name](seed), seed)

    return {name: partial(on_six, name) for name in setups} | {
        "families": lambda seed: all_families(full, seed, data, False),
        "families-images": lambda seed: all_families(images(), seed, data, True),
    }


def _always(setup: Setup, seed: int) -> Setup:
    return setup


def thresholds(setup: Setup) -> None:
    """How the paper learner's concepts judge the objects it has seen, after the reference game."""
    game = Curriculum(replace(setup, design=PAPER), 0)
    for _ in range(setup.games // len(PHASES)):
        game.play()
    judged = [
        (margin + PAPER.gamma, bool(game.scenes[index].having[concept] >> i & 1))
        for index in game.seen
        for concept, margins in game.agent.repertoire.read(game.percepts[index]).margins.items()
        for i, margin in enumerate(margins)
    ]
    row("γ", "members kept", "others kept", "wrong judgements")
    for gamma in (0.1, 0.2, 0.25, 0.3, 0.5, 0.8):
        kept = [fmean(s > gamma for s, member in judged if member is m) for m in (True, False)]
        wrong = fmean((s > gamma) != member for s, member in judged)
        row(gamma, *(f"{share:.1%}" for share in (*kept, wrong)))


@collecting_rarely()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--tests", type=int, default=5_000, help="frozen games")
    asked = parser.parse_args()
    if "FCG_DATA" not in os.environ:
        parser.error("set FCG_DATA to a folder with clevr/train_scenes.json.gz")
    data, seeds = Path(os.environ["FCG_DATA"], "clevr"), range(asked.seeds)
    scenes = read_scenes(data / "train_scenes.json.gz")
    full = Setup(without_synonyms(dsl.load("clevr")), scenes=scenes, tests=asked.tests)
    measured = parts(full, data)
    known = [*measured, "thresholds"]
    if not set(asked.parts) <= set(known):
        parser.error(f"the parts are {', '.join(known)}")
    for part in asked.parts or known:
        if part == "thresholds":
            thresholds(full)
        else:
            runs = [measured[part](seed) for seed in seeds]
            row(part, "mean (range)")
            for name in runs[0]:
                row(name, spread(runs, name))
        print()
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()
