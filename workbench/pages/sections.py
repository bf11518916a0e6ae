"""A report as one HTML page that needs no other file, with its figures also as files.

A report without figures does not wait for Matplotlib to be imported.
"""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench import pages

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
        """Whether it gets a search box, as a table with details does."""
        return any(isinstance(cell, tuple) for row in self.table for cell in row)

    @property
    def stem(self) -> str:
        """Where its figure is saved, from the report's folder and without an ending."""
        return f"{FIGURES}/{'-'.join(re.findall(r'[a-z0-9]+', self.title.lower()))}"

    @cached_property
    def svg(self) -> bytes:
        assert self.figure
        return _saved(self.figure, "svg")

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Its figure as SVG and PDF, with the numbers as CSV, by ending."""
        if self.figure is None:
            return {}
        files = {"svg": self.svg}
        self.figure.set_layout_engine("none")  # the SVG has laid it out, which takes the most time
        files["pdf"] = _saved(self.figure, "pdf")
        if data := getattr(self.figure, "data", None):  # a `report.Plotted` has its numbers
            files["csv"] = data.csv().encode()
        return files


class Origin(NamedTuple):
    """How a report's results came about."""

    command: str  # it repeats them
    version: str
    defaults: Mapping[str, Any]  # the settings that the command leaves out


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


def figure_files(sections: Sequence[Section]) -> dict[str, bytes]:
    """The files to which a page of these sections links, by their paths from its folder."""
    return {f"{s.stem}.{ending}": file for s in sections for ending, file in s.files.items()}


def render(
    title: str, sections: Sequence[Section], origin: Origin | None = None, links: bool = True
) -> str:
    """With `links`, each figure links to its `figure_files`, which the caller saves."""
    return pages.render("report.html", title=title, origin=origin, sections=sections, links=links)
