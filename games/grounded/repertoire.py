"""An agent's grounded concepts: weighted Gaussians over channels, applied a scene at a time.

Each quantity is one array with a row for each concept and a column for each channel. Every
rule measures a channel in units of its own spread, so scales, names and order do not matter.
`classifiers` has the two kinds of repertoire. Here one learns which of two channels says "hot":

>>> from games.grounded.classifiers import new_repertoire
>>> repertoire = new_repertoire(["degrees", "grams"])
>>> for grams in range(100, 300, 10):
...     cups = Percept(np.array([[80 + grams % 3, grams], [20, 400 - grams], [5, grams]]))
...     repertoire.learn([Lesson(cups, "hot", members=[0], others=[1, 2])])
>>> bin(repertoire.read(Percept(np.array([[15, 200], [82, 120]]))).having["hot"])
'0b10'
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from games.grounded.numerics import Moments, bitmasks, grown
from games.grounded.relations import Relations
from irl.concepts import Category, Channel, Concept, Perception
from irl.repertoire import Array, Percept, Reading

NEGLIGIBLE_WEIGHT = 0.01


class Lesson(NamedTuple):
    """Objects of one scene that a concept is known to hold of, and known not to."""

    percept: Percept
    concept: str
    members: Sequence[int]
    others: Sequence[int]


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
    # How large a margin the presupposition that there is just one referent can overrule.
    DOUBT: float

    def __init__(self, channels: Sequence[str]) -> None:
        self.channels = tuple(channels)
        self.rows: dict[str, int] = {}
        self.categories: dict[str, tuple[str, ...]] = {}
        self.rivals: tuple[tuple[str, ...], ...] = ()
        self.relations = Relations(channels)
        self._seen = Moments(1, len(channels))
        self._members = Moments(0, len(channels))
        self._tuning = np.zeros((0, len(channels)))  # what the weights have learned from feedback
        self._bias = np.zeros(0)
        self._settle()

    @property
    def words(self) -> list[str]:
        """The names of its concepts and relations."""
        return [*self.rows, *self.relations.entities()]

    @abstractmethod
    def _derived_weights(self) -> Array: ...

    @abstractmethod
    def _tuning_for(self, weights: Array) -> Array:
        """The tuning that gives these weights."""

    @abstractmethod
    def _tune(self, row: int, members: Array, others: Array) -> None: ...

    @abstractmethod
    def _evidence(self, values: Array) -> Array: ...

    @abstractmethod
    def referent(self, percept: Percept, among: int, concepts: Sequence[str]) -> int | None:
        """The one object that is meant, when filters for these concepts keep none or several."""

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
        self._adopt(self._deviation, self._derived_weights() * self._varies)

    def _adopt(self, deviation: Array, weight: Array) -> None:
        self._deviation, self.weights = deviation, weight
        self._stamp = object()

    def _add(self, concept: str) -> None:
        self.rows[concept] = len(self.rows)
        self._members.grow()
        self._tuning, self._bias = grown(self._tuning), grown(self._bias)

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

    def learn_relation(self, percept: Percept, relation: str, landmark: int, topic: int) -> None:
        """The topic alone has the relation to the landmark."""
        self.relations.learn(relation, self._checked(percept.values), landmark, topic)
        self._stamp = object()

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
            percept.stamp = self._stamp
            percept.reading = Reading(
                dict(zip(self.rows, bitmasks(margins), strict=True)),
                dict(zip(self.rows, margins.tolist(), strict=True)),
                bool((np.abs(margins) >= self.DOUBT).all()),
            )
        return percept.reading

    def likeliest(self, percept: Percept, category: str) -> list[str]:
        """For each object, the concept of a category that it fits best."""
        reading = self.read(percept)
        if (concepts := self.categories[category]) not in reading.likeliest:
            columns = zip(*[reading.margins[concept] for concept in concepts], strict=True)
            reading.likeliest[concepts] = [concepts[x.index(max(x))] for x in columns]
        return reading.likeliest[concepts]

    def related(self, percept: Percept, relation: str) -> list[int]:
        """For each landmark, the set of objects that have the relation to it."""
        related = self.read(percept).related
        if relation not in related:
            related[relation] = self.relations.holding(relation, percept.values)
        return related[relation]

    def fits(self, percept: Percept, concepts: Sequence[str]) -> list[float]:
        """For each object, its margin under the concept that it fits least."""
        margins = self.read(percept).margins
        return list(map(min, zip(*[margins[concept] for concept in concepts], strict=True)))

    def point(self, percept: Percept, concept: str, landmark: int | None = None) -> int | None:
        """The object that best fits a concept, or a relation to a landmark, if that is known."""
        if landmark is not None:
            if concept not in self.relations.entities():
                return None
            return int(self.relations.evidence(concept, percept.values)[landmark].argmax())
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
            numbers = self._members.mean[row], self._deviation[row], self.weights[row]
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
            **self.relations.entities(),
            **{name: Category(members) for name, members in self.categories.items()},
        }

    def restore(self, perception: Perception, concepts: Mapping[str, Concept]) -> None:
        """Takes back what `entities` gave. Raises ValueError if a channel is unknown."""
        self.compete(perception.rivals)
        usual = {
            channel.name: (channel.mean, channel.deviation, 0) for channel in perception.channels
        }
        table = np.zeros((len(concepts), len(usual), 3))
        for row, (name, concept) in enumerate(concepts.items()):
            own = {channel.name: channel[1:] for channel in concept.channels}
            if unknown := [channel for channel in own if channel not in usual]:
                raise ValueError(
                    f'{name} has the channel "{unknown[0]}", which def-perception lacks'
                )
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


def unused_name(name: str, taken: Mapping[str, Any]) -> str:
    while name in taken:
        name += "*"
    return name


def _rounded(name: str, mean: float, deviation: float, weight: float = 1.0) -> Channel:
    digits = 3 - math.floor(math.log10(deviation))
    mean, deviation = (round(float(number), digits) + 0.0 for number in (mean, deviation))
    return Channel(name, mean, deviation, round(float(weight), 3))
