"""A user's table of objects: a CSV file with numeric channels and columns of labels."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fcg import InputError
from games.grounded.sensors import MAX_CHANNELS, MAX_VALUE
from irl.repertoire import Array

MAX_BYTES = 256 << 20
MAX_WORDS = 500
MIN_ROWS = 10
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
# What people write for a number, whether or not it can be read as one.
NUMERIC = re.compile(r"[(−+-]?[.,]?\d[\d.,'\s]*([eE][+-]?\d+)?[)%-]?")


class Table(NamedTuple):
    """`labels[column][row]` is a word, or None. `left_out` says what was not used, and why."""

    channels: tuple[str, ...]
    values: Array
    labels: dict[str, list[str | None]]
    left_out: list[str]


def _rows(path: Path, encoding: str) -> tuple[list[tuple[int, list[str]]], str]:
    """The rows that are not blank, each with its line number, and the separator."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a table may hold at most {MAX_BYTES >> 20} MB")
        text = unicodedata.normalize("NFC", path.read_text(encoding)).removeprefix("\ufeff")
        header = text.lstrip().partition("\n")[0]
        separator = max("\t;,|", key=header.count)
        reader = csv.reader(text.splitlines(True), delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (UnicodeError, LookupError):
        raise InputError(f"{path}: this is not {encoding} text; name its --encoding") from None
    except csv.Error as error:
        raise InputError(f"{path}: this is not CSV: {error}") from None
    return [(line, row) for line, row in rows if any(row)], separator


def _number(cell: str, comma: bool = False) -> float | None:
    """Where decimals have a comma, a point may mark thousands, and so is not read."""
    try:
        return float(cell.replace("−", "-").translate(str.maketrans(",.", ".,") if comma else {}))
    except ValueError:
        return None


def _word(text: str) -> str:
    return "-".join(text.lower().split())


def read_table(path: Path, labels: Sequence[str] = (), encoding: str = "utf-8") -> Table:
    """Columns of numbers are channels. The others are labels, unless `labels` says which are."""
    rows, separator = _rows(path, encoding)
    if len(rows) <= MIN_ROWS:
        raise InputError(f"{path}: expected a header and at least {MIN_ROWS} rows")
    (first, header), *rows = rows
    _check_header(f"{path}:{first}", header, labels)
    for line, row in rows:
        if any(row[len(header) :]) or any(header[len(row) :]):
            raise InputError(f"{path}:{line}: {len(row)} cells, but the header has {len(header)}")

    comma = separator != "," and any(
        "," in cell and NUMERIC.fullmatch(cell) for _, row in rows for cell in row
    )
    channels, words, left_out = {}, {}, []
    for place, name in enumerate(header):
        cells = {line: row[place] for line, row in rows if place < len(row)}
        cells = {line: cell for line, cell in cells.items() if cell.lower() not in MISSING}
        numbers = {line: _number(cell, comma) for line, cell in cells.items()}
        bad = [line for line, n in numbers.items() if n is None or not abs(n) < MAX_VALUE]
        named = _word(name) in map(_word, labels)
        if not cells or (not named and _word(name) in ("", "id")):
            left_out += [f"column {place + 1}: it names the rows"] if cells else []
        elif not named and sum(not NUMERIC.fullmatch(cells[line]) for line in bad) * 2 < len(cells):
            if bad:
                found = cells[bad[0]][:40]
                raise InputError(f'{path}:{bad[0]}: "{name}" must be a plain number, not "{found}"')
            channels[name] = [numbers.get(line, np.nan) for line, _ in rows]
        elif labels and not named:
            left_out.append(f'column "{name}": it is not among the labels')
        elif not 2 <= len(set(map(_word, cells.values()))) <= len(cells) / 2:
            left_out.append(f'column "{name}": its values are all the same, or hardly recur')
        else:
            words[name] = [_word(cells[line]) if line in cells else None for line, _ in rows]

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


def _check_header(place: str, header: list[str], labels: Sequence[str]) -> None:
    names = [_word(name) for name in header if name]
    numeric = [name for name in names if NUMERIC.fullmatch(name)]
    if len(names) < 2 or (len(numeric) * 2 > len(names) and any("." in n for n in numeric)):
        raise InputError(f"{place}: the first row must be the header, which names each column")
    if len(names) > MAX_CHANNELS:
        raise InputError(f"{place}: a table may have at most {MAX_CHANNELS:,} columns")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f'{place}: two columns are called "{repeated[0]}"')
    if unknown := [label for label in labels if _word(label) not in names]:
        raise InputError(f'{place}: there is no column "{unknown[0]}"')


def _distinct(path: Path, labels: dict[str, list[str | None]]) -> dict[str, list[str | None]]:
    """A label that is a number, or that two columns use, gets its column's name: `ripe-yes`."""
    uses = Counter(word for column in labels.values() for word in set(column) if word)
    if uses.total() > MAX_WORDS:
        raise InputError(f"{path}: {uses.total():,} different labels, and the limit is {MAX_WORDS}")
    unclear = {word for word, times in uses.items() if times > 1 or _number(word) is not None}
    return {
        name: column
        if unclear.isdisjoint(column)
        else [word and f"{_word(name)}-{word}" for word in column]
        for name, column in labels.items()
    }
