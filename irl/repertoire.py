"""An agent's grounded concepts: weighted Gaussians over channels, applied a scene at a time.

Each quantity is one array with a row for each concept and a column for each channel. Every
rule measures a channel in units of its own spread, so scales, names and order do not matter.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irl.concepts import Category, Channel, Concept, Perception

Array: TypeAlias = NDArray[np.float64]

NEGLIGIBLE_WEIGHT = 0.01
TAILS = 6  # degrees of freedom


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


class Lesson(NamedTuple):
    """Objects of one scene that a concept is known to hold of, and known not to."""

    percept: Percept
    concept: str
    members: Sequence[int]
    others: Sequence[int]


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
        self.count, self.mean, self.squares = map(_grown, (self.count, self.mean, self.squares))


def logistic(odds: Array) -> Array:
    probability: Array = (1 + np.tanh(odds / 2)) / 2  # unlike exp, tanh cannot overflow
    return probability


def _grown(array: Array, fill: float = 0.0) -> Array:
    return np.concatenate([array, np.full((1, *array.shape[1:]), fill)])


@lru_cache(maxsize=16)
def _contests(groups: tuple[tuple[str, ...], ...], concepts: tuple[str, ...]) -> tuple[Any, Any]:
    """The row of each concept that has rivals, and their rows, repeated to an equal length."""
    width = max(map(len, groups))
    pairs = [
        (concepts.index(one), np.resize([concepts.index(c) for c in group if c != one], width))
        for group in groups
        for one in group
    ]
    return np.array([row for row, _ in pairs]), np.array([others for _, others in pairs])


class Repertoire(ABC):
    """What the two kinds of concept share. A concept is named by the word it was learned as."""

    threshold: float | None = None
    # The variance that a concept starts with, as a share of its channel's.
    PRIOR: float

    def __init__(self, channels: Sequence[str]) -> None:
        self.channels = tuple(channels)
        self.rows: dict[str, int] = {}
        self.categories: dict[str, tuple[str, ...]] = {}
        self.rivals: tuple[tuple[str, ...], ...] = ()
        self._seen = Moments(1, len(channels))
        self._members = Moments(0, len(channels))
        self._tuning = np.zeros((0, len(channels)))  # what the weights have learned from feedback
        self._bias = np.zeros(0)
        self._settle()

    @abstractmethod
    def _weights(self) -> Array: ...

    @abstractmethod
    def _tuning_for(self, weights: Array) -> Array:
        """The tuning that gives these weights."""

    @abstractmethod
    def _tune(self, row: int, members: Array, others: Array) -> None: ...

    @abstractmethod
    def _evidence(self, values: Array) -> Array: ...

    @abstractmethod
    def referent(self, percept: Percept, kept: int, concepts: Sequence[str]) -> int | None:
        """The one object that is meant, when filters for these concepts kept none or several."""

    def percept(self, columns: Mapping[str, ArrayLike]) -> Percept:
        """Objects from a column of values for each channel, by name. Other columns are ignored."""
        if missing := [name for name in self.channels if name not in columns]:
            raise ValueError(f"there is no column for the channels {', '.join(missing)}")
        return Percept(np.column_stack([np.asarray(columns[c], float) for c in self.channels]))

    def _checked(self, values: Array) -> Array:
        """Left to itself, numpy would repeat a lone column across all of the channels."""
        if values.shape[1:] != (len(self.channels),):
            raise ValueError(
                f"expected a column for each of the {len(self.channels)} channels"
                f" ({', '.join(self.channels)[:200]}), not the shape {values.shape}"
            )
        return values

    def evidence(self, values: Array) -> Array:
        """For each object and concept: positive if the concept would hold, rivals aside."""
        return self._evidence(self._checked(values))

    def _settle(self) -> None:
        """Derives the Gaussians from the examples, and makes earlier readings stale."""
        seen, members = self._seen, self._members
        variance = seen.squares[0] / max(seen.count[0, 0], 1)
        self._varies = variance > np.square(seen.mean[0] * 1e-12)
        self._variance = np.where(self._varies, variance, 1.0)
        self._deviation = np.sqrt((members.squares + self.PRIOR * self._variance) / members.count)
        self._adopt(self._deviation, self._weights() * self._varies)

    def _adopt(self, deviation: Array, weight: Array) -> None:
        self._deviation, self._weight = deviation, weight
        self._stamp = object()

    def _add(self, concept: str) -> None:
        self.rows[concept] = len(self.rows)
        self._members.grow()
        self._tuning, self._bias = _grown(self._tuning), _grown(self._bias)

    def learn(self, lessons: Iterable[Lesson]) -> None:
        """Shifts each concept towards its members. An unknown concept starts from them."""
        taught: dict[str, tuple[list[Array], list[Array]]] = {}
        scenes = {}
        for percept, concept, members, others in lessons:
            scenes[percept] = self._checked(percept.values)
            inside, outside = taught.setdefault(concept, ([], []))
            inside.append(percept.values.take(members, 0))
            outside.append(percept.values.take(others, 0))
        if not taught:
            return
        for concept, parts in taught.items():
            positive, negative = map(np.concatenate, parts)
            if concept in self.rows:
                self._tune(self.rows[concept], positive, negative)
            elif len(positive):
                self._add(concept)
            if len(positive):
                self._members.add(self.rows[concept], positive)
        self._seen.add(0, np.concatenate(list(scenes.values())))
        self._settle()

    def compete(self, rivals: Iterable[Sequence[str]]) -> None:
        """From now on, just one concept of each of these groups holds of an object."""
        self.rivals = tuple(map(tuple, rivals))
        self._stamp = object()

    def read(self, percept: Percept) -> Reading:
        if percept.stamp is not self._stamp:
            margins = self.evidence(percept.values).T
            if self.rivals:
                rows, others = _contests(self.rivals, tuple(self.rows))
                margins[rows] = (margins[rows] - margins[others].max(1)) / 2
            holds = np.packbits(margins > 0, axis=1, bitorder="little").tolist()
            having = [int.from_bytes(row, "little") for row in holds]
            percept.stamp = self._stamp
            percept.reading = Reading(
                dict(zip(self.rows, having, strict=True)),
                dict(zip(self.rows, margins.tolist(), strict=True)),
            )
        return percept.reading

    def fits(self, percept: Percept, concepts: Sequence[str]) -> list[float]:
        """For each object, its margin under the concept that it fits least."""
        margins = self.read(percept).margins
        return list(map(min, zip(*[margins[concept] for concept in concepts], strict=True)))

    def point(self, percept: Percept, concept: str) -> int | None:
        """The object that fits a concept best, if the concept is known."""
        if concept not in self.rows:
            return None
        if self.rivals:
            return int(np.argmax(self.read(percept).margins[concept]))
        return int(self.evidence(percept.values)[:, self.rows[concept]].argmax())

    def entities(self) -> dict[str, Any]:
        """What a grammar carries of this, rounded to be read. `restore` takes it back."""
        seen, spread = self._seen, np.sqrt(self._variance)
        overall = tuple(map(_rounded, self.channels, seen.mean[0], spread))
        concepts = {}
        for concept, row in self.rows.items():
            numbers = self._members.mean[row], self._deviation[row], self._weight[row]
            channels = [
                c for c in map(_rounded, self.channels, *numbers) if c.weight >= NEGLIGIBLE_WEIGHT
            ]
            concepts[concept] = Concept(
                tuple(sorted(channels, key=lambda channel: -channel.weight)),
                int(self._members.count[row, 0]),
                round(float(self._bias[row]), 3),
            )
        perception = Perception(overall, max(int(seen.count[0, 0]), 1), self.threshold, self.rivals)
        return {
            unused_name("perception", concepts): perception,
            **concepts,
            **{name: Category(members) for name, members in self.categories.items()},
        }


def unused_name(name: str, taken: Mapping[str, Any]) -> str:
    while name in taken:
        name += "*"
    return name


def _rounded(name: str, mean: float, deviation: float, weight: float = 1.0) -> Channel:
    digits = 3 - math.floor(math.log10(deviation))
    mean, deviation = (round(float(number), digits) + 0.0 for number in (mean, deviation))
    return Channel(name, mean, deviation, round(float(weight), 3))


def _distance(values: Array, mean: Array, unit: Array) -> Array:
    z = (values - mean) / unit
    z *= z
    z += 1
    return np.log(z, out=z)


class LikelihoodRepertoire(Repertoire):
    """Evidence is the log of the odds that an object belongs to a concept.

    A channel's weight is how far the concept differs there from objects at large, times a gain
    that is learned from errors. The gain discounts channels that repeat one another or mislead.
    """

    PRIOR = 0.25
    RATE = 0.25
    # How much evidence, in nats, the presupposition that there is just one referent can overrule.
    DOUBT = 3.0

    def __init__(self, channels: Sequence[str]) -> None:
        self._errors = np.ones((0, len(channels) + 1))  # AdaGrad's sums; the last is the bias's
        super().__init__(channels)

    def _add(self, concept: str) -> None:
        super()._add(concept)
        self._errors = _grown(self._errors, 1.0)

    def _relevance(self) -> Array:
        ratio = np.square(self._deviation) / self._variance
        distance = np.square(self._members.mean - self._seen.mean) / self._variance
        divergence = np.maximum((ratio + distance - 1 - np.log(ratio)) / 2, 1e-9)
        # With few examples, any channel diverges somewhat by chance.
        relevance: Array = divergence / (divergence + 0.3 + 4 / self._members.count)
        return relevance

    def _weights(self) -> Array:
        return self._relevance() * np.exp(self._tuning)

    def _tuning_for(self, weights: Array) -> Array:
        return np.log(np.where(weights > 0, weights / self._relevance(), 1.0))

    def _adopt(self, deviation: Array, weight: Array) -> None:
        super()._adopt(deviation, weight)
        # The Gaussians get Student's tails, so that no one channel has a veto. The evidence of a
        # channel is then linear in two distances: to the concept, and to objects at large.
        self._spread = np.sqrt(TAILS * self._variance)
        self._reach = math.sqrt(TAILS) * deviation
        self._slope = weight * ((TAILS + 1) / 2)
        self._narrowing = weight * np.log(self._spread / self._reach)
        self._offset = self._narrowing.sum(1) + self._bias

    def _evidence(self, values: Array) -> Array:
        usual = _distance(values, self._seen.mean, self._spread)
        own = _distance(values[:, None], self._members.mean, self._reach)
        evidence: Array = usual @ self._slope.T - np.einsum("ock,ck->oc", own, self._slope)
        evidence += self._offset
        return evidence

    def _tune(self, row: int, members: Array, others: Array) -> None:
        """One step of logistic regression."""
        values = np.concatenate([members, others])
        usual = _distance(values, self._seen.mean, self._spread)
        own = _distance(values, self._members.mean[row], self._reach[row])
        parts = (usual - own) * self._slope[row] + self._narrowing[row]
        error = -logistic(parts.sum(1) + self._bias[row])
        error[: len(members)] += 1
        gradient = np.append(error @ parts, error.sum())
        self._errors[row] += np.square(gradient)
        step = self.RATE * gradient / np.sqrt(self._errors[row])
        self._tuning[row] += step[:-1]
        self._bias[row] += step[-1]

    def referent(self, percept: Percept, kept: int, concepts: Sequence[str]) -> int | None:
        fits = self.fits(percept, concepts)
        second, best = [-math.inf, -math.inf, *sorted(fits)][-2:]
        return fits.index(best) if max(-best, second) < self.DOUBT else None


class ThresholdRepertoire(Repertoire):
    """The rules of Botoko Ekila et al. (2025). Evidence is similarity less the threshold γ."""

    PRIOR = 0.012  # theirs is 0.001, on channels scaled to 0-1, whose variance is about 1/12

    def __init__(self, channels: Sequence[str], threshold: float) -> None:
        self.threshold: float = threshold
        super().__init__(channels)

    def _weights(self) -> Array:
        return logistic(self._tuning / 2)

    def _tuning_for(self, weights: Array) -> Array:
        tuning: Array = 4 * np.arctanh(2 * weights.clip(1e-4, 1 - 1e-4) - 1)
        return tuning

    def _similarities(self, values: Array, rows: slice) -> Array:
        distance = np.abs(values[:, None] - self._members.mean[rows]) / self._deviation[rows]
        similarities: Array = np.exp(-distance)
        return similarities

    def _evidence(self, values: Array) -> Array:
        total = (self._similarities(values, slice(None)) * self._weight).sum(2)
        evidence: Array = total / (self._weight.sum(1) + 1e-300) - self.threshold
        return evidence

    def _tune(self, row: int, members: Array, others: Array) -> None:
        """Rewards the channels on which a member beats the other objects, and punishes the rest."""
        if len(others):
            rows = slice(row, row + 1)
            rival = self._similarities(others, rows)[:, 0].max(0)
            for wins in self._similarities(members, rows)[:, 0] > rival:
                self._tuning[row] += np.where(wins | ~wins.any(), 1, -1)

    def referent(self, percept: Percept, kept: int, concepts: Sequence[str]) -> int | None:
        margins = self.read(percept).margins
        candidates = [i for i in range(kept.bit_length()) if kept >> i & 1]
        return max(candidates, key=lambda i: sum(margins[c][i] for c in concepts), default=None)


def new_repertoire(channels: Sequence[str], threshold: float | None = None) -> Repertoire:
    if threshold is None:
        return LikelihoodRepertoire(channels)
    return ThresholdRepertoire(channels, threshold)


def restore(entities: Mapping[str, Any]) -> Repertoire:
    """The repertoire that entities describe. Raises ValueError if they do not fit together."""
    perceptions = [entity for entity in entities.values() if isinstance(entity, Perception)]
    if len(perceptions) != 1:
        raise ValueError(f"it must have one def-perception, and has {len(perceptions)}")
    perception = perceptions[0]
    concepts = {name: e for name, e in entities.items() if isinstance(e, Concept)}
    self = new_repertoire([channel.name for channel in perception.channels], perception.threshold)
    self.categories = {n: e.concepts for n, e in entities.items() if isinstance(e, Category)}
    for group in (*perception.rivals, *self.categories.values()):
        if unknown := [name for name in group if name not in concepts]:
            raise ValueError(f"{unknown[0]} is in a category or among rivals, but is no concept")
    self.compete(perception.rivals)

    usual = {channel.name: (channel.mean, channel.deviation, 0) for channel in perception.channels}
    table = np.zeros((len(concepts), len(usual), 3))
    for row, (name, concept) in enumerate(concepts.items()):
        own = {channel.name: channel[1:] for channel in concept.channels}
        if unknown := [channel for channel in own if channel not in usual]:
            raise ValueError(f'{name} has the channel "{unknown[0]}", which def-perception lacks')
        self._add(name)
        table[row] = list((usual | own).values())
        self._members.count[row], self._bias[row] = concept.examples, concept.bias
    seen, members = self._seen, self._members
    seen.mean[0], spread, _ = np.array(list(usual.values())).T
    seen.count[0], seen.squares[0] = perception.examples, spread**2 * perception.examples
    members.mean, deviation, weight = table.transpose(2, 0, 1).copy()
    members.squares = np.maximum(deviation**2 * members.count - self.PRIOR * spread**2, 0)
    self._settle()
    self._tuning = self._tuning_for(weight)
    self._adopt(deviation, weight)
    return self
