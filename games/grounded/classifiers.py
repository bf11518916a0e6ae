"""The two ways to decide whether a concept holds: by likelihood, and by the paper's threshold."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from games.grounded.numerics import grown, logistic
from games.grounded.repertoire import Repertoire
from irl.concepts import Category, Concept, Perception, Relation
from irl.repertoire import Array, Percept

TAILS = 6  # degrees of freedom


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
    DOUBT = 3.0  # nats

    def __init__(self, channels: Sequence[str]) -> None:
        self._errors = np.ones((0, len(channels) + 1))  # AdaGrad's sums; the last is the bias's
        super().__init__(channels)

    def _add(self, concept: str) -> None:
        super()._add(concept)
        self._errors = grown(self._errors, 1.0)

    def _relevance(self) -> Array:
        ratio = np.square(self._deviation) / self._variance
        distance = np.square(self._members.mean - self._seen.mean) / self._variance
        divergence = np.maximum((ratio + distance - 1 - np.log(ratio)) / 2, 1e-9)
        # With few examples, any channel diverges somewhat by chance.
        relevance: Array = divergence / (divergence + 0.3 + 4 / self._members.count)
        return relevance

    def _derived_weights(self) -> Array:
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

    def referent(self, percept: Percept, among: int, concepts: Sequence[str]) -> int | None:
        fits = self.fits(percept, concepts)
        if among != percept.everything:
            fits = [fit if among >> i & 1 else -math.inf for i, fit in enumerate(fits)]
        second, best = [-math.inf, -math.inf, *sorted(fits)][-2:]
        return fits.index(best) if max(-best, second) < self.DOUBT else None


class ThresholdRepertoire(Repertoire):
    """The rules of Botoko Ekila et al. (2025). Evidence is similarity less the threshold γ."""

    PRIOR = 0.012  # theirs is 0.001, on channels scaled to 0-1, whose variance is about 1/12
    DOUBT = math.inf

    def __init__(self, channels: Sequence[str], threshold: float) -> None:
        self.threshold: float = threshold
        super().__init__(channels)

    def _derived_weights(self) -> Array:
        return logistic(self._tuning / 2)

    def _tuning_for(self, weights: Array) -> Array:
        tuning: Array = 4 * np.arctanh(2 * weights.clip(1e-4, 1 - 1e-4) - 1)
        return tuning

    def _similarities(self, values: Array, rows: slice) -> Array:
        distance = np.abs(values[:, None] - self._members.mean[rows]) / self._deviation[rows]
        similarities: Array = np.exp(-distance)
        return similarities

    def _evidence(self, values: Array) -> Array:
        total = (self._similarities(values, slice(None)) * self.weights).sum(2)
        evidence: Array = total / (self.weights.sum(1) + 1e-300) - self.threshold
        return evidence

    def _tune(self, row: int, members: Array, others: Array) -> None:
        """Rewards the channels on which a member beats the other objects, and punishes the rest."""
        if len(others):
            rows = slice(row, row + 1)
            rival = self._similarities(others, rows)[:, 0].max(0)
            for wins in self._similarities(members, rows)[:, 0] > rival:
                self._tuning[row] += np.where(wins | ~wins.any(), 1, -1)

    def referent(self, percept: Percept, among: int, concepts: Sequence[str]) -> int | None:
        margins = self.read(percept).margins
        fits = self.fits(percept, concepts)
        candidates = [i for i, fit in enumerate(fits) if fit > 0 and among >> i & 1]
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
    repertoire = new_repertoire(
        [channel.name for channel in perception.channels], perception.threshold
    )
    repertoire.categories = {n: e.concepts for n, e in entities.items() if isinstance(e, Category)}
    for group in (*perception.rivals, *repertoire.categories.values()):
        if unknown := [name for name in group if name not in concepts]:
            raise ValueError(f"{unknown[0]} is in a category or among rivals, but is no concept")
    repertoire.restore(perception, concepts)
    for name, entity in entities.items():
        if isinstance(entity, Relation):
            repertoire.relations.restore(name, entity)
    return repertoire
