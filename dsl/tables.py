"""CSV and TSV files, plain or gzipped, as rows of text. `dsl.decimals` reads the numbers in them.

`read_table` is for a file whose columns have names, and `read_rows` for one that may lack them.
"""

from __future__ import annotations

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dsl.files import read_text
from fcg import InputError

MAX_BYTES = 256 << 20
SEPARATORS = "\t;,|"  # where two fit a file, the first is less likely to be part of its text
SAMPLE = 100  # the first rows, which show the separator and the title
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class CsvRow(NamedTuple):
    """The cells of a row, without the white space around them, and the line where it starts."""

    line: int
    cells: list[str]


class CsvTable(NamedTuple):
    """Each of the `rows` is as wide as the `header`. `titles` are the rows above the header."""

    path: Path
    separator: str
    titles: list[CsvRow]
    header: CsvRow
    rows: list[CsvRow]

    def place(self, name: str) -> int:
        """The index of a column. Letter case and white space in its name do not matter."""
        names = [_folded(cell) for cell in self.header.cells]
        if _folded(name) not in names:
            known = ", ".join(filter(None, self.header.cells))[:200]
            raise self.error(self.header.line, f'there is no column "{name}", only {known}')
        return names.index(_folded(name))

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.path}:{line}: {message}")


def read_rows(
    path: str | os.PathLike[str], encoding: str = "utf-8", max_bytes: int | None = MAX_BYTES
) -> list[CsvRow]:
    """Every row that is not blank, whatever its width."""
    return _read(Path(path), encoding, max_bytes)[1]


def read_table(
    path: str | os.PathLike[str], encoding: str = "utf-8", max_bytes: int | None = MAX_BYTES
) -> CsvTable:
    """The header and the rows under it. A first cell alone above a wider table is its title."""
    separator, rows = _read(Path(path), encoding, max_bytes)
    if not rows:
        raise InputError(f"{path}: expected a header, which names each column, but it is empty")
    beyond_first = [any(row.cells[1:]) for row in rows[:SAMPLE]]
    start = beyond_first.index(True) if any(beyond_first) else 0
    # Under a header of one name, it is the odd row with two cells that is at fault.
    if beyond_first.count(True) < max(2, (len(beyond_first) - start) / 2):
        start = 0
    table = CsvTable(Path(path), separator, rows[:start], rows[start], rows[start + 1 :])
    first, names = table.header
    while not names[-1] and not any(any(row.cells[len(names) - 1 :]) for row in table.rows):
        names.pop()
    for name, times in Counter(map(_folded, names)).items():
        if name and times > 1:
            raise table.error(first, f'two columns are called "{name}"')
    for line, cells in table.rows:
        if any(cells[len(names) :]) or any(names[len(cells) :]):
            found = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
            raise table.error(line, f"{found}, but the header on line {first} has {len(names)}")
        cells[len(names) :] = [""] * (len(names) - len(cells))
    return table


def _folded(name: str) -> str:
    return "-".join(unicodedata.normalize("NFC", name).casefold().split())


def _read(path: Path, encoding: str, max_bytes: int | None) -> tuple[str, list[CsvRow]]:
    text = read_text(path, encoding, InputError, max_bytes).removeprefix("\ufeff")
    lines = io.StringIO(unicodedata.normalize("NFC", text)).readlines()

    def fit(separator: str) -> int:
        """How many of the first rows it splits into their usual number of cells, if several."""
        widths = Counter[int]()
        with suppress(InputError):
            widths.update(len(row.cells) for row in islice(_rows(path, lines, separator), SAMPLE))
        usual = max(widths, key=lambda width: (widths[width], width), default=1)
        return widths[usual] if usual > 1 else 0

    if not fit(separator := max(SEPARATORS, key=fit)):
        separator = "\t" if ".tsv" in path.name.lower() else ","
    return separator, list(_rows(path, lines, separator))


def _rows(path: Path, lines: list[str], separator: str) -> Iterator[CsvRow]:
    # A corpus in TSV has sentences that begin with a quote, so there it cannot open a cell.
    tabs = separator == "\t"
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,  # or else a quote that is never closed takes in the rest of the file
    )
    line = 1
    try:
        for row in reader:
            cells = [_unquoted(cell.strip()) if tabs else cell.strip() for cell in row]
            if any(cells):
                yield CsvRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}:{line}: this row is not CSV ({error}); quotes must enclose a whole cell"
        ) from None


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes around some cells of a TSV file, and double those inside."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell
