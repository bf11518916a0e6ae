"""The paper's four tables and its analyses, for any set of evaluations, as one page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from neural.evaluation.comparison import BASE, Comparison
from workbench.pages.sections import Section, render

MARKS = ("<title>CA-LoRA on ", "<h1>CA-LoRA on ")  # of every page, whichever version wrote it
OURS = ("lora, with margin", "ca-lora")  # the default method, and the paper's
# The gains that the paper reports over RoBERTa-large (in its fourth table, over "Baseline").
PAPER = {
    "blimp": 2.4,
    "blimp/argument_structure": 3.2,
    "blimp/filler_gap_dependency": 2.5,
    "blimp/island_effects": 2.1,
    "syntaxgym": 2.4,
    "task/cola": 3.1,
    "task/sst-2": 0.5,
    "task/mnli": 0.2,
    "task/sts-b": 0.4,
    "task/squad 2.0 f1": 0.2,
    "constructions": 2.7,
    "constructions/ditransitive": 3.3,
    "constructions/caused-motion": 3.5,
    "constructions/resultative": 1.7,
    "constructions/way": 1.2,
    "constructions/conative": 3.1,
}
_NAMES = {
    "blimp": "BLiMP",
    "syntaxgym": "SyntaxGym",
    "dais": "DAIS (r)",
    "acceptability": "acceptability (AUC)",
    "constructions": "all",
}
_MEANS = "Means over runs, ± their standard deviation."


def _name(row: str) -> str:
    whole, _, part = row.partition("/")
    return "· " * (whole == "blimp") + part.replace("_", " ") if part else _NAMES.get(row, row)


def _scores(comparison: Comparison, title: str, text: str, rows: Sequence[str]) -> Section:
    if not rows:
        return Section(title, "None of these benchmarks was run.")
    table: list[list[Any]] = [["", "items", *comparison.runs]]
    for row in rows:
        cells = [comparison.cell(row, label) for label in comparison.runs]
        shown = [
            f"{c.mean:.1f}" + ("" if c.deviation is None else f"\xa0±\xa0{c.deviation:.1f}")
            if c
            else "–"
            for c in cells
        ]
        table.append([_name(row), next(c.items for c in cells if c), *shown])
    return Section(title, f"{text} {_MEANS}", table=table)


def _general(comparison: Comparison, rows: Sequence[str]) -> Section:
    section = _scores(comparison, "Table 2: general tasks", "", rows)
    glue = [row for row in comparison.rows if row.startswith("task/") and "SQuAD" not in row]
    if len(glue) < 2:
        return section
    columns = [[comparison.cell(row, label) for row in glue] for label in comparison.runs]
    means = [f"{fmean(c.mean for c in cells if c):.1f}" if all(cells) else "–" for cells in columns]
    return replace(section, table=[*section.table, [f"mean of {len(glue)} GLUE tasks", "", *means]])


def _costs(comparison: Comparison) -> Section:
    head = ["", "runs", "steps", "trainable parameters", "seconds", "CPU seconds", "peak GB", "on"]
    table: list[list[Any]] = [head]
    for label, runs in comparison.runs.items():
        if first := runs[0].training:
            trained = first["trainable_parameters"]
            times = [round(fmean(r.training[k] for r in runs)) for k in ("seconds", "cpu_seconds")]
            peak = max(run.training["peak_bytes"] or 0 for run in runs)
            size = f"{trained:,} ({trained / first['parameters']:.1%})"
            memory = f"{peak / 1e9:.1f}" if peak else "–"
            where = f"{first['processes']} × {first['device']}"
            table.append([label, len(runs), runs[0].recipe["steps"], size, *times, memory, where])
    return Section("Table 3: cost of training", " ".join(_variants(comparison)), table=table)


def _variants(comparison: Comparison) -> Iterator[str]:
    """What tells the columns of one method apart."""
    first: dict[str, dict[str, Any]] = {}
    for label, (run, *_) in comparison.runs.items():
        usual = first.setdefault(run.label, run.recipe)
        own = [
            f"{k.rstrip('_')} = {v}"
            for k, v in run.recipe.items()
            if usual.get(k) != v and k != "seed"
        ]
        if own:
            yield f"{label} has {', '.join(own)}."


def _gains(comparison: Comparison, method: str) -> Iterator[Section]:
    ours = next((label for label, runs in comparison.runs.items() if runs[0].label == method), None)
    others = [label for label in comparison.runs if label != ours]
    if ours is None or not others:
        return
    table: list[list[Any]] = [["", "the paper's", *(f"over {label}" for label in others)]]
    for row in comparison.rows:
        paper = PAPER.get(row.lower())
        if row.startswith("blimp/") and paper is None and "all but" not in row:
            continue
        gains = [comparison.gain(row, ours, label) for label in others]
        shown = ["{:+z.1f}\xa0[{:+z.1f},\xa0{:+z.1f}]".format(*g) if g else "–" for g in gains]
        name = "constructions" if row == "constructions" else _name(row)
        table.append([name, f"{paper:+.1f}" if paper else "–", *shown])
    text = (
        "95% intervals by the paired bootstrap over runs and items (over verbs, for the"
        " constructions and DAIS). One that holds 0 shows no gain. For perplexity, less is better."
        " The paper's gains are those of RoBERTa-large, on its own test set of constructions."
    )
    yield Section(f"Gains of {ours}", text, table=table)


def _map(panels: Sequence[tuple[str, Any]]) -> Figure:
    """One sentence: each model's attention, then the gate."""
    tokens = panels[0][1]["tokens"]
    grids = [(f"attention: {label}", found["attention"], tokens) for label, found in panels]
    for label, found in panels:
        if gates := found["gates"]:
            grids.append((f"gate: {label}", [list(g.values()) for g in gates], list(gates[0])))
    figure = Figure(figsize=(9, 1.6 + 0.2 * len(tokens)), layout="constrained")
    top = max(max(map(max, found["attention"])) for _, found in panels)
    for i, (title, values, columns) in enumerate(grids):
        axes, gate = figure.add_subplot(1, len(grids), i + 1), i >= len(panels)
        colours = "Oranges" if gate else "Blues"
        shown = axes.imshow(values, cmap=colours, vmin=0, vmax=1 if gate else top, aspect="auto")
        plain: dict[str, Any] = {"fontsize": 8, "parse_math": False}
        axes.set_xticks(range(len(columns)), columns, rotation=60, ha="right", **plain)
        axes.set_yticks(range(len(tokens)), tokens, **plain)
        axes.set_title(title, **plain)
        if i >= len(panels) - 1:
            figure.colorbar(shown).ax.tick_params(labelsize=8)
    return figure


