"""CA-LoRA against its baselines: `python -m benchmarks.neural_experiment OUT`.

FCG_DATA names the folder of real data. A run that is stopped goes on where it was.
"""

from __future__ import annotations

import os
from dataclasses import replace
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import click

import dsl
from dsl.streams import lines
from neural import Data, Inventory, Recipe, Suite, evaluate, mine, read_trees, train

SHARED = Recipe(batch=10, text_batch=2)
# Here a larger beta would teach the style of the generated sentences.
ON_TEXT = replace(SHARED, targets="text", beta=0.02, lambda_=15.0)
CONDITIONS = {
    "ca-lora": SHARED,
    "ca-lora-text": ON_TEXT,
    "matched-lora": replace(ON_TEXT, method="matched-lora", margin="none"),
    "lora-margin": replace(SHARED, method="lora"),
    "lora": replace(ON_TEXT, method="lora", margin="none"),
    "full": replace(SHARED, method="full"),
}
SIZES = {
    "constructions": 100,
    "argument-structure": 50,
    "blimp": 5,
    "syntaxgym": 2,
    "dais": 250,
    "perplexity": 40,
}
TUNING_LINES = 400  # of WikiText-2, which served to choose the settings and are not tested on


def run(recipe: Recipe | None, model: str, suite: Suite, folder: Path) -> None:
    if recipe and suite.data:
        data = Data.load(suite.data)
        # Nothing is chosen here, so scoring the validation pairs would be time lost.
        train(replace(data, pairs=data.split("train")), recipe, folder, resume=True)
    evaluate(str(folder) if recipe else model, suite).save(folder.with_suffix(".json"))


@click.command()
@click.argument("out", type=Path)
@click.option("--model", default="distilbert/distilgpt2")
@click.option("--steps", default=50)
@click.option("--seeds", default=3)
@click.option("--only", multiple=True, type=click.Choice(list(CONDITIONS)))
def main(out: Path, model: str, steps: int, seeds: int, only: tuple[str, ...]) -> None:
    import_module("peft")  # once, for all the runs
    english = Path(os.environ["FCG_DATA"]) / "english"
    if not (out / "data" / "summary.json").exists():
        trees = read_trees(english / "ud_ewt" / "en_ewt-ud-train.rebuilt.conllu.gz")
        mine(trees, Inventory(dsl.load("argument-structure")), out / "data", max_words=24)
    text = list(lines(english / "wikitext2" / "valid.txt.gz"))[TUNING_LINES:]
    dsl.save(out / "text.txt", "".join(text))
    suite = Suite(
        data=out / "data",
        blimp=english / "blimp",
        syntaxgym=english / "syntaxgym" / "json",
        dais=english / "dais" / "generated_pairs_with_results.csv.gz",
        text=out / "text.txt",
        sizes=SIZES,
    )
    runs: dict[str, Recipe | None] = {"base": None}
    for seed in range(seeds):
        for name in only or CONDITIONS:
            runs[f"{name}-{seed}"] = replace(CONDITIONS[name], model=model, steps=steps, seed=seed)
    for name, settings in runs.items():
        if not (out / f"{name}.json").exists():
            chosen = replace(suite, analyses=name in ("base", "ca-lora-0"))
            # A process of its own gives each run its own peak memory.
            child = get_context("fork").Process(
                target=run, args=(settings, model, chosen, out / name)
            )
            child.start()
            child.join()
            if child.exitcode:
                raise click.ClickException(f"{name} failed")
        click.echo(f"{name} is done")
    click.echo(f"fcg neural report {out}/*.json --out report.html")


if __name__ == "__main__":
    main()
