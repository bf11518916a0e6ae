"""What a repertoire of grounded concepts is applied to, and what it makes of that."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


@dataclass(slots=True)
class Reading:
    """A scene under a repertoire. `margins[concept][object]` is positive where a concept holds."""

    having: dict[str, int]  # the set of objects of each concept, as a bitmask
    margins: dict[str, list[float]]
    is_certain: bool = False  # whether all margins are too large to be doubted
    # The repertoire fills these two as they are needed.
    likeliest: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    related: dict[str, list[int]] = field(default_factory=dict)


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
