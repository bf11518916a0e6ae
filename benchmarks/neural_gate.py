"""What the gate is good for: `python -m benchmarks.neural_gate OUT`, on the experiment's data.

One LoRA and CA-LoRA each learn all the constructions but one. If constructions interfere in one
adapter, then an adapter for each, forced on, does better. Then both learn the last construction
from its pairs alone. If the gate protects the others, then only the one LoRA forgets them.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from benchmarks import neural_data
from benchmarks.neural_experiment import CAUSAL
from neural import Data, Model, Recipe, preferences
from neural.evaluation.measures import Measure, gain, sample
from neural.training import Run

LATE = "causative-inchoative"
LATE_STEPS, TESTED = 30, 100


def accuracy(model: Model, data: Data, forced: bool = False) -> Measure:
    values, groups, verbs = [], [], []
    for name in data.priors:
        pairs = sample([p for p in data.split("test") if p.construction == name], TESTED, name)
        margins = preferences(model, [(p.good, p.bad) for p in pairs], name if forced else None)
        values += [float(margin > 0) for margin in margins]
        groups += [name] * len(pairs)
        verbs += [pair.verbs[1] for pair in pairs]
    return Measure("macro", "", values, groups=groups, clusters=verbs)


def taught(data: Data, recipe: Recipe, names: list[str], earlier: Model | None = None) -> Model:
    """The gate learns every construction's label at the start, and stays so in the second run."""
    run = Run(data, recipe, only=names)
    if earlier:
        run.model.load_state_dict(earlier.trainable(), strict=False)
        if run.model.gate:
            run.model.gate.requires_grad_(False)
    for _ in range(recipe.steps):
        run.step()
    return run.model


@click.command()
@click.argument("out", type=Path)
def main(out: Path) -> None:
    data = Data.load(neural_data.mined(out))
    early = [name for name in data.priors if name != LATE]
    found = {"base": accuracy(Model.load(CAUSAL), data)}
    for method in ("lora", "ca-lora"):
        recipe = Recipe(model=CAUSAL, method=method)
        first = taught(data, recipe, early)
        # Running text would go through the gate, and so reach the other adapters.
        second = taught(data, replace(recipe, steps=LATE_STEPS, text_batch=0), [LATE], first)
        found[method], found[f"{method}, later"] = accuracy(first, data), accuracy(second, data)
        if first.gate:
            found["forced"] = accuracy(first, data, forced=True)
    rows = [("lora", "base"), ("ca-lora", "lora"), ("forced", "lora")]
    rows += [("lora, later", "lora"), ("ca-lora, later", "ca-lora")]
    for title, names in (("the others", early), (LATE, [LATE])):
        click.echo(f"{title}: base {found['base'].only(*names).value():.1f}")
        for one, other in rows:
            ours, theirs = found[one].only(*names), found[other].only(*names)
            interval = "{:+.1f} [{:+.1f}, {:+.1f}]".format(*gain([ours], [theirs]))
            click.echo(f"  {one:<16}{ours.value():6.1f}   over {other}: {interval}")


if __name__ == "__main__":
    main()
