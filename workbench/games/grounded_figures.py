"""The report's figures for the grounded games: phases, concepts and clusters."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Wedge
from matplotlib.ticker import PercentFormatter

from games.grounded.curriculum import NETWORK_FILE
from games.paper.constructions import KINDS
from irl.concepts import Category, Concept, Perception, Relation
from workbench.report import BANDS, COLOURS, Plotted, SavedRun, Section, band, colour_of, plot

TITLES = {
    "1": "reference",
    "2Q": "questions",
    "2A": "counting",
    "2B": "existence",
    "2C": "querying",
}
MAX_CONCEPTS, MAX_CHANNELS, ACROSS = 40, 4, 4
INK = "#1c2430"
SHOWN_WEIGHT = 0.15  # as a share of the concept's heaviest


def phases(runs: Sequence[SavedRun]) -> Section:
    """The paper's figure 4."""
    phase = runs[0].columns["phase"]
    starts = np.flatnonzero(np.append(True, phase[1:] != phase[:-1]))
    ends = [*starts[1:], len(phase)]
    over = min(500, max(1, len(phase) // 40))
    sums = np.array([np.append(0, run.columns["success"].cumsum()) for run in runs])
    figure = Plotted(4.2)
    left = figure.subplots()
    right = left.twinx()
    table: list[list[object]] = [["phase", "games", f"success over its last {over:,}", *KINDS]]
    for start, end in zip(starts, ends, strict=True):
        at = np.unique(np.linspace(start + 1, end, 150).astype(int))
        since = np.maximum(at - over, start)
        success = (sums[:, at] - sums[:, since]) / (at - since)
        band(left, "success", colour_of("success"), at, success)
        left.axvline(int(start), color="gray", linewidth=0.6)
        title = f"{phase[start]}: {TITLES[phase[start]]}"
        left.text((start + end) / 2, 1.04, title, ha="center")
        sizes = [float(np.mean([run.columns[kind][end - 1] for run in runs])) for kind in KINDS]
        table.append([title, int(end - start), success[:, -1].mean(), *map("{:.1f}".format, sizes)])
    for place, kind in enumerate(KINDS):
        plot(right, runs, kind, colour_of(kind, place))
    left.set(xlabel="games", ylabel="communicative success", ylim=(0, 1.02))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    right.set(ylabel="constructions of the learner", ylim=(0, right.get_ylim()[1] * 1.15))
    figure.explain()
    text = f"Success is over the latest {over:,} games of the same phase. {BANDS}"
    text += " The table counts the learner's constructions of each kind at the end of the phase."
    return Section("Learning by phase", text, figure, table)


def concepts(run: SavedRun) -> Section:
    """The paper's figure 1, for each concept."""
    entities = run.grammar.entities
    perception = next(entity for entity in entities.values() if isinstance(entity, Perception))
    groups = [e.concepts for e in entities.values() if isinstance(e, Category)]
    ranked = [name for group in (*groups, *perception.rivals, entities) for name in group]
    names = [name for name in dict.fromkeys(ranked) if isinstance(entities[name], Concept)]
    rows = max(1, -(-len(names[:MAX_CONCEPTS]) // ACROSS))
    figure = Plotted(0.5 + 1.5 * rows)
    for place, name in enumerate(names[:MAX_CONCEPTS], 1):
        _concept(figure.add_subplot(rows, ACROSS, place), name, entities[name], perception)
    figure.explain(Patch(color=COLOURS[0], alpha=0.8, label="the concept's values on a channel"))
    for name in names:
        for channel, *numbers in entities[name].channels:
            measured = dict(zip(("mean", "deviation", "weight"), numbers, strict=True))
            figure.data.add({"concept": name, "channel": channel, **measured})
    text = (
        f"The heaviest channels of each concept in {run.folder.name}, with their weights. A curve"
        " is the concept's Gaussian, over the mean of all objects ± 2.5 deviations."
    )
    text += f" The first {MAX_CONCEPTS} are drawn." * (len(names) > MAX_CONCEPTS)
    return Section("Grounded concepts", text, figure)


def _concept(axes: Axes, name: str, concept: Concept, perception: Perception) -> None:
    overall = {channel.name: channel for channel in perception.channels}
    heaviest = concept.channels[:MAX_CHANNELS]
    heaviest = tuple(c for c in heaviest if c.weight >= SHOWN_WEIGHT * heaviest[0].weight)
    for row, channel in enumerate(heaviest):
        usual = overall[channel.name]
        centre = (channel.mean - usual.mean) / usual.deviation
        z = np.linspace(-3.5, 3.5, 29)
        x = centre + z * channel.deviation / usual.deviation
        axes.axhline(-row, color="lightgray", linewidth=0.6, zorder=0)
        axes.fill_between(x, -row, 0.8 * np.exp(-(z**2) / 2) - row, color=COLOURS[0], alpha=0.8)
        left = centre > 0
        place = (-2.45 if left else 2.45, 0.15 - row)
        text = f"{channel.mean:.3g} ± {channel.deviation:.2g}"
        axes.text(*place, text, fontsize=6, color="dimgray", ha="left" if left else "right")
    labels = [f"{c.name[:14]}  {c.weight:.2f}" for c in heaviest]
    places = [0.3 - row for row in range(len(heaviest))]
    axes.set_yticks(places, labels, fontsize=8, parse_math=False)
    axes.set(xlim=(-2.5, 2.5), ylim=(0.9 - MAX_CHANNELS, 1), xticks=[], frame_on=False)
    axes.tick_params(length=0)
    axes.set_title(name[:28], fontsize=10, fontweight="bold", parse_math=False)


def relations(run: SavedRun) -> list[Section]:
    rows = [
        [name, ", ".join(f"{channel}: {slope:+.3g}" for channel, slope in entity.slopes.items())]
        for name, entity in run.grammar.entities.items()
        if isinstance(entity, Relation)
    ]
    text = (
        f"The relations of {run.folder.name}. Each slope says how much an object's lead over the"
        " landmark, on that channel, speaks for the relation."
    )
    table = [["relation", "channels and slopes"], *rows]
    return [Section("Grounded relations", text, table=table)] if rows else []


def clusters(run: SavedRun) -> Section:
    """The paper's figure 5."""
    networks = json.loads((run.folder / NETWORK_FILE).read_text("utf-8"))["after phase"]
    found: list[list[str]] = run.summary["clusters"]
    figure = Plotted(3.6)
    for place, (phase, links) in enumerate(networks.items(), 1):
        axes = figure.add_subplot(1, len(networks), place)
        _network(axes, links, found, shaded=place == len(networks))
        axes.set_title(f"after phase {phase}", fontsize=10)
        for word, slots in links.items():
            cluster = next((i for i, group in enumerate(found, 1) if word in group), "")
            for slot in slots:
                figure.data.add({"phase": phase, "word": word, "cluster": cluster, "slot": slot})
    figure.explain(
        Line2D([], [], color=COLOURS[0], marker="o", markersize=4, linestyle="", label="word"),
        Line2D([], [], color=INK, marker="o", markersize=2, linestyle="", label="slot"),
        Line2D([], [], color="gray", linewidth=0.5, label="the word has filled the slot"),
        Patch(color=COLOURS[0], alpha=0.2, linewidth=0, label="cluster"),
    )
    categories = [
        [name, ", ".join(entity.concepts)]
        for name, entity in run.grammar.entities.items()
        if isinstance(entity, Category)
    ]
    text = (
        f"The grounded words of {run.folder.name}, each linked to the slots (dots) that it has"
        " filled. Clusters of words are shaded. The table has the categories that query takes."
    )
    return Section("Induced categories", text, figure, [["category", "concepts"], *categories])


def _network(
    axes: Axes, links: Mapping[str, Sequence[str]], found: Sequence[Sequence[str]], shaded: bool
) -> None:
    """Words lie on a circle, cluster by cluster, and each slot lies amid its fillers."""
    loose = [word for word in links if not any(word in group for group in found)]
    ring = [word for group in (*found, loose) for word in (*group, None)]
    step = 360 / len(ring)
    angles = {word: i * step for i, word in enumerate(ring) if word}
    places = {word: np.exp(1j * np.radians(angle)) for word, angle in angles.items()}
    fillers: dict[str, list[complex]] = {}
    for word, slots in links.items():
        for slot in slots:
            fillers.setdefault(slot, []).append(places[word])
        flipped, tip = 90 < angles[word] < 270, places[word] * 1.08
        axes.text(
            *(tip.real, tip.imag, word[:14]),
            rotation=angles[word] + 180 * flipped,
            rotation_mode="anchor",
            ha="right" if flipped else "left",
            va="center",
            fontsize=7,
            parse_math=False,
        )
    jitter = np.random.default_rng(0).normal(0, 0.05, (len(fillers), 2)) @ [1, 1j]
    dots = np.array([0.7 * np.mean(words) for words in fillers.values()]) + jitter
    lines = [
        [(dot.real, dot.imag), (word.real, word.imag)]
        for dot, words in zip(dots, fillers.values(), strict=True)
        for word in words
    ]
    axes.add_collection(LineCollection(lines, colors="gray", linewidths=0.25, alpha=0.5))
    axes.scatter(dots.real, dots.imag, s=4, color=INK, zorder=2)
    known = np.array([places[word] for word in links])
    axes.scatter(known.real, known.imag, s=16, color=COLOURS[0], zorder=2)
    for group in found if shaded else ():
        span = angles[group[0]] - step / 2, angles[group[-1]] + step / 2
        axes.add_patch(Wedge((0, 0), 1.72, *span, width=0.82, color=COLOURS[0], alpha=0.2, lw=0))
    axes.set(xlim=(-1.75, 1.75), ylim=(-1.75, 1.75), aspect="equal")
    axes.axis("off")
