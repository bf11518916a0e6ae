"""The trace page: one file with the search tree and the transient structure at each node."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import dsl
from fcg import Direction, Grammar, InputError, Node, Options, Result
from fcg.logic import show
from workbench import failures, pages
from workbench.layout import draw
from workbench.structures import Describer

MAX_NODES = 10_000
MAX_SOLUTIONS = 200
MAX_WORK = 500_000  # parts of values; a grammar that loops makes few nodes, but vast ones
# Every trace page has these, whichever version wrote it.
_MARKS = (b'aria-label="Search tree"', b'<script id="data" type="application/json">')


class Trace:
    """An observer of a search. It keeps the first nodes, and the paths to what was found."""

    def __init__(self) -> None:
        self._nodes: dict[Node, None] = {}
        self._count = 0

    def __call__(self, node: Node) -> None:
        self._count += 1
        if self._count <= MAX_NODES:
            self._nodes[node] = None

    def page(self, grammar: Grammar, given: Any, found: Sequence[Result], summary: Result) -> str:
        ends = [result.node for result in found[:MAX_SOLUTIONS] or [summary] if result.node]
        nodes = {**self._nodes, **{node: None for end in ends for node in end.path}}
        needed = {node for end in ends if found for node in end.path}
        places: dict[Node, int] = {}
        constructions, units, meanings = _Table(), _Table(), _Table()
        describer, held, rows = Describer(grammar), {}, []
        for node in nodes:
            if describer.work > MAX_WORK and node not in needed:
                continue
            places[node] = len(places)
            held[node] = {name: units.place(unit) for name, unit in describer.units(node).items()}
            before = held[node.parent] if node.parent else {}
            rows.append(
                [
                    places[node.parent] if node.parent else -1,
                    constructions.place(node.construction.name) if node.construction else -1,
                    [[name, i] for name, i in held[node].items() if before.get(name) != i],
                    [str(name) for name in node.touched],
                    meanings.place(describer.meaning(node)),
                ]
            )
        verdict = f"{len(found)} solution{'s' * (len(found) > 1)}"
        if summary.limit or not found:
            verdict = f"{verdict}, and then " * bool(found) + failures.reason(summary, grammar)
        data = {
            "nodes": rows,
            "units": list(units),
            "meanings": [draw(meaning) for meaning in meanings],
            "constructions": [_construction(grammar, name) for name in constructions],
            "solutions": [
                [places[r.node], _outcome(r, describer)] for r in found[:MAX_SOLUTIONS] if r.node
            ],
            "end": max(places.get(node, 0) for node in ends[0].path) if ends else 0,
        }
        direction = next(iter(nodes)).direction
        if not isinstance(given, str):
            given = " ".join(given) if direction is Direction.COMPREHENSION else show(tuple(given))
        return pages.render(
            "trace.html",
            grammar=grammar.name,
            direction=direction.name.lower(),
            given=given,
            verdict=verdict,
            solved=bool(found),
            advice=failures.nearest(grammar, summary.analyses) if not found else [],
            shown=len(places),
            count=max(self._count, len(nodes)),
            data=data,
        )


class _Table(dict[Any, int]):
    """Numbers distinct values, so that the page holds each once."""

    def place(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


def _construction(grammar: Grammar, name: str) -> list[str]:
    cxn = grammar[name]
    # The page is made to be passed on, so it names the file but not the folder.
    where = cxn.position and f"{Path(cxn.position.file).name}:{cxn.position.line}"
    return [name, where or "", dsl.show_construction(cxn)]


def _outcome(result: Result, describer: Describer) -> str:
    """A meaning has the same names for its variables as the structures have."""
    return (
        show(describer.meaning(result.node))
        if result.node and result.text is None
        else result.text or ""
    )


def check_name(path: Path) -> Path:
    """A page replaces an earlier trace page, and nothing else."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a trace is a web page, so {path} must end in .html")
    earlier = path.read_bytes() if path.is_file() else b""
    if earlier and not all(mark in earlier for mark in _MARKS):
        raise InputError(f"{path} exists, and is not a trace page: choose another name")
    return path


def trace_page(
    grammar: Grammar,
    given: Any,
    direction: Direction = Direction.COMPREHENSION,
    every: bool = False,
    options: Options | None = None,
) -> str:
    """The page for the search to the first solution, or with `every` to all of them."""
    trace, forward = Trace(), direction is Direction.COMPREHENSION
    watched: Options = {**(options or {}), "observer": trace}
    search = (grammar.comprehend_all if forward else grammar.formulate_all)(given, **watched)
    found = list(islice(search, MAX_SOLUTIONS if every else 1))
    return trace.page(grammar, given, found, search.summary)
