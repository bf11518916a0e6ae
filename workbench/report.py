"""The report of an experiment: the figures and tables from which a game makes its own.

A game's module gives `fcg play` a function from its saved runs to sections, such as
`[dynamics(runs), *learned(runs[0])]`. `page` puts the measures of the summary above them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

import dsl
from dsl.tables import read_table
from fcg import Grammar
from games.experiment import Log
from workbench.games.measures import counts
from workbench.pages import inventory
from workbench.pages.sections import MAX_LISTED, Origin, render
from workbench.pages.sections import Section as Section

BANDS = "With several runs, lines are means, and bands reach from the 5th to the 95th percentile."
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# A series has one colour in every report. The palette is Okabe and Ito's, for colour-blind readers.
SERIES = ("success", "constructions", "lexical", "item-based", "holophrase", "phrasal")
HEARD, GUESSED = "#24384f", "#b9c6d6"  # the colours of links
POINTS = 400  # of a curve
MAX_SLOTS, MAX_WORDS = 300, 120


@dataclass
class SavedRun:
    """A finished run, as its folder holds it."""

    folder: Path
    summary: dict[str, Any]

    @cached_property
    def grammar(self) -> Grammar:
        return dsl.load(self.folder / "grammar.cxn")

    @cached_property
    def columns(self) -> dict[str, NDArray[Any]]:
        """The columns of games.csv, as numbers where they are."""
        table = read_table(self.folder / "games.csv", max_bytes=None)
        rows = (row.cells for row in [table.header, *table.rows])
        return {name: _array(cells) for name, *cells in zip(*rows, strict=True)}


def _array(cells: list[str]) -> NDArray[Any]:
    try:
        return np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        shared: dict[str, str] = {}
        return np.array([shared.setdefault(cell, cell) for cell in cells], dtype=object)


class Plotted(Figure):
    """A figure that keeps the numbers that it shows."""

    def __init__(self, height: float) -> None:
        super().__init__(figsize=(9, height), layout="constrained")
        self.data = Log()

    def explain(self, *others: Artist) -> None:
        """Adds a legend of the labelled lines, and of whatever else is drawn."""
        lines = {line.get_label(): line for axes in self.axes for line in axes.lines}
        handles = [line for label, line in lines.items() if not str(label).startswith("_")]
        if self.data.columns.get("5th percentile") != self.data.columns.get("95th percentile"):
            others = (Patch(color="gray", alpha=0.2, label="5th to 95th percentile"), *others)
        self.legend(handles=[*handles, *others], loc="outside lower center", ncols=5, frameon=False)


def window(runs: Sequence[SavedRun]) -> int:
    """Over how many games success is averaged."""
    return min(1_000, max(10, len(runs[0].columns["game"]) // 50))


def colour_of(series: str, place: int = 0) -> str:
    """A series that has no colour of its own takes one by its place in the figure."""
    return COLOURS[SERIES.index(series) if series in SERIES else -1 - place % len(COLOURS)]


def band(axes: Axes, label: str, colour: str, at: NDArray[Any], values: NDArray[Any]) -> None:
    """Draws a mean and its percentiles. `values` has a row a run, and a column for each of `at`."""
    mean, (low, high) = values.mean(axis=0), np.percentile(values, [5, 95], axis=0)
    axes.plot(at, mean, color=colour, label=label)
    axes.fill_between(at, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if isinstance(axes.figure, Plotted):
        head = "series", "games", "mean", "5th percentile", "95th percentile"
        for games, *numbers in zip(
            at.tolist(), *np.round([mean, low, high], 6).tolist(), strict=True
        ):
            axes.figure.data.add(dict(zip(head, [label, games, *numbers], strict=True)))


def plot(
    axes: Axes, runs: Sequence[SavedRun], column: str, colour: str, over: int = 1, label: str = ""
) -> None:
    """Draws a column of games.csv. Each point is an average `over` that many latest games."""
    games = len(runs[0].columns[column])
    at = np.unique(np.linspace(1, games, POINTS).astype(int))
    since = np.maximum(at - over, 0)
    sums = np.array([np.concatenate([[0], np.nancumsum(run.columns[column])]) for run in runs])
    band(axes, label or column, colour, at, (sums[:, at] - sums[:, since]) / (at - since))
    axes.set(xlabel="games", xlim=(0, games))


def curves(runs: Sequence[SavedRun], columns: Sequence[str], label: str, over: int = 1) -> Figure:
    figure = Plotted(4)
    axes = figure.subplots()
    for place, column in enumerate(columns):
        plot(axes, runs, column, colour_of(column, place), over)
    axes.set(ylabel=label, ylim=(0, None))
    axes.grid(alpha=0.25)
    figure.explain()
    return figure


def dynamics(runs: Sequence[SavedRun], size: str = "constructions of the learner") -> Section:
    """`size` says what the game's column `constructions` counts."""
    figure = Plotted(4)
    plot(left := figure.subplots(), runs, "success", colour_of("success"), window(runs))
    left.set(ylabel="communicative success", ylim=(0, 1.02))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    left.grid(alpha=0.25)
    if "constructions" in runs[0].columns:
        plot(right := left.twinx(), runs, "constructions", colour_of("constructions"), label=size)
        right.set(ylabel=size, ylim=(0, right.get_ylim()[1] * 1.15))
    figure.explain()
    text = f"Success is the share of the latest {window(runs):,} games that succeeded. {BANDS}"
    return Section("Communicative success and grammar size", text, figure)


