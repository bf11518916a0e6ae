"""What comprehension and formulation return."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fcg.convert import network_graph, to_json
from fcg.fixes import Repair
from fcg.logic import Network, Term
from fcg.node import Node

if TYPE_CHECKING:
    import networkx

JSON_VERSION = 1

Status: TypeAlias = Literal["ok", "repaired", "no-solution", "limit"]
SOLVED = ("ok", "repaired")


@dataclass(slots=True)
class Result:
    """One solution, or the report that there is none. It is falsy unless it is a solution."""

    status: Status
    input: Any
    meaning: Network | None = None  # of a comprehension
    utterance: list[str] | None = None  # of a formulation
    text: str | None = None  # the utterance as a person would type it
    tokens: Sequence[str] = ()  # of the input to a comprehension
    nodes: int = 0
    limit: str | None = None  # "nodes", "depth", "time", "work" or "size", if one was reached
    weight: float | None = None  # in a grammar that is ranked by weights
    ends: Sequence[Node] | Callable[[], Sequence[Node]] = field(
        default=(), repr=False, compare=False
    )
    repairs: Sequence[Repair] = ()  # what was done to the input, if the status is "repaired"

    @property
    def analyses(self) -> Sequence[Node]:
        """The solution or, on failure, the best partial analyses. They are found on request."""
        if callable(self.ends):
            self.ends = self.ends()
        return self.ends

    @property
    def node(self) -> Node | None:
        """The first of `analyses`: see its `meaning` and `leftover`."""
        return self.analyses[0] if self.analyses else None

    def __bool__(self) -> bool:
        return self.status in SOLVED

    @property
    def applied(self) -> list[str]:
        """The names of the constructions that led to `node`, in order."""
        return [cxn.name for cxn in self.node.applied] if self.node else []

    def to_json(self) -> dict[str, Any]:
        """All but the input and the search node, as `json.dumps` takes it."""
        return {
            "version": JSON_VERSION,
            "status": self.status,
            "meaning": None if self.meaning is None else to_json(self.meaning),
            "utterance": self.utterance,
            "text": self.text,
            "tokens": list(self.tokens),
            "applied": self.applied,
            "leftover": to_json(self.node.leftover) if self.node else [],
            "nodes": self.nodes,
            "limit": self.limit,
            **({} if self.weight is None else {"weight": self.weight}),
            **({"repairs": [repair.to_json() for repair in self.repairs]} if self.repairs else {}),
        }

    def to_networkx(self) -> networkx.MultiDiGraph[Term]:
        """The meaning that was found or expressed, as a graph. Without a solution it is empty."""
        return network_graph(self.meaning or (self.node.meaning if self and self.node else ()))

    def __getstate__(self) -> tuple[list[Node], dict[str, object]]:
        # The path goes first, from its start, so that pickle need not recurse through the parents.
        path = [node for end in self.analyses for node in end.path]
        return path, {f.name: getattr(self, f.name) for f in fields(self)}

    def __setstate__(self, state: tuple[list[Node], dict[str, object]]) -> None:
        for name, value in state[1].items():
            setattr(self, name, value)


class Solutions(Iterator[Result]):
    """The distinct solutions, found as they are asked for."""

    def __init__(
        self,
        results: Iterator[Result],
        report: Callable[[], Result],
        count: Callable[[], int | None],
    ) -> None:
        self._count = count
        self._results = results
        self._report = report

    def __next__(self) -> Result:
        return next(self._results)

    def count(self) -> int | None:
        """The number of analyses, of which several may give one result. None at a limit."""
        return self._count()

    @property
    def summary(self) -> Result:
        """How the search stands. Its status is `limit` if solutions may have been cut off."""
        return self._report()
