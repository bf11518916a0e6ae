"""Evaluations side by side: runs of one method are pooled, and each gain gets a paired interval."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

from fcg import InputError
from neural.evaluation.measures import Measure, gain
from neural.files import expecting, read_document, write_document

KIND = "holophrase-neural-evaluation"
BASE = "base"


@dataclass
class Evaluation:
    model: str  # the pretrained one
    label: str  # BASE, or the method and its loss
    training: dict[str, Any] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    analyses: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        write_document(path, KIND, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Evaluation:
        document = read_document(path, KIND)
        with expecting(path, "what `fcg neural evaluate` writes"):
            measures = {name: Measure(**m) for name, m in document["measures"].items()}
            names = ("model", "label", "training", "recipe", "analyses")
            return cls(measures=measures, **{name: document[name] for name in names})

    def rows(self) -> dict[str, Measure]:
        """Each measure, followed by its parts under names such as `blimp/binding`."""
        rows = {}
        for name, measure in self.measures.items():
            rows[name] = measure
            groups = list(dict.fromkeys(measure.groups))
            if name == "blimp":
                rest = [g for g in groups if not g.startswith("argument_structure/")]
                if rest and rest != groups:
                    rows["blimp/all but argument_structure"] = measure.only(*rest)
            if name in ("blimp", "constructions"):
                parts = {group.partition("/")[0] for group in groups}
                for part in sorted(parts):
                    within = [group for group in groups if group.partition("/")[0] == part]
                    rows[f"{name}/{part}"] = measure.only(*within)
        return rows


class Pooled(NamedTuple):
    mean: float
    deviation: float | None  # between runs
    items: int


class Comparison:
    def __init__(self, evaluations: Sequence[Evaluation]) -> None:
        self.models = sorted({e.model for e in evaluations})
        self.runs: dict[str, list[Evaluation]] = {}
        self._rows: dict[str, dict[str, list[Measure]]] = {}
        for e in sorted(evaluations, key=lambda e: (e.label != BASE, e.recipe.get("seed", 0))):
            label = self._column(e)
            self.runs.setdefault(label, []).append(e)
            for name, measure in e.rows().items():
                row = self._rows.setdefault(name, {})
                if any(m.items != measure.items for found in row.values() for m in found):
                    raise InputError(f"these evaluations used different items for {name}")
                row.setdefault(label, []).append(measure)

    def _column(self, evaluation: Evaluation) -> str:
        """Only runs that differ in nothing but their seed are pooled."""

        def settings(e: Evaluation) -> Any:
            return {**e.recipe, "seed": 0}, e.training.get("data")

        label = first = (
            f"{evaluation.label} ({evaluation.model})" if self.models[1:] else evaluation.label
        )
        number = 1
        while label in self.runs and settings(self.runs[label][0]) != settings(evaluation):
            number += 1
            label = f"{first} #{number}"
        return label

    @property
    def rows(self) -> list[str]:
        return list(self._rows)

    def cell(self, row: str, label: str) -> Pooled | None:
        if not (measures := self._rows[row].get(label)):
            return None
        values = [measure.value() for measure in measures]
        return Pooled(fmean(values), stdev(values) if values[1:] else None, len(measures[0].values))

    def gain(self, row: str, label: str, over: str) -> tuple[float, float, float] | None:
        found = self._rows.get(row, {})
        return gain(found[label], found[over]) if label in found and over in found else None
