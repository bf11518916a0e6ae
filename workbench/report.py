"""The report of an experiment: one HTML page that needs no other file."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

import dsl
from dsl.tables import read_table
from fcg import Grammar

BANDS = "Lines are means over the runs; bands reach from the 5th to the 95th percentile."
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
POINTS = 400
MAX_LISTED = 2_000
MAX_SLOTS, MAX_WORDS = 300, 120


@dataclass
class Run:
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


@dataclass(frozen=True)
class Section:
    """The first row of `table` is its head. A pair in a cell is a line, and its details."""

    title: str
    text: str = ""
    figure: Figure | None = None
    table: Sequence[Sequence[Any]] = ()


def number(value: Any) -> str:
    if not isinstance(value, int | float):
        return str(value)
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{4 if abs(value) <= 1 else 1}f}"


def window(runs: Sequence[Run]) -> int:
    """Over how many games success is averaged."""
    return min(1_000, max(10, len(runs[0].columns["game"]) // 50))


def plot(axes: Axes, runs: Sequence[Run], column: str, colour: str, over: int = 1) -> None:
    """A column's mean and percentiles, each run's being averaged `over` its latest games."""
    games = len(runs[0].columns[column])
    at = np.unique(np.linspace(1, games, POINTS).astype(int))
    since = np.maximum(at - over, 0)
    sums = np.array([np.concatenate([[0], np.nancumsum(run.columns[column])]) for run in runs])
    values = (sums[:, at] - sums[:, since]) / (at - since)
    axes.plot(at, values.mean(axis=0), color=colour, label=column)
    low, high = np.percentile(values, [5, 95], axis=0)
    axes.fill_between(at, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="games", xlim=(0, games))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def curves(runs: Sequence[Run], columns: Sequence[str], label: str, over: int = 1) -> Figure:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    axes = figure.subplots()
    for i, column in enumerate(columns):
        plot(axes, runs, column, COLOURS[i % len(COLOURS)], over)
    axes.set(ylabel=label, ylim=(0, None))
    axes.grid(alpha=0.25)
    if len(columns) > 1:
        axes.legend(frameon=False)
    return figure


def dynamics(runs: Sequence[Run]) -> Section:
    figure = curves(runs, ["success"], "", window(runs))
    left = figure.axes[0]
    left.set_ylim(0, 1.02)
    left.set_ylabel("communicative success", color=COLOURS[0])
    left.yaxis.set_major_formatter(PercentFormatter(1))
    if "constructions" in runs[0].columns:
        plot(right := left.twinx(), runs, "constructions", COLOURS[1])
        right.set_ylabel("constructions", color=COLOURS[1])
        right.set_ylim(0, right.get_ylim()[1] * 1.15)
    text = f"Success is over the latest {window(runs):,} games. {BANDS}"
    return Section("Communicative success and grammar size", text, figure)


def constructions(run: Run) -> Section:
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
    text = f"{run.folder.name} has {len(ranked):,} constructions. Click one to see it."
    text += f" The first {MAX_LISTED:,} are listed." * (len(ranked) > MAX_LISTED)
    return Section("Learned constructions", text, table=[["construction", "score", *keys], *rows])


def network(run: Run) -> Section:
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
    figure = Figure(figsize=(9, 1 + 0.16 * len(words)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(
        links[:, order], aspect="auto", cmap="Blues", vmin=0, vmax=1.2, interpolation="none"
    )
    axes.set_yticks(range(len(words)), [words[i] for i in rows], fontsize=8, parse_math=False)
    axes.set(xticks=[], xlabel=f"slots of item-based constructions ({len(slots)} of {total})")
    table = [
        [(f"{words[i]}: {len(linked)} slots", "\n".join(sorted(linked)))]
        for i in rows
        for linked in [categories.neighbours(f"{words[i]}-word")]
    ]
    text = f"A mark is a link in {run.folder.name}: dark if it was heard, and light if guessed."
    return Section("Categorial network", text, figure, [["word"], *table])


def _shade(weight: float | None) -> float:
    return 0.0 if weight is None else 1.0 if weight else 0.3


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


def image(figure: Figure) -> str:
    with (
        warnings.catch_warnings(),
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}),
    ):
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently does not"
        )  # the browser draws them
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def page(summary: Mapping[str, Any], sections: Sequence[Section]) -> str:
    measures = [
        [name, *(summary[which][name] for which in ("mean", "lowest", "highest"))]
        for name in summary["mean"]
    ]
    text = "Success is over each run's last 1,000 games, and seconds are processor time in play."
    results = Section("Results", text, table=[["measure", "mean", "lowest", "highest"], *measures])
    options = {
        flag: " ".join(value) if isinstance(value, list) else Path(str(value)).name
        for flag, value in summary["options"].items()
    }
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"image": image, "number": number}
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        game=summary["game"], options=options, sections=[results, *sections]
    )
