"""What may stand in a slot: words, phrases, and the verbs that evidence puts in a class."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random
from typing import NamedTuple, TypeAlias

from fcg.logic import Text

# A symbol is a lemma, which is inflected where it stands for a verb. A `Text` is used as it is.
FillerText: TypeAlias = str
FillerRow: TypeAlias = tuple[FillerText, ...]
Usable: TypeAlias = Callable[[str], bool]


class Member(NamedTuple):
    strength: float = 1.0  # of the evidence that it belongs, from 0 to 1
    frequency: float = 1.0  # with which it is drawn


def plain(filler: FillerText) -> str:
    return filler.value if isinstance(filler, Text) else filler


class Fillers:
    """The rows of fillers that some slots may take together."""

    def __init__(self, slots: tuple[str, ...], rows: Mapping[FillerRow, Member]) -> None:
        self.slots, self._rows = slots, dict(rows)
        self._strengths = {plain(row[0]).lower(): m.strength for row, m in rows.items()}
        self._urns: dict[Usable, tuple[list[FillerRow], list[float]]] = {}

    def verbs(self) -> list[str]:
        return [self._verb(row) for row in self._rows] if "verb" in self.slots else []

    def strength(self, lemma: str) -> float:
        """0 for what is not among the first slot's fillers."""
        return self._strengths.get(lemma, 0.0)

    def draw(self, random: Random, usable: Usable) -> tuple[FillerRow, float] | None:
        """A row whose verb is usable, if there is one, and its strength."""
        if usable not in self._urns:
            rows = [r for r in self._rows if "verb" not in self.slots or usable(self._verb(r))]
            self._urns[usable] = rows, list(accumulate(self._rows[r].frequency for r in rows))
        rows, weights = self._urns[usable]
        if not rows:
            return None
        (row,) = random.choices(rows, cum_weights=weights)
        return row, self._rows[row].strength

    def _verb(self, row: FillerRow) -> str:
        return plain(row[self.slots.index("verb")]).lower()