def _analyses(comparison: Comparison) -> Iterator[Section]:
    found = {
        label: run.analyses
        for label, runs in comparison.runs.items()
        for run in reversed(runs)
        if run.analyses
    }
    if not found:
        return
    probes = [
        [label, a["probe"]["sentences"], a["probe"]["probe"], a["probe"].get("gate", "–")]
        for label, a in found.items()
        if a["probe"]
    ]
    if probes:
        text = "How often the construction of a sentence with an unseen verb is named rightly (%)."
        head = ["", "sentences", "by a linear probe of the last layer", "by the gate"]
        yield Section("Probe", text, table=[head, *probes])
    rows = [
        [*pairs[0][:2], *(f"{pair[2]:+.1f}" for pair in pairs)]
        for pairs in zip(*(a["coercion"] for a in found.values()), strict=True)
    ]
    text = "Nats by which the first sentence is the likelier. Above 0 is right."
    yield Section("Coercion", text, table=[["good", "bad", *found], *rows])
    sentences: dict[tuple[str, ...], list[tuple[str, Any]]] = {}
    for label, analyses in found.items():
        if comparison.runs[label][0].label in (BASE, *OURS) or len(found) == 1:
            for panel in analyses["maps"]:
                sentences.setdefault(tuple(panel["tokens"]), []).append((label, panel))
    for at, panels in enumerate(sentences.values(), 1):
        text = f"“{panels[0][1]['text']}” A row is a token; attention is the mean of all heads."
        yield Section(f"Map {at}", text, _map(panels))


def page(comparison: Comparison) -> str:
    rows = comparison.rows
    own = [row for row in rows if row.startswith("constructions")]
    general = [r for r in rows if r.startswith(("task/", "perplexity")) and "cola" not in r.lower()]
    linguistic = [row for row in rows if row not in own + general]
    unseen = "Accuracy on minimal pairs whose verbs no training sentence has."
    sections = [
        _scores(comparison, "Table 1: linguistic benchmarks", "Out of 100.", linguistic),
        _general(comparison, general),
        _costs(comparison),
        _scores(comparison, "Table 4: constructions", unseen, own),
        *(section for method in OURS for section in _gains(comparison, method)),
        *_analyses(comparison),
    ]
    return render(f"CA-LoRA on {', '.join(comparison.models)}", sections, links=False)
