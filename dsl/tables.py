"""CSV and TSV files, plain or gzipped, as rows of text. `dsl.decimals` reads the numbers in them.

`read_table` is for a file whose columns have names, and `read_rows` for one that may lack them.

The `csv` module parses the rows. Its `Sniffer` is not used to find the separator, because it takes
the spaces or commas within sentences for one. Instead, each separator is tried on the first rows.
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
MAX_LINES = 5_000_000
SEPARATORS = ";,|"  # besides the tab. Where two fit equally well, the earlier one is taken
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
    if not names[-1]:  # spreadsheets save empty columns on the right
        del names[max(_width(row.cells) for row in rows[start:]) :]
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


def _width(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return len(cells) - next(i for i, cell in enumerate(reversed(cells)) if cell)


def read_lines(path: Path, encoding: str, max_bytes: int | None = MAX_BYTES) -> list[str]:
    """The lines of a data file, in Unicode's composed form. Without `max_bytes`, no limit holds."""
    text = read_text(path, encoding, InputError, max_bytes).removeprefix("\ufeff")
    if max_bytes is not None and text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: such a file may hold at most {MAX_LINES:,} lines")
    if (at := text.find("\0")) >= 0:  # UTF-16 without its mark is also valid UTF-8
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{path}:{line}: this is not {encoding} text; it has a null character")
    return io.StringIO(unicodedata.normalize("NFC", text)).readlines()


def _read(path: Path, encoding: str, max_bytes: int | None) -> tuple[str, list[CsvRow]]:
    lines = read_lines(path, encoding, max_bytes)
    separator = _separator(path, [*islice(filter(str.strip, lines), 10 * SAMPLE)])
    rows = list(_rows(path, lines, separator))
    if separator == "\t" and not _are_even(rows):
        # A spreadsheet quotes a cell with a tab or a line break in it, and its rows are even.
        with suppress(InputError):
            if _are_even(quoted := list(_rows(path, lines, separator, quoted_tabs=True))):
                return separator, quoted
    return separator, rows


def _are_even(rows: list[CsvRow]) -> bool:
    return len({len(row.cells) for row in rows}) < 2


def _separator(path: Path, lines: list[str]) -> str:
    def sample(separator: str) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(InputError):
            rows.extend(row.cells for row in islice(_rows(path, lines, separator), SAMPLE))
        return rows

    def fit(separator: str) -> int:
        """A point for each row that it splits, and another if that row has the usual width.

        One is taken off for a row with an odd quote, since a quoted cell was probably cut.
        """
        widths = Counter(map(len, rows := sample(separator)))
        whole, usual = widths.pop(1, 0), max(widths.values(), default=0)
        halves = sum(any(cell.count('"') % 2 for cell in cells) for cells in rows)
        return widths.total() + usual - halves if widths.total() >= whole else 0

    # Sentences and meanings have commas but no tabs, so the tab needs no even rows to win.
    best, is_tsv = max(SEPARATORS, key=fit), ".tsv" in path.name.lower()
    tabbed = [len(cells) > 1 for cells in sample("\t")]
    if 2 * sum(tabbed) >= len(tabbed) and (is_tsv or 2 * sum(tabbed) >= fit(best)):
        return "\t"
    return best if fit(best) > 0 else "\t" if is_tsv else ","


def _rows(
    path: Path, lines: list[str], separator: str, quoted_tabs: bool = False
) -> Iterator[CsvRow]:
    # A corpus in TSV has sentences that begin with a quote, so there it cannot open a cell.
    literal = separator == "\t" and not quoted_tabs
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,  # or else a quote that is never closed takes in the rest of the file
    )
    line = 1
    try:
        for row in reader:
            cells = [_unquoted(cell.strip()) if literal else cell.strip() for cell in row]
            if any(cells):
                yield CsvRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            limit = f"a cell may hold {csv.field_size_limit():,} characters"
            raise InputError(f"{path}:{line}: {limit}; is a quote left open?") from None
        raise InputError(
            f"{path}:{line}: this row is not CSV ({error}); quotes must enclose a whole cell"
        ) from None


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes around some cells of a TSV file, and double those inside."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell
