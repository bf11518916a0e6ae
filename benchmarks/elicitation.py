"""The elicitation game's tables in docs/results.md.

    python -m benchmarks.elicitation PART... --keep DIR [--docs]

The parts are default, paper, peaks, inhibition, speed and composer.
Seeds that are kept in DIR count, and are not played again. --docs puts the tables into the page.
"""

from __future__ import annotations

import argparse
import csv
import io
import json
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any

import dsl
from benchmarks.timing import clevr_data, table, timed
from fcg import Grammar
from games import World
from games.clevr import WORLD, network, read_questions, read_scenes
from games.elicitation import PRIMITIVES, Elicitation, Setup
from games.experiment import collecting_rarely
from games.paper import PAPER
from games.paper.constructions import KINDS
from games.paper.repairs import item_based_to_lexical
from games.tutor import Listed
from irl import Composer, Goal
from workbench.worlds import load_world

ROOT = Path(__file__).parent.parent
PAGE, EXAMPLES = ROOT / "docs" / "results.md", ROOT / "examples"
Measures = Iterator[tuple[str, float]]


@cache
def scenes() -> dict[int, Any]:
    return read_scenes(clevr_data() / "val_scenes.json.gz")


def start(tutor: str | Path, seed: int, both: bool = False, world: World = WORLD) -> Elicitation:
    real = list(scenes().values()) if world is WORLD else []
    return Elicitation(
        Setup(world, dsl.load(tutor), scenes=real, both_roles=both, tests=1_000), seed
    )


def successes(game: Elicitation, games: int) -> list[int]:
    return [game.play()["success"] for _ in range(games)]


def with_red_for_blue() -> Grammar:
    """The `clevr` grammar, with the meanings of two words exchanged."""
    swap = {'"red"': '"blue"', '"blue"': '"red"'}
    return dsl.loads(re.sub('"red"|"blue"', lambda m: swap[m[0]], dsl.dumps(dsl.load("clevr"))))


def english(seed: int) -> Measures:
    successes(game := start("clevr", seed), 2_500)
    measures = game.evaluate()
    yield "English, 2,500 games as listener: unseen questions answered", measures["answered"]
    yield "the same, by the saved grammar", measures["answered by the saved grammar"]
    real = read_questions(clevr_data() / "val_questions.json.gz")
    right = [
        game.learner.listen(question.text, scenes()[question.scene or 0]).word == question.answer
        for question in real
        if question.family in range(84, 90)
    ]
    yield f"the same learner on CLEVR's own {len(right)} questions", fmean(right)
    assert game.tutor
    game.tutor.speak(with_red_for_blue())
    after = successes(game, 1_500)
    yield 'games lost when "red" and "blue" then change places', float(after.count(0))
    yield "success in games 501 to 1,500 after that change", fmean(after[500:])


def both_roles(seed: int) -> Measures:
    played = successes(game := start("clevr", seed, both=True), 5_000)
    yield "English, 5,000 games in both roles: success in the last 1,000", fmean(played[-1_000:])
    assert game.tutor
    measures = game.evaluate_speech(game.tutor, game.grammar)
    yield (
        "of 1,000 meanings that the saved grammar formulates, unseen ones",
        float(measures["unseen meanings"]),
    )
    yield "those 1,000, recovered by the tutor", measures["meanings recovered"]
    yield "constructions at the end", float(len(game.grammar))


def other_languages(seed: int) -> Measures:
    successes(game := start(EXAMPLES / "invented.cxn", seed), 2_500)
    yield "Invented language, 2,500 games: unseen questions answered", game.evaluate()["answered"]
    successes(game := start("clevr-es", seed), 2_500)
    yield "Spanish, 2,500 games: unseen questions answered", game.evaluate()["answered"]
    tutor = game.tutor
    assert tutor
    meanings = game.random.sample(tutor.askable(game.scenes), 200)
    said = list(filter(None, (game.grammar.formulate(meaning).text for meaning in meanings)))
    yield "of 200 meanings, those that it can say in Spanish", len(said) / len(meanings)
    yield "of what it says, grammatical", fmean(bool(tutor.grammar.comprehend(x)) for x in said)


