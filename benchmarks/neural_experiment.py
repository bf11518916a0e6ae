"""The default training against its baselines: `python -m benchmarks.neural_experiment OUT`.

FCG_DATA names the folder of real data. A run that is stopped goes on where it was.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks import neural_data
from benchmarks.neural import english
from neural import Comparison, Data, Evaluation, Recipe, Suite, evaluate, train
from neural.evaluation.comparison import BASE
from neural.evaluation.measures import Measure, gain
from neural.evaluation.pairs import read_blimp
from neural.loss import Curriculum

CAUSAL, MASKED = "distilbert/distilgpt2", "distilbert/distilbert-base-uncased"
TESTED = 500  # BLiMP's first items of each paradigm. Settings are chosen on items 500 to 899.


class Condition(NamedTuple):
    settings: dict[str, Any]
    seeds: int
    graded: bool = True
    rich: bool = True


CONDITIONS = {
    "default": Condition({}, 3),
    "text": Condition({"margin": "none"}, 3),  # as many parameters, and the same good sentences
    "gate": Condition({"method": "ca-lora", "routing": "gated"}, 3),
    "ungraded": Condition({}, 1, graded=False),
    "treebank": Condition({}, 1, rich=False),
}


def apart(function: Callable[..., object], *arguments: object) -> None:
    """A process of its own gives each run its own peak memory."""
    child = get_context("fork").Process(target=function, args=arguments)
    child.start()
    child.join()
    if child.exitcode:
        raise click.ClickException(f"{function.__name__} failed")


def trained(data_folder: Path, recipe: Recipe, graded: bool, folder: Path) -> None:
    data = Data.load(data_folder)
    # Nothing is chosen here, so scoring the validation pairs would be time lost.
    pairs = [pair if graded else pair._replace(strength=1.0) for pair in data.split("train")]
    train(replace(data, pairs=pairs), recipe, folder, resume=True)


def evaluated(model: str, suite: Suite, path: Path, label: str) -> None:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        replace(evaluate(model, suite), label=label).save(path)


def show(folder: Path) -> None:
    comparison = Comparison([Evaluation.load(path) for path in sorted(folder.glob("*.json"))])
    click.echo(f"\n{folder}")
    for row in comparison.rows:
        click.echo(row)
        for label in comparison.runs:
            if cell := comparison.cell(row, label):
                line = f"  {label:<10}{cell.mean:7.1f} ± {cell.deviation or 0:.1f} ({cell.items})"
                if label != "default" and (found := comparison.gain(row, "default", label)):
                    line += "   default's gain {:+.1f} [{:+.1f}, {:+.1f}]".format(*found)
                click.echo(line)
    for label, runs in comparison.runs.items():
        for name in ("cpu_seconds", "trainable_parameters", "peak_bytes") * (label != BASE):
            click.echo(f"{label}, {name}: {[round(run.training[name]) for run in runs]}")


def show_by_verb(out: Path, blimp: Path) -> None:
    """A pair counts as seen if every run trained on all its verbs, and unseen if none on any."""
    data, drawn = Data.load(out / "data"), []
    verbs = {(pair.good, pair.bad): pair.verbs for pair in data.pairs}
    for seed in range(CONDITIONS["default"].seeds):
        curriculum = Curriculum(data, recipe := Recipe(seed=seed))
        examples = [e for n in range(recipe.steps) for e in curriculum.step(n) if e.bad]
        drawn.append({verb for e in examples for verb in verbs[e.good, e.bad]})
    always, ever = set.intersection(*drawn), set.union(*drawn)
    parser = import_module("spacy").load(neural_data.PARSER, exclude=["ner", "parser"])
    pairs = [r["pair"] for _, records in sorted(read_blimp(blimp).items()) for r in records]
    kinds = []
    for pair in pairs:
        found = {w.lemma_.lower() for text in pair for w in parser(text) if w.pos_ == "VERB"}
        known = "seen" if found <= always else "mixed" if found & ever else "unseen"
        kinds.append(known if found else "mixed")

    def measures(name: str, kind: str) -> list[Measure]:
        runs = (Evaluation.load(path) for path in sorted((out / "main").glob(f"{name}*.json")))
        whole = (run.measures["blimp"] for run in runs)
        return [replace(m, statistic="accuracy", groups=kinds).only(kind) for m in whole]

    for kind in ("seen", "mixed", "unseen"):
        click.echo(
            f"{kind} verbs ({kinds.count(kind)}): base {measures(BASE, kind)[0].value():.1f}"
        )
        for other in (BASE, "text"):
            found = gain(measures("default", kind), measures(other, kind))
            click.echo("  default's gain over {}: {:+.1f} [{:+.1f}, {:+.1f}]".format(other, *found))


@click.command()
@click.argument("out", type=Path)
@click.option("--cola", type=Path, help="CoLA's two dev sets, in one TSV file.")
@click.option("--masked", is_flag=True, help="One default run on DistilBERT, on fewer items.")
def main(out: Path, cola: Path | None, masked: bool) -> None:
    import_module("peft")  # once, for all the runs
    apart(neural_data.mined, out)
    few = Suite(
        data=out / "data",
        blimp=neural_data.blimp(out, True, 100 if masked else TESTED),
        sizes={"constructions": 20 if masked else 100, "perplexity": 200},
    )
    rest = Suite(blimp=neural_data.blimp(out, False, 5 if masked else TESTED))
    some = replace(few, text=english("wikitext2/valid.txt.gz"))
    dais = replace(some, dais=english("dais/generated_pairs_with_results.csv.gz"))
    most = replace(dais, syntaxgym=english("syntaxgym/json"), acceptability=cola)
    suites = {"gate": some, "ungraded": dais, "treebank": replace(some, data=None)}
    model, tag = (MASKED, "masked-") if masked else (CAUSAL, "")

    def test(label: str, name: str, trained_model: str) -> None:
        suite = few if masked else suites.get(label, most)
        apart(evaluated, trained_model, suite, out / f"{tag}main" / f"{name}.json", label)
        if label in (BASE, "default"):
            apart(evaluated, trained_model, rest, out / f"{tag}rest" / f"{name}.json", label)
        click.echo(f"{name} is done")

    test(BASE, BASE, model)
    for label, condition in ({"default": Condition({}, 1)} if masked else CONDITIONS).items():
        for seed in range(condition.seeds):
            recipe = Recipe(model=model, seed=seed).changed(condition.settings)
            folder = out / f"{tag}{label}-{seed}"
            apart(trained, neural_data.mined(out, condition.rich), recipe, condition.graded, folder)
            test(label, f"{label}-{seed}", str(folder))
    show(out / f"{tag}main")
    show(out / f"{tag}rest")
    if not masked:
        show_by_verb(out, few.blimp)


if __name__ == "__main__":
    main()
