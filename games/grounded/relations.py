"""Relations between two objects, learned from the differences between their channels.

A relation is a direction among the channels. An object has it to a landmark where

    bias + the sum over the channels of slope * (the object's value - the landmark's)

is positive. Nothing says which channels are positions. Logistic regression finds the slopes, under
a prior that leaves most of them at 0. Here the second channel tells what is above:

>>> relations = Relations(["mass", "height"])
>>> for masses in ([1, 5, 2], [4, 1, 6], [2, 3, 1], [6, 2, 2]) * 3:
...     relations.learn("above", np.transpose([masses, [0.0, 1.0, 2.0]]), landmark=1, topic=2)
>>> list(relations.entities()["above"].slopes)
['height']
>>> relations.holding("above", np.array([[9, 0.5], [1, 3.0], [3, 2.0]]))  # as bitmasks
[6, 0, 2]
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from games.grounded.numerics import bitmasks, logistic
from irl.concepts import Relation
from irl.repertoire import Array

MAX_PAIRS = 5_000  # after so many examples, a relation changes no more
GROWTH = 1.25  # a relation is fitted anew when its examples have grown by this factor
CANDIDATES = 40  # channels that enter the regression
STEPS = 30  # of Newton's method. The prior favours few channels in the last two thirds
AGREEMENT = 0.98  # the share of new examples that an inherited relation must get right
NEGLIGIBLE = 0.05  # nats for the usual difference on a channel


@dataclass
class _Examples:
    """Pairs of an object and a landmark: their differences, and whether the relation holds."""

    differences: list[Array] = field(default_factory=list)
    holds: list[bool] = field(default_factory=list)
    fitted: int = 0  # how many there were at the last fit


class Relations:
    """A relation is named by the word it was learned as."""

    def __init__(self, channels: Sequence[str]) -> None:
        self.channels = tuple(channels)
        self._known: dict[str, Relation] = {}
        self._slopes: dict[str, Array] = {}
        self._examples: dict[str, _Examples] = {}

    def entities(self) -> Mapping[str, Relation]:
        return self._known

    def restore(self, name: str, relation: Relation) -> None:
        """Raises ValueError if a channel is unknown."""
        if unknown := [channel for channel in relation.slopes if channel not in self.channels]:
            raise ValueError(f'{name} has the channel "{unknown[0]}", which def-perception lacks')
        self._known[name] = relation
        self._slopes[name] = np.array([relation.slopes.get(c, 0.0) for c in self.channels])

    def learn(self, name: str, values: Array, landmark: int, topic: int) -> None:
        """Of a scene's objects, the topic alone has the relation to the landmark."""
        examples = self._examples.setdefault(name, _Examples())
        if len(examples.holds) >= MAX_PAIRS:
            return
        others = [i for i in range(len(values)) if i != landmark]
        examples.differences += list(values[others] - values[landmark])
        examples.holds += [i == topic for i in others]
        if len(examples.holds) >= GROWTH * examples.fitted:
            examples.fitted = len(examples.holds)
            if not self._still_serves(name, examples):
                self.restore(name, self._fitted(examples))

    def _still_serves(self, name: str, examples: _Examples) -> bool:
        """Whether an earlier learner's relation rests on more examples, and agrees with these."""
        if (known := self._known.get(name)) is None or known.examples <= examples.fitted:
            return False
        judged = np.array(examples.differences) @ self._slopes[name] + known.bias > 0
        return bool(np.mean(judged == examples.holds) > AGREEMENT)

    def _fitted(self, examples: _Examples) -> Relation:
        differences, holds = np.array(examples.differences), np.array(examples.holds, float)
        unit = np.sqrt(np.square(differences).mean(0))
        scaled = differences / np.where(unit > 0, unit, 1)
        chosen = np.argsort(-np.abs((holds - 0.5) @ scaled))[:CANDIDATES]
        *weights, bias = _regression(np.c_[scaled[:, chosen], np.ones(len(holds))], holds)
        slopes = {
            self.channels[i]: float(f"{weight / unit[i]:.4g}")
            for weight, i in sorted(zip(weights, chosen, strict=True), key=lambda x: -abs(x[0]))
            if abs(weight) > NEGLIGIBLE
        }
        return Relation(slopes, len(holds), round(float(bias), 3) + 0.0)

    def evidence(self, name: str, values: Array) -> Array:
        """For each landmark and object, the log of the odds that the relation holds."""
        along = values @ self._slopes[name]
        evidence: Array = along - along[:, None] + self._known[name].bias
        np.fill_diagonal(evidence, -np.inf)
        return evidence

    def holding(self, name: str, values: Array) -> list[int]:
        """For each landmark, the set of objects that have the relation to it."""
        return bitmasks(self.evidence(name, values))


def _regression(features: Array, holds: Array) -> Array:
    """The likeliest weights under a Cauchy prior, which is a ridge that each step sets anew."""
    weights = np.zeros(features.shape[1])
    for step in range(STEPS):
        ridge = np.full_like(weights, 0.2) if step < STEPS // 3 else 2 / (weights**2 + 0.01)
        belief = logistic(features @ weights)
        gradient = (holds - belief) @ features - ridge * weights
        curvature = (features.T * (belief * (1 - belief))) @ features + np.diag(ridge)
        change = np.linalg.solve(curvature, gradient)
        weights += change / max(1, np.abs(change).max() / 2)  # a long step would overshoot
    return weights
