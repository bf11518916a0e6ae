"""What the composer is asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fcg.logic import Predicate, Var

ANY: Any = ...  # as a target: every defined value will do
UNLIMITED = 1_000_000_000


class Passing(dict[Any, bool]):
    """As a target: every value that passes a test. The test is made once for each value."""

    def __init__(self, test: Callable[[Any], bool]) -> None:
        super().__init__({None: False})
        self._test = test

    def __missing__(self, value: Any) -> bool:
        self[value] = passes = self._test(value)
        return passes


class Input(NamedTuple):
    """A variable that the program must use, with its value in each scene."""

    variable: Var
    type: str
    values: Sequence[Any]
    shared: bool = False  # whether it may be used more than once


@dataclass(frozen=True)
class Goal:
    """A program must have one of `types`, and give `targets[i]` in `scenes[i]`."""

    types: Sequence[str]
    scenes: Sequence[Any]
    targets: Sequence[Any]
    partial: Sequence[Predicate] = ()  # predicates that it must contain
    inputs: Sequence[Input] = ()
    max_binds: int = UNLIMITED  # how many entities it may name besides those
    tolerance: int = 0  # in how many scenes it may fail
    key: Callable[[Any], Any] | None = None  # is applied to a value before it is compared
    max_tries: int = UNLIMITED  # how many programs may be evaluated

    def tests(self) -> list[Passing]:
        if len(self.scenes) != len(self.targets):
            raise ValueError("a goal needs one target for each scene")
        return list(map(self._test, self.targets))

    def _test(self, target: Any) -> Passing:
        if isinstance(target, Passing):
            return target
        key = self.key or (lambda value: value)
        return Passing(lambda value: target is ANY or bool(key(value) == target))
