"""Running means and variances, and small functions on arrays."""

from __future__ import annotations

import numpy as np

from irl.repertoire import Array


class Moments:
    """Counts, means and sums of squared deviations, which take in examples a batch at a time."""

    def __init__(self, rows: int, channels: int) -> None:
        self.count = np.zeros((rows, 1))
        self.mean = np.zeros((rows, channels))
        self.squares = np.zeros((rows, channels))

    def add(self, row: int, values: Array) -> None:
        """Welford's update, in Chan's form for several examples."""
        old, new = self.count[row, 0], len(values)
        mean = values.sum(0) / new
        shift = mean - self.mean[row]
        self.squares[row] += np.square(values - mean).sum(0) + shift**2 * (old * new / (old + new))
        self.mean[row] += shift * (new / (old + new))
        self.count[row] += new

    def grow(self) -> None:
        self.count, self.mean, self.squares = map(grown, (self.count, self.mean, self.squares))


def logistic(odds: Array) -> Array:
    probability: Array = (1 + np.tanh(odds / 2)) / 2  # unlike exp, tanh cannot overflow
    return probability


def grown(array: Array, fill: float = 0.0) -> Array:
    return np.concatenate([array, np.full((1, *array.shape[1:]), fill)])


def bitmasks(evidence: Array) -> list[int]:
    """For each row, the set of the columns in which it is positive."""
    rows = np.packbits(evidence > 0, axis=1, bitorder="little").tolist()
    return [int.from_bytes(row, "little") for row in rows]
