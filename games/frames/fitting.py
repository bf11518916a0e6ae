"""Fitting the scores of constructions and the weights of their links.

Each *candidate* is one place where a construction matches. In "sent it to Rome", `obl/to.arg2-cxn`
has one, which weighs

    its score + (link to.arg2-predicate sense=send.01) + (link arg2-filler word=rome) + ...

That sum is fitted as the log odds that applying it there is right. The method is logistic
regression by FTRL-Proximal (McMahan et al. 2013), whose L1 penalty leaves most links at 0, and so
out of the grammar.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from games.frames.columns import Columns, LogOdds, Numbers, numbering, numbers

WeightedLink: TypeAlias = tuple[str, str, float]

EPOCHS = 6
BATCH = 1024
RATE = 0.7
L1 = 3.0
L2 = 0.1
SMALLEST_LINK = 0.05
NEGLIGIBLE = 0.005  # an error that is not worth an update
WRONG_ENOUGH = 8  # a link that no right candidate has is fitted only if so many wrong ones have it


class WeighedCue(NamedTuple):
    """One cue that the constructions weigh."""

    cue: str
    words: Numbers  # by candidate, the word that holds it
    categories: Sequence[str | None]  # by construction, the category in its lock, if it has one


class Fit(NamedTuple):
    scores: list[float]  # by construction
    links: list[WeightedLink]
    weights: LogOdds  # by candidate


def fit(
    corpus: Columns,
    size: int,
    constructions: Numbers,
    right: NDArray[np.bool_],
    cues: Iterable[WeighedCue],
    random: np.random.Generator,
    offsets: LogOdds | None = None,
) -> Fit:
    """Fits `size` constructions, and the links of the categories in their locks.

    For each candidate, `constructions` has the number of its construction, `right` whether it is in
    the annotation, and `offsets` any weight that it has already.
    """
    order = random.permutation(len(right))
    constructions, right = constructions[order], right[order]
    # Parameter 0 stays 0, and stands for no link. The scores follow, and then the links.
    columns, start = [constructions + 1], size + 1
    names, pairs, width = numbering(), [], len(corpus.values)
    for cue, words, categories in cues:
        category = numbers(-1 if name is None else names[name] for name in categories)
        keys = category[constructions].astype(np.int64) * width + corpus.cues[cue][words[order]]
        distinct, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        kept = counts >= WRONG_ENOUGH
        kept[inverse[right]] = True
        kept &= distinct >= 0
        columns.append(np.where(kept, start - 1 + np.cumsum(kept), 0).astype(np.int32)[inverse])
        pairs.append(distinct[kept])
        start += len(pairs[-1])
    candidates = np.stack(columns, axis=1)
    del columns
    base = np.zeros(len(right), np.float32) if offsets is None else offsets[order]
    values = _descend(candidates, right, base, start, random).astype(float).round(2)
    values[size + 1 :][np.abs(values[size + 1 :]) < SMALLEST_LINK] = 0
    linked, named = values[size + 1 :], [*names]
    keys = np.concatenate(pairs)[linked != 0]
    links = [
        (named[key // width], corpus.values[key % width], weight)
        for key, weight in zip(keys.tolist(), linked[linked != 0].tolist(), strict=True)
    ]
    weights = np.empty(len(right), np.float32)
    weights[order] = sum((values[column] for column in candidates.T), base)
    return Fit(values[1 : size + 1].tolist(), links, weights)


def _descend(
    candidates: Numbers,
    right: NDArray[np.bool_],
    base: LogOdds,
    size: int,
    random: np.random.Generator,
) -> LogOdds:
    """The values of the parameters. A row of `candidates` lists those that its weight is a sum of.

    `pulls` and `squares` are the z and n of McMahan et al.'s Algorithm 1.
    """
    values, pulls, squares = np.zeros((3, size), np.float32)
    batch = min(BATCH, 1 + len(right) // 200)
    for _ in range(EPOCHS):
        for start in random.permutation(range(0, len(right), batch)):
            part = slice(start, start + batch)
            odds = values.take(candidates[part]).sum(axis=1) + base[part]
            errors = (1 + np.tanh(odds / 2)) / 2 - right[part]  # the logistic, without overflow
            wrong = np.abs(errors) > NEGLIGIBLE
            used, inverse = np.unique(candidates[part][wrong].ravel(), return_inverse=True)
            slope = np.bincount(inverse, np.repeat(errors[wrong], candidates.shape[1]))
            before = np.sqrt(squares[used])
            squares[used] += slope**2
            after = np.sqrt(squares[used])
            pulls[used] = pull = pulls[used] + slope - (after - before) / RATE * values[used]
            shrunk = np.sign(pull) * np.maximum(np.abs(pull) - L1, 0)
            values[used] = -shrunk / ((0.5 + after) / RATE + L2)
            values[0] = 0
    fitted: LogOdds = values
    return fitted
