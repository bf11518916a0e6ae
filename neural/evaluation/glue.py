"""Tasks in GLUE's layout: a folder with train.tsv and dev.tsv."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dsl.tables import SAMPLE, CsvRow, read_rows
from fcg import InputError
from neural.evaluation.heads import Tuning, fit, predict, with_head
from neural.evaluation.measures import Measure, fingerprint, sample
from neural.files import expecting

_TEXTS = (
    ("sentence1", "sentence2"),  # MNLI, RTE, STS-B, WNLI
    ("question1", "question2"),  # QQP
    ("#1 string", "#2 string"),  # MRPC
    ("question", "sentence"),  # QNLI
    ("sentence",),  # CoLA, SST-2
)
_LABELS = ("gold_label", "label", "is_duplicate", "quality", "score")
_COLA = ("source", "label", "mark", "sentence")  # it has no header


class Task(NamedTuple):
    statistic: str
    examples: list[tuple[tuple[str, ...], str]]


def _find(folder: Path, *stems: str) -> Path:
    for stem in stems:
        for path in (folder / f"{stem}.tsv", folder / f"{stem}.tsv.gz"):
            if path.is_file():
                return path
    raise InputError(f"{folder}: there is no {stems[0]}.tsv here")


def _columns(names: Sequence[str]) -> list[str]:
    """Those of the texts and then that of the label, if these names are a task's header."""
    texts = next((texts for texts in _TEXTS if set(texts) <= set(names)), None)
    label = next((label for label in _LABELS if label in names), None)
    return [*texts, label] if texts and label else []


def _header(path: Path, rows: list[CsvRow]) -> tuple[Sequence[str], list[CsvRow]]:
    """The columns' names, and the rows under them."""
    for at, row in enumerate(rows[:SAMPLE]):
        if _columns(names := [cell.lower() for cell in row.cells]):
            return names, rows[at + 1 :]
    if any(cells[3:] and cells[1] in ("0", "1") for _, cells in rows[:SAMPLE]):
        return _COLA, rows
    raise InputError(
        f"{path}: expected the columns `sentence` (or `sentence1` and `sentence2`)"
        " and `label` (or `score`)"
    )


def read_task(path: Path) -> Task:
    """A row that lacks its text or its label is left out with a warning. QQP has a few."""
    names, rows = _header(path, read_rows(path, max_bytes=None))  # MNLI is over the usual limit
    columns = _columns(names)
    examples, broken = [], []
    for line, cells in rows:
        row = dict(zip(names, cells, strict=False))
        *texts, label = (row.get(name, "") for name in columns)
        # With a cell too many, the label's place may hold a piece of the text.
        if all(texts) and label and not any(cells[len(names) :]):
            examples.append((tuple(texts), label))
        else:
            broken.append(line)
    if not examples:
        raise InputError(f"{path}: no row has both its text and its label")
    if broken:
        message = f"{len(broken)} row(s) left out, as they have too few cells or too many"
        warnings.warn(f"{path}:{broken[0]}: {message}", stacklevel=2)
    statistic = "mcc" if names is _COLA else "pearson" if columns[-1] == "score" else "accuracy"
    return Task(statistic, examples)


def read_glue(folder: Path) -> tuple[Task, Task]:
    train = _find(folder, "train", "in_domain_train")
    return read_task(train), read_task(_find(folder, "dev", "dev_matched", "in_domain_dev"))


def glue(name: str, folder: Path, tuning: Tuning) -> Measure:
    """MCC for CoLA, Pearson's r for a `score` column, and otherwise accuracy."""
    tasks = read_glue(folder)
    statistic = tasks[0].statistic
    classes = sorted({label for task in tasks for _, label in task.examples})
    train, dev = (sample(task.examples, tuning.size, "glue") for task in tasks)
    if len(classes) < 2:
        raise InputError(f"{folder}: every example has the same label")
    with expecting(folder, "a number as the score"):
        number = {c: float(c) if statistic == "pearson" else i for i, c in enumerate(classes)}
    outputs = 1 if statistic == "pearson" else len(classes)
    model = with_head(name, "sequence", tuning, num_labels=outputs)
    most = min(tuning.max_tokens, model.max_tokens)

    def encoded(texts: tuple[str, ...]) -> dict[str, object]:
        # A causal model's tokeniser puts nothing between the two texts of a pair.
        parts = texts if model.masked else ("\n".join(texts),)
        features = model.tokenizer(*parts, truncation=True, max_length=most)
        if not features["input_ids"]:
            raise InputError(f"{folder}: an example has no text")
        return dict(features)

    fit(model, [{**encoded(texts), "labels": number[label]} for texts, label in train], tuning)
    logits = predict(model, [encoded(texts) for texts, _ in dev], tuning, "logits")
    values = [float(row[0] if outputs == 1 else row.argmax()) for (row,) in logits]
    gold = [float(number[label]) for _, label in dev]
    if statistic == "accuracy":
        values = [int(a == b) for a, b in zip(values, gold, strict=True)]
    return Measure(statistic, fingerprint(dev), values, gold)
