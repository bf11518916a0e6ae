"""The default training against its baselines: `python -m benchmarks.neural_experiment OUT`.

FCG_DATA names the folder of real data. The jobs run in their order of importance, and each leaves
a file, so a run that is stopped goes on where it was. `--show` prints what there is so far.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks import neural_data, neural_export, neural_gate, neural_tables
from benchmarks.neural import english
from neural import Data, Recipe, Suite, evaluate, train
from neural.evaluation.comparison import BASE
from neural.model import CARD

CAUSAL, MASKED = "distilbert/distilgpt2", "distilbert/distilbert-base-uncased"
SEEDS = range(3)
TESTED = 500  # BLiMP's first items of each paradigm. Settings are chosen on items 500 to 899.
SAMPLES = {"constructions": 100, "dais": 1000, "perplexity": 100}


class Condition(NamedTuple):
    settings: dict[str, Any]
    graded: bool = True
    rich: bool = True  # whether its data has the books and VerbNet


CONDITIONS = {
    "default": Condition({}),
    "matched": Condition({"margin": "none"}),  # as many parameters, and the same good sentences
    "masked": Condition({"model": MASKED}),
    "ca-lora": Condition({"method": "ca-lora"}),
    "ca-lora-gated": Condition({"method": "ca-lora", "routing": "gated"}),
    "ungraded": Condition({}, graded=False),
    "treebank": Condition({}, rich=False),
}


class Job(NamedTuple):
    leaves: Path
    function: Callable[..., object]
    arguments: tuple[object, ...]


def suites(out: Path, cola: Path | None) -> dict[str, Suite]:
    found = {
        "argument-structure": Suite(blimp=neural_data.blimp(out, True, TESTED)),
        "rest": Suite(blimp=neural_data.blimp(out, False, 30)),
        "syntaxgym": Suite(syntaxgym=english("syntaxgym/json")),
        "dais": Suite(dais=english("dais/generated_pairs_with_results.csv.gz"), sizes=SAMPLES),
        "perplexity": Suite(text=english("wikitext2/valid.txt.gz"), sizes=SAMPLES),
        "constructions": Suite(data=out / "data", sizes=SAMPLES),
        # A masked model needs a pass for each token.
        "masked-argument-structure": Suite(blimp=neural_data.blimp(out, True, 50)),
        "masked-rest": Suite(blimp=neural_data.blimp(out, False, 5)),
    }
    return found | ({"cola": Suite(acceptability=neural_data.cola(out, cola))} if cola else {})


def trained(out: Path, label: str, seed: int, folder: Path) -> None:
    settings, graded, rich = CONDITIONS[label]
    data = Data.load(neural_data.mined(out, rich))
    # Nothing is chosen here, so scoring the validation pairs would be time lost.
    pairs = [pair if graded else pair._replace(strength=1.0) for pair in data.split("train")]
    recipe = Recipe(model=CAUSAL, seed=seed).changed(settings)
    train(replace(data, pairs=pairs), recipe, folder, resume=True, checkpoint_every=25)


def evaluated(model: str, suite: Suite, label: str, path: Path) -> None:
    replace(evaluate(model, suite), label=label).save(path)


def jobs(out: Path, cola: Path | None) -> Iterator[Job]:
    benchmarks, results = suites(out, cola), out / "results"

    def tested(label: str, seed: int, *parts: str) -> Iterator[Job]:
        name = BASE if label == BASE else f"{label}-{seed}"
        if label != BASE:
            yield Job(out / name / CARD, trained, (out, label, seed, out / name))
        for part in filter(benchmarks.__contains__, parts):
            base = MASKED if part.startswith("masked") else CAUSAL
            model, path = base if label == BASE else str(out / name), results / part / name
            path = path.with_suffix(".json")
            yield Job(path, evaluated, (model, benchmarks[part], label, path))

    def exported(name: str, construction: str | None = None) -> Job:
        path, blimp = results / "export" / f"{name}.txt", benchmarks["argument-structure"].blimp
        return Job(path, neural_export.check, (out / name, construction, blimp, path))

    def default(*parts: str) -> Iterator[Job]:
        yield from tested(BASE, 0, *parts)
        for seed in SEEDS:
            yield from tested("default", seed, *parts)

    others = ("dais", "perplexity", "syntaxgym", "rest", "cola", "constructions")
    yield Job(out / "data" / "summary.json", neural_data.mined, (out,))
    yield from tested(BASE, 0, "argument-structure")
    for seed in SEEDS:
        yield from tested("default", seed, "argument-structure")
        yield from tested("matched", seed, "argument-structure")
    yield from default(*others[:4])
    yield exported("default-0")
    yield from default("cola")
    yield from tested("masked", 0, "masked-argument-structure")
    yield from tested(BASE, 0, "masked-argument-structure")
    yield exported("masked-0")
    yield from tested("ca-lora", 0, "argument-structure", "constructions")
    yield exported("ca-lora-0", "passive")
    yield from default("constructions")
    path = results / "constructions" / "forced-0.json"
    yield Job(path, neural_gate.forced, (out / "data", out / "ca-lora-0", path))
    yield from tested("ca-lora-gated", 0, "argument-structure", "constructions")
    for method in ("lora", "ca-lora"):
        path = results / "later" / f"{method}-after.json"
        yield Job(path, neural_gate.later, (out / "data", Recipe(CAUSAL, method), path.parent))
    yield from tested("ungraded", 0, "dais", "argument-structure")
    yield from tested("treebank", 0, "argument-structure", "dais")
    yield from tested("masked", 0, "masked-rest")
    yield from tested(BASE, 0, "masked-rest")
    for seed in SEEDS:
        yield from tested("matched", seed, *others)


def run(job: Job) -> float:
    """Its CPU seconds. A process of its own gives each job its own peak memory."""
    before = os.times()
    job.leaves.parent.mkdir(parents=True, exist_ok=True)
    child = get_context("fork").Process(target=job.function, args=job.arguments)
    child.start()
    child.join()
    if child.exitcode:
        raise click.ClickException(f"{job.leaves} could not be made")
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


@click.command()
@click.argument("out", type=Path)
@click.option("--cola", type=Path, help="The folder cola_public/raw, for CoLA's two dev sets.")
@click.option("--show", is_flag=True, help="Only print the results.")
def main(out: Path, cola: Path | None, show: bool) -> None:
    import_module("peft")  # once, for all the jobs
    for job in () if show else jobs(out, cola):
        if not job.leaves.exists():
            click.echo(f"{job.leaves}: {run(job):.0f} CPU seconds")
    neural_tables.show(out, neural_data.blimp(out, True, TESTED))


if __name__ == "__main__":
    main()
