"""Numbers as people write them: 1286.5, 1,286.5, 1.286,5 and 1 286,5 are all the same.

On its own, 1,286 is either of two numbers. A cell such as 0,5 or 12.25 can be read in only one way,
and so shows how its column, or else its table, marks decimals. If nothing does, that is an error.

>>> read_number("1,286", "."), read_number("1,286", ",")
(1286.0, 1.286)
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from dsl.tables import CsvTable

MARKS = {"point": ".", "comma": ","}
_GROUPING = r"['’ \xa0\u2009\u202f]"
_NUMBER = {
    # The digits before the last three are grouped in threes or, as in India, in twos.
    mark: re.compile(
        rf"([+−-]?)(\d*|(?!0)(?:\d{{1,3}}(?:{gap}\d{{3}})+|\d\d?(?:{gap}\d\d)+{gap}\d{{3}}))"
        rf"(?:[{mark}](\d*))?(?:[eE]([+−-]?\d+))?"
    )
    for mark, gap in ((".", f"(?:,|{_GROUPING})"), (",", rf"(?:\.|{_GROUPING})"))
}


def read_number(text: str, decimal: str = ".") -> float | None:
    """The finite number that a text spells with this decimal mark, "." or ",", if any."""
    if not (found := _NUMBER[decimal].fullmatch(text)) or not (found[2] or found[3]):
        return None
    sign, whole, fraction, exponent = found.groups("0")
    digits = "".join(filter(str.isdecimal, whole))
    number = float(f"{sign}{digits}.{fraction}e{exponent}".replace("−", "-"))
    return number if math.isfinite(number) else None


def read_numbers(
    table: CsvTable, places: Iterable[int], decimal: str | None = None, option: str = "decimal"
) -> dict[int, list[float | None]]:
    """These columns, with None for a cell that is no number.

    Without a `decimal` mark, a cell in doubt is an error, which tells the user to set `option`.
    """
    columns = {place: [row.cells[place] for row in table.rows] for place in places}
    marks = [decimal] if decimal else MARKS.values()
    readings = {
        place: {mark: [read_number(cell, mark) for cell in cells] for mark in marks}
        for place, cells in columns.items()
    }
    # A mark is ruled out in a column if the other reads more of its cells.
    for ways in readings.values():
        unread = {mark: numbers.count(None) for mark, numbers in ways.items()}
        for mark in unread:
            if unread[mark] > min(unread.values()):
                del ways[mark]
    shown = {mark for ways in readings.values() if len(ways) == 1 for mark in ways}

    chosen = {}
    for place, ways in readings.items():
        if len(ways) == 1 or ways["."] == ways[","]:
            mark = next(iter(ways))
        elif len(shown) == 1:
            (mark,) = shown
        elif table.separator == "," and not any("," in cell for cell in columns[place]):
            mark = "."  # those who write decimals with a comma separate cells with something else
        else:
            at = next(i for i, number in enumerate(ways["."]) if number != ways[","][i])
            choices = " or ".join(f"{option}={name}" for name in MARKS)
            raise table.error(
                table.rows[at].line,
                f'"{columns[place][at]}" under "{table.header.cells[place]}" is'
                f" {_said(ways['.'][at])} if decimals have a point, and {_said(ways[','][at])}"
                f" if they have a comma; say which with {choices}",
            )
        chosen[place] = ways[mark]
    return chosen


def _said(number: float | None) -> str:
    return "no number" if number is None else f"{number:.15g}"