def other_world(seed: int) -> Measures:
    world = load_world(str(EXAMPLES / "cards.py"))
    played = successes(start(EXAMPLES / "cards.cxn", seed, True, world), 5_000)
    yield "Cards, 5,000 games in both roles: success in the last 1,000", fmean(played[-1_000:])


def default(keep: Path, seeds: int) -> None:
    results: dict[str, list[float]] = {}
    for part in (english, both_roles, other_languages, other_world):
        for seed in range(seeds):
            if not (path := keep / f"{part.__name__}-{seed}.json").exists():
                dsl.save(path, json.dumps(dict(part(seed))))
        for path in sorted(keep.glob(f"{part.__name__}-*.json")):
            for name, value in json.loads(path.read_text()).items():
                results.setdefault(name, []).append(value)
    rows = []
    for name, values in results.items():
        worst = max(values) if name.startswith(("constructions", "games lost")) else min(values)
        show = "{:.2%}" if max(values) <= 1 else "{:,.0f}"
        rows.append((name, len(values), show.format(fmean(values)), show.format(worst)))
    table(["Measure", "Seeds", "Mean", "Worst seed"], rows)


def play(out: Path, games: int, runs: int, *options: str) -> list[dict[str, list[int]]]:
    """Runs `fcg play`, and returns the counts in each run's games.csv."""
    command = [sys.executable, "-m", "workbench", "play", "elicitation", "--resume", *options]
    command += ["--scenes", str(clevr_data() / "val_scenes.json.gz"), "--set", "tests=0"]
    command += ["--games", str(games), "--runs", str(runs), "--out", str(out)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    found = []
    for run in range(runs):
        with (out / f"run-{run}" / "games.csv").open(encoding="utf-8", newline="") as file:
            columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
        found.append({k: list(map(int, columns[k])) for k in ("success", "constructions", *KINDS)})
    return found


def success_at(runs: list[dict[str, list[int]]], game: int) -> str:
    return f"{fmean(fmean(run['success'][game - 1_000 : game]) for run in runs):.1%}"


def size_at(runs: list[dict[str, list[int]]], game: int) -> str:
    total, *parts = (fmean(run[key][game - 1] for run in runs) for key in ("constructions", *KINDS))
    return f"{total:,.0f} ({' / '.join(f'{part:,.0f}' for part in parts)})"


def peak(runs: list[dict[str, list[int]]]) -> int:
    sizes = list(map(sum, zip(*(run["constructions"] for run in runs), strict=True)))
    return sizes.index(max(sizes)) + 1


def paper(keep: Path, seeds: int) -> None:
    runs = play(keep / "paper", 250_000, seeds, "--learner", "paper")
    top = peak(runs)

    def success(name: str, theirs: str, game: int) -> tuple[Any, ...]:
        worst = min(runs, key=lambda run: sum(run["success"][game - 1_000 : game]))
        return name, theirs, success_at(runs, game), success_at([worst], game)

    def size(name: str, theirs: str, game: int) -> tuple[Any, ...]:
        worst = max(runs, key=lambda run: run["constructions"][game - 1])
        return name, theirs, size_at(runs, game), size_at([worst], game)

    rows = [
        success("success at 5,000 games", "78%", 5_000),
        success("at 10,000", "98%", 10_000),
        *(success(f"at {n:,}", "99.9%", n) for n in (25_000, 50_000, 100_000)),
        success("at 250,000", "100%", 250_000),
        ("games to the peak", "5,000", top, ""),
        size("constructions at the peak", "1,048 (26 / 838 / 184)", top),
        size("at 25,000", "492", 25_000),
        size("at 250,000", "149 (33 / 85 / 31)", 250_000),
    ]
    table(["Measure", "Paper, 10 seeds", f"Here, mean of {seeds}", "Worst seed"], rows)


def inhibition(keep: Path, seeds: int) -> None:
    rows = []
    for numbers in ((0.1, 0.1, 0.4), (0.1, 0.1, 0.1), (0.1, 0.4, 0.4)):
        keys = zip(("reward", "inhibition", "penalty"), numbers, strict=True)
        options = [
            "--learner",
            "paper",
            "--roles",
            "listener",
            *(f"--set={k}={v}" for k, v in keys),
        ]
        runs = play(keep / "inhibition-{}-{}-{}".format(*numbers), 10_000, seeds, *options)
        measured = success_at(runs, 5_000), success_at(runs, 10_000), size_at(runs, 10_000)
        rows.append((*numbers, *measured))
    table(["Reward", "Inhibition", "Penalty", "At 5,000", "At 10,000", "Constructions"], rows)


def peaks(keep: Path, seeds: int) -> None:
    """What moves the peak: CLEVR's own questions, and a lexicon that grows more slowly."""
    files = ("val_questions.json.gz", "val_questions_more.json.gz")
    real = [q for file in files for q in read_questions(clevr_data() / file)]
    listed = [Listed(q.text, network(q.program)) for q in real if q.family in range(84, 90)]
    fewer = tuple(repair for repair in PAPER.repairs if repair is not item_based_to_lexical)
    setup = Setup(WORLD, dsl.load("clevr"), listed, list(scenes().values()), paper=PAPER)
    rows = []
    for name, chosen in (
        ("CLEVR's own questions", setup),
        ("and no `item-based->lexical`", replace(setup, paper=replace(PAPER, repairs=fewer))),
    ):
        games = (Elicitation(chosen, seed) for seed in range(seeds))
        played = ([game.play() for _ in range(5_000)] for game in games)
        runs = [{key: [row[key] for row in run] for key in run[0]} for run in played]
        rows.append((name, seeds, peak(runs), size_at(runs, peak(runs)), success_at(runs, 5_000)))
    table(["Tutor and learner", "Seeds", "Games to the peak", "Constructions", "At 5,000"], rows)


def speed(keep: Path, seeds: int) -> None:
    rows = []
    for roles, runs in (("listener", seeds), ("both", min(seeds, 2))):
        out = keep / f"speed-{roles}"
        if not (path := keep / f"speed-{roles}.json").exists():
            play(out, 20_000, runs, "--roles", roles)
            megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
            summary = json.loads((out / "summary.json").read_text())
            rates = [20_000 / summary[which]["seconds"] for which in ("mean", "highest")]
            dsl.save(path, json.dumps([roles, runs, *rates, megabytes]))
        rows.append(json.loads(path.read_text()))
    table(["Roles", "Seeds", "Games a second, of 20,000", "Worst seed", "Peak memory, MB"], rows)


def composer(keep: Path, seeds: int) -> None:
    compose = Composer(WORLD.ontology, PRIMITIVES["clevr"], max_size=5).compose
    rows = []
    for name, every in (("one for each way to behave", False), ("every program", True)):
        goals = [
            Goal(["number"], [s], [n]) for s in list(scenes().values())[:100] for n in (1, 2, 3)
        ]
        found = [timed(list, compose(goal, every)) for goal in goals]
        rows.append((name, fmean(len(x) for _, x in found), median(ms for ms, _ in found)))
    table(["Up to three filters, for a count of 1, 2 or 3", "Programs", "Median ms"], rows)


PARTS: dict[str, Callable[[Path, int], None]] = {
    part.__name__: part for part in (default, paper, peaks, inhibition, speed, composer)
}


@collecting_rarely()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--keep", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--docs", action="store_true")
    arguments = parser.parse_args()
    arguments.keep.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts:
        with redirect_stdout(text := io.StringIO()):
            PARTS[name](arguments.keep, arguments.seeds)
        print(text.getvalue(), end="", flush=True)
        if arguments.docs:
            before, mark, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
            after = rest[rest.index("<!-- end -->") :]
            dsl.save(PAGE, f"{before}{mark}{text.getvalue()}\n{after}")


if __name__ == "__main__":
    main()
