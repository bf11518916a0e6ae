"""Primitives: typed operations that run in whichever direction their bound arguments allow."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Procedure(NamedTuple):
    """One direction of a primitive. `inputs` and `outputs` are places among its arguments."""

    function: Callable[..., Any]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    branches: bool


class Primitive:
    """An operation with named, typed arguments. By convention its output comes first.

    >>> count = Primitive("count", number="number", things="set")
    >>> @count.computes("number")
    ... def _(scene, things):
    ...     return len(things)

    A procedure takes the scene, then the arguments that it does not compute, in order.
    When its outputs are bound already, it serves as a test of them.
    """

    def __init__(self, name: str, /, **arguments: str) -> None:
        self.name = name
        self.arguments = tuple(arguments)
        self.types = tuple(arguments.values())
        self.procedures: list[Procedure] = []
        # The procedure to use for each set of bound arguments, indexed by its bitmask.
        self.by_bound: list[Procedure | None] = [None] * (1 << len(arguments))

    def __repr__(self) -> str:
        return f"<Primitive {self.name}({', '.join(self.types)})>"

    def computes(self, *outputs: str) -> Callable[[Function], Function]:
        """For a function that returns the output (several as a tuple), or None if there is none."""
        return lambda function: self._add(function, outputs, branches=False)

    def enumerates(self, *outputs: str) -> Callable[[Function], Function]:
        """For a function that yields every value of the output (several as tuples)."""
        return lambda function: self._add(function, outputs, branches=True)

    def tests(self, function: Function) -> Function:
        """For a function that takes every argument, and says whether they fit."""
        return self._add(function, (), branches=False)

    def _add(self, function: Function, outputs: tuple[str, ...], branches: bool) -> Function:
        if unknown := set(outputs) - set(self.arguments):
            raise ValueError(f"{self.name} has no argument {min(unknown)!r}")
        places = tuple(self.arguments.index(name) for name in outputs)
        inputs = tuple(i for i in range(len(self.arguments)) if i not in places)
        self.procedures.append(Procedure(function, inputs, places, branches))
        for bound in range(len(self.by_bound)):
            fitting = [p for p in self.procedures if all(bound >> i & 1 for i in p.inputs)]
            self.by_bound[bound] = min(
                fitting, key=lambda p: (p.branches, -len(p.inputs)), default=None
            )
        return function
