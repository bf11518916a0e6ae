"""A measure keeps its items' outcomes, so that two models can be compared item by item."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TypeVar

import numpy as np

T = TypeVar("T")
RESAMPLES = 1000


@dataclass(frozen=True)
class Measure:
    """The outcomes of one benchmark. All statistics but perplexity are out of 100.

    accuracy, mean    the mean of `values`
    macro             the mean of the groups' means
    perplexity        `values` are log-probabilities, and `gold` the numbers of tokens
    pearson, mcc      the correlation of `values` with `gold`
    auc               how well `values` tell the items whose `gold` is 1 from those with 0

    >>> Measure("macro", "", [1, 1, 0, 1], groups=["a", "b", "b", "a"]).value()
    75.0
    """

    statistic: str
    items: str  # a fingerprint: measures may be compared only if it is the same
    values: list[float]
    gold: list[float] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    clusters: list[str] = field(default_factory=list)  # items of a cluster are not independent

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The values, the gold and the groups' numbers. The bootstrap asks for them many times."""
        group = np.unique(self.groups, return_inverse=True)[1]
        return np.array(self.values, float), np.array(self.gold, float), group

    def value(self, weights: np.ndarray | None = None) -> float:
        """With `weights`, each item counts that many times."""
        values, gold, group = self._arrays
        weights = np.ones(len(values)) if weights is None else weights
        if self.statistic == "perplexity":
            return float(np.exp(-(weights @ values) / (weights @ gold)))
        if self.statistic in ("pearson", "mcc"):  # with two classes they are the same
            (xx, xy), (_, yy) = np.cov(values, gold, aweights=weights, ddof=0)
            return float(100 * xy / np.sqrt(xx * yy)) if xx * yy > 1e-20 else 0.0
        if self.statistic == "auc":  # how often a good item is above a bad one; a tie is half
            rank = np.unique(values, return_inverse=True)[1]
            good, bad = (np.bincount(rank, weights * side) for side in (gold, 1 - gold))
            return float(100 * good @ (bad.cumsum() - bad / 2) / (good.sum() * bad.sum() or 1))
        if self.statistic == "macro":
            sizes = np.bincount(group, weights)
            return float(
                100 * np.mean(np.bincount(group, weights * values)[sizes > 0] / sizes[sizes > 0])
            )
        return float(100 * np.average(values, weights=weights))

    def only(self, *groups: str) -> Measure:
        keep = [i for i, group in enumerate(self.groups) if group in groups]

        def kept(column: list[T]) -> list[T]:
            return [column[i] for i in keep] if column else []

        columns = kept(self.values), kept(self.gold), kept(self.groups), kept(self.clusters)
        return Measure(self.statistic, self.items, *columns)


def fingerprint(items: object) -> str:
    return f"{zlib.crc32(repr(items).encode()):08x}"


def sample(items: Sequence[T], size: int | None, name: str) -> list[T]:
    """The same items for every model. A smaller sample is part of a larger one."""
    order = list(range(len(items)))
    Random(name).shuffle(order)
    return [items[i] for i in sorted(order[:size])]


def gain(runs: Sequence[Measure], others: Sequence[Measure]) -> tuple[float, float, float]:
    """The mean of `runs` less that of `others`, and its 95% interval by the paired bootstrap.

    Items (or their clusters) are resampled, the same for both sides. So are the runs: in pairs if
    there are equally many, as runs of one seed see the same batches.
    """
    random, first = np.random.default_rng(0), runs[0]
    names, cluster = np.unique(first.clusters or range(len(first.values)), return_inverse=True)
    draws = []
    for _ in range(RESAMPLES):
        weights = random.multinomial(len(names), np.full(len(names), 1 / len(names)))[cluster]
        ours = random.integers(len(runs), size=len(runs))
        theirs = (
            ours if len(others) == len(runs) else random.integers(len(others), size=len(others))
        )
        draws.append(
            np.mean([runs[i].value(weights) for i in ours])
            - np.mean([others[i].value(weights) for i in theirs])
        )
    low, high = np.percentile(draws, [2.5, 97.5])
    mean = np.mean([m.value() for m in runs]) - np.mean([m.value() for m in others])
    return float(mean), float(low), float(high)
