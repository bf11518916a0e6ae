"""The grounded experiment on real CLEVR scenes: python -m benchmarks.grounded [PART...].

Needs FCG_DATA. Prints the grounded game's tables in docs/results.md.
"""

from __future__ import annotations

import argparse
import os
import resource
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from time import process_time
from typing import Any

import dsl
from games.clevr import Scene, read_scenes
from games.experiment import collecting_rarely
from games.grounded.agent import Design
from games.grounded.curriculum import PHASES, Curriculum, Setup, without_synonyms
from games.grounded.sensors import NOISE, photographed, simulate
from games.paper.constructions import KINDS

CLUSTERS = [
    "blue brown cyan gray green purple red yellow",
    "cube cylinder sphere",
    "cubes cylinders spheres",
    "large small",
    "metal rubber",
]
COLUMNS = (
    "answered",
    "answered by the saved grammar",
    "grounding errors",
    "grammar errors",
    "constructions",
    "grounded words after phase 1",
    "grounded words",
    "the five clusters",
    "seconds",
)
PAPER = Design(paper=True)
Measures = dict[str, Any]


def run(setup: Setup, seed: int) -> Measures:
    start, measures = process_time(), {}
    game = Curriculum(setup, seed)
    for phase in PHASES:
        rows = [game.play() for _ in range(setup.games // len(PHASES))]
        measures[f"success after phase {phase}"] = fmean(row["success"] for row in rows[-500:])
        measures[f"grounded words after phase {phase}"] = rows[-1]["grounded"]
        measures |= {f"{kind} after phase {phase}": rows[-1][kind] for kind in KINDS}
    measures |= {"seconds": process_time() - start, "constructions": len(game.grammar)}
    measures |= game.evaluate()
    found = sorted(" ".join(sorted(cluster)) for cluster in measures["clusters"])
    return {**measures, "the five clusters": int(found == CLUSTERS)}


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


def variants(full: Setup, data: Path) -> dict[str, Callable[[int], Setup]]:
    short, images = replace(full, games=4_000), dict[int, Scene]()

    def on_images(_: int) -> Setup:
        images.update(images or photographed(full.scenes, data / "train_images"))
        return replace(short, scenes=images)

    return {
        "full": lambda _: full,
        "short": lambda _: short,
        "scrambled": lambda seed: replace(short, scenes=scrambled(full.scenes, seed)),
        "synonyms": lambda _: replace(short, tutor=dsl.load("clevr")),
        "images": on_images,
        "paper": lambda _: replace(full, design=PAPER),
        "paper-refining": lambda _: replace(full, design=replace(PAPER, refine=True)),
    }


def noise_curve(setup: Setup, seeds: range) -> None:
    row("noise", "default", "paper")
    for noise in (0.01, 0.05, 0.1, 0.2):
        setups = [replace(setup, noise=noise, design=design) for design in (Design(), PAPER)]
        row(noise, *(spread([run(one, seed) for seed in seeds], "answered") for one in setups))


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
    setups = variants(full, data)
    known = [*setups, "noise", "thresholds"]
    if not set(asked.parts) <= set(known):
        parser.error(f"the parts are {', '.join(known)}")
    for part in asked.parts or known:
        if part == "noise":
            noise_curve(replace(full, games=4_000), seeds)
        elif part == "thresholds":
            thresholds(full)
        else:
            runs = [run(setups[part](seed), seed) for seed in seeds]
            row("part", *COLUMNS)
            row(part, *(spread(runs, column) for column in COLUMNS))
            row("phase", "success", *KINDS)
            for phase in PHASES:
                row(phase, *(spread(runs, f"{m} after phase {phase}") for m in ("success", *KINDS)))
        print()
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()
