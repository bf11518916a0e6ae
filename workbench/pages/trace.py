"""The trace page: one file with an overview of each reading, and the search that led to it.

The page's scripts draw everything from JSON. A search repeats itself, so the JSON is a set of
tables that refer to each other by place. The step that applies `dog-cxn` to "the dog" is like this:

    nodes          [parent 0, construction 0, the units that changed, those touched, meaning 1]
    units          a unit's rows of features, its children, and the place of its first word
    meanings       1: rows of an outline, each a depth and places in `predicates`
    predicates     its text, its unit, and its number in that unit
    constructions  0: "dog-cxn", its file and line, and its source

`readings` has the tree and the drawn meaning of each solution, and `endings` says for each leaf of
the search why it ends.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import dsl
from dsl.treebanks.units import TreeUnits
from fcg import Construction, Direction, Grammar, InputError, Node, Options, Result
from fcg.logic import Term, Var, show
from fcg.processing import Processing
from workbench import pages
from workbench.explaining import failures
from workbench.explaining.endings import Ending, Endings
from workbench.pages.layout import draw
from workbench.views.dependencies import tree_of
from workbench.views.outline import outline, referents
from workbench.views.structures import Describer, ShownStructure
from workbench.wording import quantity

MAX_NODES = 10_000
MAX_SOLUTIONS = 200  # that are shown
MAX_LISTED = 1_000  # analyses that are gone through, to tell how many solutions they give
MAX_WORK = 500_000  # parts of values; a grammar that loops makes few nodes, but vast ones
MAX_SECONDS = 2.0  # for counting the analyses, and again for saying why branches end
# Every trace page has these, whichever version wrote it.
_MARKS = (b'aria-label="Search tree"', b'<script id="data" type="application/json">')


class Trace:
    """Observes a search, and keeps its first nodes. `options` are those of that search."""

    def __init__(self, options: Options | None = None) -> None:
        self._options: Options = {**(options or {}), "max_seconds": MAX_SECONDS}
        self._nodes: dict[Node, None] = {}
        self._count = 0

    def __call__(self, node: Node) -> None:
        self._count += 1
        if self._count <= MAX_NODES:
            self._nodes[node] = None

    def page(
        self, grammar: Grammar, given: Any, found: Sequence[Result], summary: Result, whole: bool
    ) -> str:
        """`whole` says that the search was not stopped by its caller, so all has been `found`."""
        direction = next(iter(self._nodes)).direction
        shown, whole = found[:MAX_SOLUTIONS], whole and not summary.limit
        ends = [result.node for result in shown if result.node] or summary.analyses
        contents = _Contents(grammar)
        readings = [contents.reading(end) for end in ends]
        for node in self._nodes:
            contents.add(node)
        for end, reading in zip(ends, readings, strict=True):
            for node in end.path:
                contents.add(node, needed=bool(found))
            reading["node"] = next(
                contents.numbers[node] for node in end.path[::-1] if node in contents.numbers
            )
        endings = {}
        for number, (result, reading) in enumerate(zip(shown, readings, strict=False), 1):
            reading |= {"text": result.text, "weight": result.weight}
            endings[reading["node"]] = Ending("solution", f"Solution {number}.")

        again = partial(Processing, grammar, direction, given, self._options)
        branches = Endings(grammar, again().problem(), shown)
        endings |= {i: branches.of(node) for i, node in contents.leaves() if i not in endings}
        failed = not (found or summary.limit)
        causes = failures.causes_of(summary, grammar) if failed or summary.limit else []
        if isinstance(given, TreeUnits):
            given = str(given)
        elif not isinstance(given, str):
            given = " ".join(given) if direction is Direction.COMPREHENSION else show(tuple(given))
        return pages.render(
            "trace.html",
            grammar=grammar.name,
            direction=direction.name.lower(),
            given=given,
            verdict=_verdict(again, len(found), whole) if found else None,
            limited=bool(summary.limit),
            causes=[f"repaired: {repair}" for repair in summary.repairs] + causes,
            misses=failures.near_misses(grammar, ends, folders=False) if failed else [],
            omitted=max(self._count - len(contents.numbers), 0),
            data=contents.tables() | {"readings": readings, "endings": endings},
        )


def _verdict(again: Callable[[], Processing], found: int, whole: bool) -> str:
    """Several analyses may give one solution, and only listing them all tells how many do."""
    analyses, shown = again().count(), min(found, MAX_SOLUTIONS)
    if not whole and analyses and analyses <= MAX_LISTED:
        search = again()
        found, whole = sum(1 for _ in search.results()), not search.summary().limit
    if not whole:
        first = f"The first {shown} solutions are" if shown > 1 else "The first solution is"
        if analyses:
            return f"{analyses:,} analyses. {first} shown"
        return f"{first} shown, and there may be more"
    text = quantity(found, "solution")
    if analyses and analyses > found:
        text += f", from {analyses:,} analyses"
    if shown < found:
        text += f". The first {shown} are shown" if shown > 1 else ". The first is shown"
    return text


class _Numbering(dict[Any, int]):
    """Numbers distinct values, so that the page holds each once."""

    def place(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


class _Contents:
    """What the page's script is given. A path that the search takes twice is there once."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._describer = grammar, Describer(grammar)
        self._nodes, self._units, self._meanings = _Numbering(), _Numbering(), _Numbering()
        self._constructions, self._predicates = _Numbering(), _Numbering()
        self._held: list[dict[str, int]] = []
        self._originals: list[Node] = []
        self._constants: set[Term] = set()
        self.numbers: dict[Node, int] = {}

    def add(self, node: Node, needed: bool = False) -> None:
        """Once the page is full, only nodes that are `needed` for a solution are added."""
        if node in self.numbers:
            return
        parent = self.numbers.get(node.parent) if node.parent else -1
        if parent is None or (self._describer.work > MAX_WORK and node.parent and not needed):
            return
        described = self._describer.describe(node)
        held = {name: self._units.place(unit) for name, unit in described.units.items()}
        before = self._held[parent] if node.parent else {}
        row = (
            parent,
            self._constructions.place(node.construction) if node.construction else -1,
            tuple([(name, i) for name, i in held.items() if before.get(name) != i]),
            tuple(map(str, node.touched)),
            self._meanings.place(self._numbered(described)),
        )
        self.numbers[node] = self._nodes.place(row)
        if len(self._nodes) > len(self._held):
            self._held.append(held)
            self._originals.append(node)

    def _numbered(self, described: ShownStructure) -> tuple[int, ...]:
        """A predicate is known by its unit and its place there, however its variables are bound."""
        counts: Counter[Term] = Counter()
        numbers = []
        for predicate, unit, _ in described.meaning:
            counts[unit] += 1
            numbers.append(self._predicates.place((predicate, str(unit), counts[unit])))
        return tuple(numbers)

    def reading(self, node: Node) -> dict[str, Any]:
        described, tree = self._describer.describe(node), tree_of(self._grammar, node)
        meaning = [held.predicate for held in described.meaning]
        self._constants.update(x for xs in referents(meaning) for x in xs if type(x) is not Var)
        return {
            "words": [(word.text, word.joined, word.unit is None) for word in tree.words],
            "units": [
                (
                    str(unit.name),
                    unit.category,
                    [self._constructions.place(cxn) for cxn in unit.constructions],
                    unit.words,
                    [str(child.name) for child in unit.children],
                )
                for unit in tree.units
            ],
            "predicates": self._numbered(described),
            "drawing": draw(meaning),
        }

    def leaves(self) -> list[tuple[int, Node]]:
        """The nodes that have no children on the page."""
        parents = {row[0] for row in self._nodes}
        return [(i, node) for i, node in enumerate(self._originals) if i not in parents]

    def tables(self) -> dict[str, Any]:
        terms = [term for term, _, _ in self._predicates]
        return {
            "nodes": list(self._nodes),
            "units": list(self._units),
            "predicates": [(show(term), *rest) for term, *rest in self._predicates],
            "meanings": [
                [
                    (row.depth, *(numbers[i] for i in row.members))
                    for row in outline([terms[number] for number in numbers])
                ]
                for numbers in self._meanings
            ],
            "constructions": [*map(_construction, self._constructions)],
            "constants": sorted(map(show, self._constants)),
        }


def _construction(cxn: Construction) -> list[str]:
    # The page is made to be passed on, so it names the file but not the folder.
    where = cxn.position and f"{Path(cxn.position.file).name}:{cxn.position.line}"
    choice = f";; This is {cxn.label}, written out.\n" * bool(cxn.choice)
    return [cxn.written_name, where or "", choice + dsl.show_construction(cxn)]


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
    trace, forward = Trace(options), direction is Direction.COMPREHENSION
    watched: Options = {**(options or {}), "observer": trace}
    search = (grammar.comprehend_all if forward else grammar.formulate_all)(given, **watched)
    found = list(islice(search, most := MAX_SOLUTIONS if every else 1))
    return trace.page(grammar, given, found, search.summary, len(found) < most)
