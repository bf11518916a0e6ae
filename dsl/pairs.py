"""A corpus of utterances with their meanings: CSV, TSV or JSON lines, plain or gzipped.

    Geography                               a title, which is passed over
    id   question        logical form       a header, which may be left out
    1    where is ohio   loc(ohio)

Without a header, the first two columns are the utterance and the meaning.
"""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dsl.files import ending
from dsl.notations import Notation
from dsl.tables import SAMPLE, CsvRow, read_lines, read_rows
from fcg import InputError
from fcg.logic import Network

# What a header or a JSON object may call the two, the best name first.
UTTERANCE = ("utterance", "sentence", "question", "command", "text", "input", "source")
MEANING = ("meaning", "logical form", "logical_form", "program", "output", "target")
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell one, but no file can be saved with it


class Pair(NamedTuple):
    utterance: str
    meaning: Network
    written: str = ""  # the meaning as the file has it
    place: str = ""  # FILE:LINE
    rest: tuple[str, ...] = ()  # the further cells of its row


class Corpus(NamedTuple):
    notation: Notation
    pairs: list[Pair]
    faults: list[str]  # a message with its place for each row that was left out


class _Row(NamedTuple):
    place: str
    utterance: str = ""
    written: str = ""
    rest: tuple[str, ...] = ()
    fault: str = ""


def read_pairs(
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    notation: Notation | str | None = None,
    encoding: str = "utf-8",
) -> Corpus:
    """The pairs of one file or several. Unless it is given, the notation is told from them.

    A bad row is left out, and listed in `faults`. If most rows are bad, that is an `InputError`.
    """
    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]
    tables = [_rows(path, encoding) for path in files]
    rows = [row for table in tables for row in table]
    if not isinstance(notation, Notation):
        notation = Notation.guessed([row.written for row in rows if row.written], notation)
    if notation.name in ("predicates", "penman"):
        rows = [row for table in tables for row in _without_header(table)]
    corpus = Corpus(notation, [], [])
    known: dict[str, Network] = {}
    for place, utterance, written, rest, fault in rows:
        if not fault and not (utterance and written):
            fault = f"this row has no {'meaning' if utterance else 'utterance'}"
        try:
            if not fault and written not in known:
                known[written] = notation.read(written)
        except InputError as error:
            fault = f"its meaning is not in the notation {notation.name}: {error.message}"
            if rest and written.count("(") > written.count(")"):
                fault += "; a cell with a comma in it needs quotes around it"
        if fault:
            corpus.faults.append(f"{place}: {fault}")
        else:
            corpus.pairs.append(Pair(utterance, known[written], written, place, rest))
    if len(corpus.faults) > len(corpus.pairs):
        raise InputError(f"{corpus.faults[0]} ({len(corpus.faults)} of {len(rows)} rows are bad)")
    return corpus


def _without_header(rows: list[_Row]) -> list[_Row]:
    """Where every meaning has parentheses, words alone in the first row are the column's name."""
    return rows[1:] if rows[1:] and rows[0].written.replace(" ", "").isalpha() else rows


def _rows(path: Path, encoding: str) -> list[_Row]:
    read = _objects if ending(path) in (".jsonl", ".ndjson") else _cells
    if not (rows := [*read(path, encoding)]):
        raise InputError(f"{path}: expected rows of an utterance and its meaning, but found none")
    return rows


def _cells(path: Path, encoding: str) -> Iterator[_Row]:
    rows = read_rows(path, encoding)
    start = next((i for i, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), None)
    if start is None:
        if rows:
            raise InputError(f"{path}:{rows[0].line}: expected two columns, utterance and meaning")
        return
    first, second, has_header = _columns(path, rows[start:])  # what is above them is a title
    for line, cells in rows[start + has_header :]:
        cells = cells + [""] * (max(first, second) + 1 - len(cells))
        rest = tuple([cell for i, cell in enumerate(cells) if i not in (first, second)])
        yield _Row(f"{path}:{line}", cells[first], cells[second], rest)


def _columns(path: Path, rows: list[CsvRow]) -> tuple[int, int, bool]:
    """The columns of the utterance and the meaning, and whether the first row is a header."""
    names = [cell.casefold() for cell in rows[0].cells]
    utterance, meaning = [
        next((names.index(name) for name in known if name in names), None)
        for known in (UTTERANCE, MEANING)
    ]
    if utterance is not None and meaning is not None:
        return utterance, meaning, True
    first = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
    if (utterance is None and meaning is None) or any("(" in name for name in names):
        _check_order(path, rows[:SAMPLE], first + 1)
        return first, first + 1, False
    if utterance == first or meaning == first + 1:
        return first, first + 1, True
    if not any(names[first + 2 :]):
        return first + 1, first, True
    missing = "utterance" if utterance is None else "meaning"
    raise InputError(f'{path}:{rows[0].line}: this header needs a column called "{missing}"')


def _check_order(path: Path, rows: list[CsvRow], expected: int) -> None:
    """Any words pass for a sequence, so meanings in another column would go unnoticed."""
    if any("(" in cell for row in rows for cell in row.cells[expected : expected + 1]):
        return
    closed = Counter(i for row in rows for i, cell in enumerate(row.cells) if cell.endswith(")"))
    for column, count in closed.items():
        if count > len(rows) / 2 and column != expected:
            raise InputError(
                f"{path}:{rows[0].line}: the meanings seem to be in column {column + 1}; add a"
                ' header that names the columns "utterance" and "meaning"'
            )


def _objects(path: Path, encoding: str) -> Iterator[_Row]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        place = f"{path}:{number}"
        try:
            given = json.loads(line)
        except (ValueError, RecursionError) as error:
            yield _Row(place, fault=f"this line is not JSON: {getattr(error, 'msg', error)}")
            continue
        fields = {k.casefold(): v for k, v in given.items()} if isinstance(given, dict) else {}
        utterance, meaning = [
            next((fields[name] for name in known if name in fields), None)
            for known in (UTTERANCE, MEANING)
        ]
        if not (isinstance(utterance, str) and isinstance(meaning, str)):
            yield _Row(place, fault='expected an object with the strings "utterance" and "meaning"')
        elif _SURROGATE.search(utterance + meaning):
            yield _Row(place, fault="this line has half of a surrogate pair, which is no character")
        else:
            texts = [unicodedata.normalize("NFC", text.strip()) for text in (utterance, meaning)]
            yield _Row(place, texts[0], texts[1])