def constructions(run: SavedRun) -> Section:
    ranked = sorted(run.grammar, key=lambda c: (str(c.attributes.get("kind")), -c.score, c.name))
    keys = [key for key in ("kind", "game", "repair") if any(key in c.attributes for c in ranked)]
    rows = [
        [
            (cxn.name, dsl.show_construction(cxn)),
            f"{cxn.score:.2f}",
            *(cxn.attributes.get(k, "") for k in keys),
        ]
        for cxn in ranked[:MAX_LISTED]
    ]
    text = f"{run.folder.name}/grammar.cxn has {len(ranked):,} constructions. Click one to see it."
    text += f" The first {MAX_LISTED:,} are listed." * (len(ranked) > MAX_LISTED)
    return Section("Learned constructions", text, table=[["construction", "score", *keys], *rows])


def network(run: SavedRun) -> Section:
    """The links between words and slots as a matrix, in which the words of a class line up."""
    categories = run.grammar.categories
    lexical = {
        c.name.removesuffix("-cxn"): c for c in run.grammar if c.attributes.get("kind") == "lexical"
    }
    words = [name for name in lexical if categories.neighbours(f"{name}-word")][:MAX_WORDS]
    slots = list(dict.fromkeys(s for word in words for s in categories.neighbours(f"{word}-word")))
    total = len(slots)
    slots = sorted(slots, key=lambda slot: -len(categories.neighbours(slot)))[:MAX_SLOTS]
    if not slots:
        return Section("Categorial network", f"{run.folder.name} has no links yet.")
    links = np.array(
        [[_shade(categories.neighbours(f"{w}-word").get(s)) for s in slots] for w in words]
    )
    rows = _seriate(links)
    links = links[rows]
    order = np.argsort(np.arange(len(words)) @ links / links.sum(axis=0), kind="stable")
    figure = Plotted(1.3 + 0.16 * len(words))
    axes = figure.subplots()
    axes.imshow(
        links[:, order],
        aspect="auto",
        cmap=ListedColormap(["white", GUESSED, HEARD]),
        vmin=0,
        vmax=2,
        interpolation="none",
    )
    axes.set_yticks(range(len(words)), [words[i] for i in rows], fontsize=8, parse_math=False)
    axes.set(xticks=[], xlabel=f"slots of item-based constructions ({len(slots)} of {total})")
    figure.explain(
        Patch(color=HEARD, label="a link that was heard"),
        Patch(color=GUESSED, label="a link that was guessed"),
    )
    for word in (words[i] for i in rows):
        for slot, weight in categories.neighbours(f"{word}-word").items():
            figure.data.add({"word": word, "slot": slot, "weight": weight})
    text = f"The slots that each word of {run.folder.name} can fill. Like words lie side by side."
    return Section("Categorial network", text, figure)


def _shade(weight: float | None) -> int:
    return 0 if weight is None else 2 if weight else 1


def _seriate(rows: NDArray[Any]) -> list[int]:
    """An order in which each row is followed by the one most like it."""
    unit = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    likeness = unit @ unit.T
    order = [int(likeness.sum(axis=1).argmin())]
    while len(order) < len(rows):
        recent = likeness[order[-3:]].mean(axis=0)
        recent[order] = -1
        order.append(int(recent.argmax()))
    return order


def learned(run: SavedRun) -> list[Section]:
    """All that a game's report shows of the grammar of one run."""
    said = [run.columns[name] for name in ("question", "utterance") if name in run.columns]
    heard = [text for column in said for text in column[::-1] if isinstance(text, str)]
    built = inventory.phrases(run.grammar, heard)
    linking = built if built.table else network(run)
    shown = [linking, inventory.words(run.grammar), constructions(run)]
    return [section for section in shown if section.table or section.figure]


def page(
    summary: Mapping[str, Any], sections: Sequence[Section], origin: Origin | None = None
) -> str:
    """The report of a game, which opens with the measures of its summary."""
    runs, meanings = len(summary["runs"]), counts(summary["game"])
    ends = (
        {"mean": "mean", "lowest": "lowest", "highest": "highest"}
        if runs > 1
        else {"mean": "value"}
    )
    measures = [
        [name, *(summary[end][name] for end in ends), meanings.get(name, "")]
        for name in summary["mean"]
    ]
    text = f"Over {runs:,} runs. The grammar that is shown below is that of run-0." * (runs > 1)
    head = ["measure", *ends.values(), "what it counts"]
    results = Section("Results", text, table=[head, *measures])
    return render(f"The {summary['game']} game", [results, *sections], origin)
