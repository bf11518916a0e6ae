"""What a repertoire of grounded concepts is applied to, and what it makes of that."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


class Reading(NamedTuple):
    """A scene under a repertoire. `margins[concept][object]` is positive where a concept holds."""

    having: dict[str, int]
    margins: dict[str, list[float]]


class Percept:
    """All that an agent gets of a scene: a row of channel values for each object."""

    __slots__ = ("everything", "reading", "stamp", "values")

    def __init__(self, values: Array) -> None:
        self.values = values = np.asarray(values, float)
        if values.ndim != 2:
            raise ValueError(f"expected a row for each object, not the shape {values.shape}")
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise ValueError(f"row {row}, column {column} is {values[row, column]}, not a number")
        self.everything = (1 << len(values)) - 1
        self.stamp: object = None  # the state of the repertoire that `reading` is of
        self.reading = Reading({}, {})

    def __reduce__(self) -> tuple[Any, ...]:
        return Percept, (self.values,)
