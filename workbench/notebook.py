"""Drawing constructions, results and networks in Jupyter, after `%load_ext workbench`."""

from __future__ import annotations

from typing import Any, NamedTuple

from fcg import Construction, Direction, Grammar, Result
from fcg.logic import Network, show
from workbench import pages
from workbench.explaining import failures
from workbench.pages.layout import draw
from workbench.pages.trace import trace_page


def html(thing: Construction | Result | Network) -> str:
    if isinstance(thing, Construction):
        poles = [
            [(show(name), [[*map(show, part)] for part in parts]) for name, *parts in units]
            for units in (thing.contributing, thing.conditional)
        ]
        note = f"score {thing.score:g} {thing.description}"
        return pages.render("notebook.html", title=thing.name, note=note, poles=poles)
    if isinstance(thing, Network):
        return pages.render("notebook.html", drawing=draw(thing), texts=[*map(show, thing)])
    given = thing.input if isinstance(thing.input, str) else " ".join(thing.tokens)
    return pages.render(
        "notebook.html",
        title=(thing.text or given) if thing else failures.reason(thing),
        drawing=draw(meaning := thing.node.meaning if thing.node else ()),
        texts=[*map(show, meaning)],
        applied=[cxn.written_name for cxn in thing.node.applied] if thing.node else [],
    )


class Page(NamedTuple):
    text: str

    def _repr_html_(self) -> str:
        return pages.render("notebook.html", page=self.text)

    def __repr__(self) -> str:
        return "<trace page>"


def trace(
    grammar: Grammar,
    given: Any,
    direction: Direction = Direction.COMPREHENSION,
    every: bool = False,
) -> Page:
    """The trace page, in a frame."""
    return Page(trace_page(grammar, given, direction, every))


def register(shell: Any) -> None:
    for kind in (Construction, Result, Network):
        shell.display_formatter.formatters["text/html"].for_type(kind, html)
