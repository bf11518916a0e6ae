"""A report as one HTML page that needs no other file, with its figures also as files.

A report without figures does not wait for Matplotlib to be imported.
"""

from __future__ import annotations

import base64
import io
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = "figures"  # the folder beside the page
MAX_LISTED = 2_000  # rows of a table


@dataclass(frozen=True)
class Section:
    """The first row of `table` is its head. A pair in a cell is a line, and its details."""

    title: str
    text: str = ""
    figure: Figure | None = None
    table: Sequence[Sequence[Any]] = ()

    @property
    def searchable(self) -> bool:
        """Whether its table lists things, with details, among which one may look for one."""
        return any(isinstance(cell, tuple) for row in self.table for cell in row)

    @property
    def stem(self) -> str:
        """Where its figure is saved, from the report's folder and without an ending."""
        return f"{FIGURES}/{'-'.join(re.findall(r'[a-z0-9]+', self.title.lower()))}"

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Its figure as SVG and PDF, with the numbers as CSV, by ending."""
        if self.figure is None:
            return {}
        files = {"svg": _saved(self.figure, "svg")}
        self.figure.set_layout_engine("none")  # it is laid out now, and that takes the most time
        files["pdf"] = _saved(self.figure, "pdf")
        if data := getattr(self.figure, "data", None):  # as a `report.Plotted` has
            files["csv"] = data.csv().encode()
        return files


class Origin(NamedTuple):
    """How a report's results came about."""

    command: str  # that repeats them
    version: str
    defaults: Mapping[str, Any]  # the settings that the command leaves out


def number(value: Any) -> str:
    if not isinstance(value, int | float):
        return str(value)
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{4 if abs(value) <= 1 else 1}f}"


def _saved(figure: Figure, ending: str) -> bytes:
    """The same figure always gives the same bytes, and its text stays text."""
    import matplotlib

    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": ""}
    undated = {"Date" if ending == "svg" else "CreationDate": None}
    with warnings.catch_warnings(), matplotlib.rc_context(settings):
        # Matplotlib's font lacks some scripts, which the browser draws in its own.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not")
        figure.savefig(file := io.BytesIO(), format=ending, metadata=undated)
    return file.getvalue()


def _inline(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def image(figure: Figure) -> str:
    return _inline(_saved(figure, "svg"))


def figure_files(sections: Sequence[Section]) -> dict[str, bytes]:
    """The files to which a page of these sections links, by their paths from its folder."""
    return {f"{s.stem}.{ending}": file for s in sections for ending, file in s.files.items()}


def render(title: str, sections: Sequence[Section], origin: Origin | None = None) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"inline": _inline, "number": number}
    template = (Path(__file__).parent / "templates/report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(title=title, origin=origin, sections=sections)
