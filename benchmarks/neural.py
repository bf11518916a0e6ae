"""Checks and timings of CA-LoRA: `python -m benchmarks.neural COMMAND`. Set FCG_DATA."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import dsl
import neural
from benchmarks.timing import data, table, timed
from dsl.files import lines

GPT2 = "openai-community/gpt2"
TAGS = {
    "ditransitive": "B-DITRAN",
    "caused-motion": "B-CAUS_MOT",
    "resultative": "B-TRAN_RES",
    "transitive": "B-TRAN_S",
    "passive": "B-PASSIVE",
}


def english(name: str) -> Path:
    return data() / "english" / name


def mined(grammar: str) -> neural.Data:
    with TemporaryDirectory() as folder:
        trees = neural.read_trees(english("ud_ewt/en_ewt-ud-dev.conllu.gz"))
        inventory = neural.Inventory(dsl.load(grammar))
        neural.mine(trees, inventory, Path(folder), at_least=50, max_words=24)
        return neural.Data.load(Path(folder))


@click.group()
def main() -> None:
    pass


@main.command()
def miner() -> None:
    """Precision and recall on the ASC treebank's dev set, and speed on UD EWT's."""
    inventory = neural.Inventory(dsl.load("argument-structure"))
    path = english("asc_treebank/ASC-gold-dev.EWT-only.conllu.gz")
    tags = (line.split("\t")[9].strip() for line in lines(path) if line.split("\t")[0].isdigit())
    counts: Counter[tuple[str, bool, bool]] = Counter()
    for tree in neural.read_trees(path):
        found = {frame.verb: frame.construction for frame in inventory.frames(tree)}
        for at, tag in zip(range(len(tree)), tags, strict=False):
            counts.update((name, found.get(at) == name, tag == t) for name, t in TAGS.items())
    rows = []
    for name in TAGS:
        right = counts[name, True, True]
        ours, gold = right + counts[name, True, False], right + counts[name, False, True]
        rows.append([name, gold, ours, right / ours, right / gold, 2 * right / (ours + gold)])
    table(["construction", "gold", "found", "precision", "recall", "F1"], rows)
    trees = neural.read_trees(english("ud_ewt/en_ewt-ud-dev.conllu.gz"))
    ms, frames = timed(lambda: [inventory.frames(tree) for tree in trees])
    click.echo(f"\n{1e3 * len(frames) / ms:,.0f} sentences a second, read and matched")


@main.command()
def scoring() -> None:
    """Agreement with minicons' recorded scores, and speed beside it (pip install minicons)."""
    from minicons.scorer import IncrementalLMScorer

    from neural.evaluation.pairs import read_blimp

    recorded = json.loads(english("minicons_gpt2_200.json").read_text())
    blimp = read_blimp(english("blimp"))
    pairs = [blimp[r["UID"]][int(r["pairID"])]["pair"] for r in recorded]
    texts = [text for pair in pairs for text in pair]
    expected = [r[key] for r in recorded for key in ("good_bos", "bad_bos")]
    model, scorer = neural.Model.load(GPT2, "cpu"), IncrementalLMScorer(GPT2, "cpu")

    def theirs() -> list[float]:
        how: dict[str, Any] = {"reduction": lambda x: x.sum(0).item(), "bos_token": True}
        batches = (texts[at : at + 32] for at in range(0, len(texts), 32))
        return [value for batch in batches for value in scorer.sequence_score(batch, **how)]

    def row(name: str, function: Any, wanted: list[float]) -> list[Any]:
        ms, values = timed(function)
        error = max(abs(a - b) for a, b in zip(values, wanted, strict=True))
        return [name, 1e3 * len(pairs) / ms, error]

    differences = [good - bad for good, bad in zip(expected[::2], expected[1::2], strict=True)]
    neural.score(model, texts[:2]), scorer.sequence_score(texts[:2])  # reads the weights in
    ways = [
        ("minicons", theirs, expected),
        ("score", lambda: neural.score(model, texts), expected),
        ("preferences", lambda: neural.preferences(model, pairs), differences),
    ]
    table(["", "pairs a second", "largest error in nats"], (row(*way) for way in ways))


@main.command()
@click.argument("name")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE")
def recipe(name: str, changes: tuple[str, ...]) -> None:
    """Three steps of a shipped recipe, with its parameter counts."""
    from neural.training import Trainer

    settings = dict(change.split("=") for change in changes)
    chosen = neural.Recipe.load(name).changed({"steps": 3, "gate_steps": 3, **settings})
    whole = mined("argument-structure-paper")
    run = Trainer(replace(whole, pairs=whole.split("train")), chosen)
    for _ in range(chosen.steps):
        click.echo(run.step().terms)
    gate = sum(p.numel() for p in run.model.gate.parameters()) if run.model.gate else 0
    click.echo({**run.record(), "gate_parameters": gate})


if __name__ == "__main__":
    main()
