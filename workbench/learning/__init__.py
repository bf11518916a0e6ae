"""What `fcg learn` does for each kind of corpus, and its reports.

Each of `pairs`, `answers` and `frames` has a function `learn`, from a `Request` to an `Product`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.pages.sections import Section


@dataclass(frozen=True)
class Request:
    """The options of `fcg learn`."""

    corpus: Sequence[Path]
    scenes: Path | None
    world: str | None
    notation: str | None
    start: str | None
    held_out: float
    seed: int
    parser: str | None
    loose: bool | None
    encoding: str


@dataclass(frozen=True)
class Product:
    text: str  # of grammar.cxn
    summary: dict[str, Any]  # it has at least `constructions` and `seconds`
    sections: Callable[[], Sequence[Section]]  # of the report, which is made once the text is saved
    source: str  # what was learned from, such as "50 pairs"
    remarks: Sequence[str]  # lines for the terminal
    complete: bool = True  # whether all of the corpus could be used
    large: bool = False  # whether the grammar is slow to open until it is in the cache
