"""The results of the experiment on language models, as tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import fmean, stdev

import click

from benchmarks import neural_data
from benchmarks.neural_gate import LATE
from benchmarks.timing import table
from neural import Data, Evaluation, Recipe
from neural.evaluation.comparison import BASE
from neural.evaluation.measures import Measure, gain
from neural.evaluation.pairs import read_blimp
from neural.loss import Schedule

Runs = dict[str, list[Measure]]  # of each condition, by seed


def _runs(folder: Path) -> Runs:
    runs: Runs = {}
    for run in map(Evaluation.load, sorted(folder.glob("*.json"))):
        runs.setdefault(run.label, []).extend(run.measures.values())
    return runs


def _only(runs: Runs, *groups: str) -> Runs:
    return {label: [m.only(*groups) for m in measures] for label, measures in runs.items()}


def _gain(ours: Sequence[Measure], theirs: Sequence[Measure]) -> str:
    return "{:+z.1f} [{:+z.1f}, {:+z.1f}]".format(*gain(ours, theirs)) if ours and theirs else ""


def _show(title: str, runs: Runs) -> None:
    rows = []
    for label, measures in runs.items():
        values = [measure.value() for measure in measures]
        mean = f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if values[1:] else "")
        # A condition with fewer seeds is set beside the default's runs of the same seeds.
        others = runs.get(BASE, []), runs.get("default", [])[: len(values)]
        compared = label != BASE, label not in (BASE, "default")
        gains = [_gain(measures, o) if c else "" for o, c in zip(others, compared, strict=True)]
        rows.append([label, len(measures[0].values), mean, *gains, [round(v, 2) for v in values]])
    table([title, "items", "mean", "over base", "over default", "each seed"], rows)


def _verb_kinds(out: Path, blimp: Path, seeds: int) -> list[str]:
    """A pair is seen if every run trained on all its verbs, and unseen if no run did on any."""
    data, drawn = Data.load(out / "data"), []
    verbs = {(pair.good, pair.bad): pair.verbs for pair in data.pairs}
    for seed in range(seeds):
        schedule = Schedule(data, recipe := Recipe(seed=seed))
        examples = [e for n in range(recipe.steps) for e in schedule.step(n) if e.bad]
        drawn.append({verb for e in examples for verb in verbs[e.good, e.bad]})
    always, ever = set.intersection(*drawn), set.union(*drawn)
    pairs = [r["pair"] for _, records in sorted(read_blimp(blimp).items()) for r in records]
    texts = [text for pair in pairs for text in pair]
    shared = {text for pair in data.split("train") for text in (pair.good, pair.bad)} & set(texts)
    click.echo(f"\n{len(shared)} of these BLiMP sentences are also in a training pair")
    parser = import_module("spacy").load(neural_data.PARSER, exclude=["ner", "parser"])
    lemmas = [{w.lemma_.lower() for w in words if w.pos_ == "VERB"} for words in parser.pipe(texts)]
    kinds = []
    for good, bad in zip(lemmas[::2], lemmas[1::2], strict=True):
        kind = "seen" if good | bad <= always else "mixed" if (good | bad) & ever else "unseen"
        kinds.append(kind if good and bad else "mixed")  # the tagger may have missed a verb
    return kinds


def _show_parts(out: Path, blimp: Path, runs: Runs) -> None:
    runs = {label: runs[label] for label in (BASE, "matched", "default")}
    for paradigm in dict.fromkeys(runs[BASE][0].groups):
        _show(paradigm, _only(runs, paradigm))
    kinds = _verb_kinds(out, blimp, len(runs["default"]))
    by_verb = {
        label: [replace(m, statistic="accuracy", groups=kinds) for m in measures]
        for label, measures in runs.items()
    }
    for kind in sorted(set(kinds)):
        _show(f"{kind} verbs", _only(by_verb, kind))


def _show_later(runs: Runs) -> None:
    others = {group for (measure,) in runs.values() for group in measure.groups} - {LATE}
    rows = []
    for title, groups in (("the others", others), (LATE, {LATE})):
        some = _only(runs, *groups)
        for method in (label.split()[0] for label in runs if label.endswith("after")):
            before, after = some[f"{method} before"], some[f"{method} after"]
            values = (f"{measure.value():.1f}" for measure in (*before, *after))
            rows.append([title, method, *values, _gain(after, before)])
    table(["adding one later", "", "before", "after", "change"], rows)


def show(out: Path, blimp: Path) -> None:
    for folder in sorted((out / "results").iterdir()):
        runs = _runs(folder)
        for path in sorted(folder.glob("*.txt")):
            click.echo(f"\n{path.read_text().strip()}")
        if folder.name == "later":
            _show_later(runs)
        elif runs:
            _show(folder.name, runs)
        if folder.name == "argument-structure" and "matched" in runs:
            _show_parts(out, blimp, runs)
    rows = []
    for path in sorted((out / "results").glob("*argument-structure/*-*.json")):
        cost = Evaluation.load(path).training
        memory = cost["peak_bytes"] / 1e9
        rows.append([path.stem, cost["trainable_parameters"], cost["cpu_seconds"], memory])
    table(["training", "parameters", "CPU seconds", "peak GB"], rows)
