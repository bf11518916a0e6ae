"""Tasks in GLUE's layout: a folder with train.tsv and dev.tsv."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import NamedTuple

from dsl.streams import lines
from fcg import InputError
from neural.evaluation.heads import Tuning, fit, predict, with_head
from neural.evaluation.measures import Measure, fingerprint, sample
from neural.files import expecting, table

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


def read_task(path: Path) -> Task:
    """A row that lacks its text or its label is left out with a warning. QQP has a few."""
    first = next((line for line in lines(path) if line.strip()), "").split("\t")
    cola = len(first) > 1 and first[1].strip() in ("0", "1")
    rows = table(path, _COLA if cola else None)
    columns = max(rows, key=len).keys()
    texts = next((names for names in _TEXTS if set(names) <= columns), None)
    label = next((name for name in _LABELS if name in columns), None)
    if texts is None or label is None:
        raise InputError(
            f"{path}: expected tab-separated columns `sentence` (or `sentence1` and `sentence2`)"
            " and `label` (or `score`)"
        )
    examples, short = [], []
    for number, row in enumerate(rows, 1):
        if set(texts) <= row.keys() and row.get(label, "").strip():
            examples.append((tuple(row[name] for name in texts), row[label].strip()))
        else:
            short.append(number)
    if not examples:
        raise InputError(f"{path}: no row has both its text and its label")
    if short:
        message = f"{path}: {len(short)} short row(s) left out; the first is example {short[0]}"
        warnings.warn(message, stacklevel=2)
    return Task("mcc" if cola else "pearson" if label == "score" else "accuracy", examples)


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
