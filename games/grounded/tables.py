"""A user's table of objects: a CSV file with numeric channels and columns of labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dsl import tables
from dsl.decimals import read_number, read_numbers
from fcg import InputError
from games.grounded.sensors import MAX_CHANNELS, MAX_VALUE
from irl.repertoire import Array

MAX_WORDS = 500
MIN_ROWS = 10
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
# What people write for a number, whether or not it can be read as one.
NUMERIC = re.compile(r"[(−+-]?[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?[)%-]?")


class Table(NamedTuple):
    """`labels[column][row]` is a word, or None. `left_out` says what was not used, and why."""

    channels: tuple[str, ...]
    values: Array
    labels: dict[str, list[str | None]]
    left_out: list[str]


def _word(text: str) -> str:
    return "-".join(text.lower().split())


def read_table(
    path: Path, labels: Sequence[str] = (), encoding: str = "utf-8", decimal: str | None = None
) -> Table:
    """Columns of numbers are channels. The others are labels, unless `labels` says which are."""
    table = tables.read_table(path, encoding)
    _check_header(table)
    if len(rows := table.rows) < MIN_ROWS:
        raise InputError(f"{path}: expected a header and at least {MIN_ROWS} rows")

    named = {table.place(label) for label in labels}
    numeric, words = [], {}
    left_out = [f"line {line}: it is a title" for line, _ in table.titles]
    for place, name in enumerate(table.header.cells):
        cells = {line: row[place] for line, row in rows if row[place].lower() not in MISSING}
        numbers = sum(bool(NUMERIC.fullmatch(cell)) for cell in cells.values())
        if not cells or (place not in named and _word(name) in ("", "id")):
            left_out += [f"column {place + 1}: it names the rows"] if cells else []
        elif place not in named and numbers * 2 > len(cells):
            numeric.append(place)
        elif named and place not in named:
            left_out.append(f'column "{name}": it is not among the labels')
        elif not 2 <= len(set(map(_word, cells.values()))) <= len(cells) / 2:
            left_out.append(f'column "{name}": its values are all the same, or hardly recur')
        else:
            words[name] = [_word(cells[line]) if line in cells else None for line, _ in rows]
    channels = _channels(table, numeric, decimal)

    why = f" (left out: {'; '.join(left_out[:3])})" if left_out else ""
    if not channels:
        raise InputError(f"{path}: no column holds numbers{why}")
    if not words:
        raise InputError(f"{path}: no column holds labels{why}; name one with --set labels=COLUMN")
    values = np.array(list(channels.values()), float).T
    whole = ~np.isnan(values).any(1)
    if not whole.all():
        line = rows[int(whole.argmin())][0]
        left_out.append(f"{(~whole).sum()} of the rows, from line {line}: a number is missing")
    if whole.sum() < MIN_ROWS:
        raise InputError(f"{path}: fewer than {MIN_ROWS} rows have a number in every channel")
    words = {name: [column[i] for i in whole.nonzero()[0]] for name, column in words.items()}
    return Table(tuple(channels), values[whole], _distinct(path, words), left_out)


def _check_header(table: tables.CsvTable) -> None:
    line, cells = table.header
    names = [name for name in cells if name]
    numeric = [name for name in names if NUMERIC.fullmatch(name)]
    fractions = any("." in name or "," in name for name in numeric)
    if len(names) < 2 or (len(numeric) * 2 > len(names) and fractions):
        raise table.error(line, "the first row must be the header, which names each column")
    if len(names) > MAX_CHANNELS:
        raise table.error(line, f"a table may have at most {MAX_CHANNELS:,} columns")


def _channels(
    table: tables.CsvTable, places: Sequence[int], decimal: str | None
) -> dict[str, list[float | None]]:
    """These columns by name, with None where a number is missing."""
    channels = {}
    for place, numbers in read_numbers(table, places, decimal, "--set decimal").items():
        name = table.header.cells[place]
        for (line, cells), number in zip(table.rows, numbers, strict=True):
            if cells[place].lower() not in MISSING and (number is None or abs(number) >= MAX_VALUE):
                found = cells[place][:40]
                raise table.error(line, f'"{name}" must be a plain number, not "{found}"')
        channels[name] = numbers
    return channels


def _distinct(path: Path, labels: dict[str, list[str | None]]) -> dict[str, list[str | None]]:
    """A label that is a number, or that two columns use, gets its column's name: `ripe-yes`."""
    uses = Counter(word for column in labels.values() for word in set(column) if word)
    if uses.total() > MAX_WORDS:
        raise InputError(f"{path}: {uses.total():,} different labels, and the limit is {MAX_WORDS}")
    unclear = {word for word, times in uses.items() if times > 1 or read_number(word) is not None}
    return {
        name: column
        if unclear.isdisjoint(column)
        else [word and f"{_word(name)}-{word}" for word in column]
        for name, column in labels.items()
    }
