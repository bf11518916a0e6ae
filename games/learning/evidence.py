"""What the learner goes by: questions with their answers, and what it is worth to get one right.

Everything is measured in bits. Without a grammar, an answer costs what its frequency among answers
of its type says: about one bit for "yes", and three for "red". A right program saves those bits,
and a wrong one costs more, since the grammar must then plead that the tutor has erred.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log2
from typing import Any, TypeAlias

from fcg.logic.terms import NUMBER
from games.world import World

# A question's tokens or, on character form, its characters.
Units: TypeAlias = tuple[str, ...]

NOISE = 0.1  # the share of answers that may be wrong for no reason
MISS = -log2(NOISE)  # what a wrong answer costs
SYMBOL = 3.0  # what it costs to write a construction, and each primitive or entity in it


@dataclass(eq=False, slots=True)
class Example:
    units: Units
    scene: Any
    answer: str  # the tutor's word
    number: int  # in the order of hearing
    text: str = ""


class Answers:
    """Answer words, and the topics that they stand for. A topic is a value as the world spells it.

    Numerals and the `shared` words are their own topics; None shares the names of all entities.
    Any other word has to be learned.
    """

    def __init__(self, world: World, shared: Collection[str] | None = None) -> None:
        self._world = world
        self._shared = set(self._entities() if shared is None else shared)
        self.learned: dict[str, str] = {}  # the topic of each word
        self._heard: Counter[str] = Counter()
        self._worths: dict[str, float] = {}

    def _entities(self) -> dict[str, str]:
        """The type of each entity, by its spelling."""
        return {self._world.spell(e.value): e.type for e in self._world.ontology.entities.values()}

    def hear(self, word: str) -> None:
        self._heard[word] += 1
        self._worths = {}

    def is_given(self, word: str) -> bool:
        return word in self._shared or bool(NUMBER.fullmatch(word))

    def topic(self, word: str) -> str | None:
        if word in self._shared:
            return word
        return self.learned.get(word) or (word if self.is_given(word) else None)

    def word(self, topic: str) -> str | None:
        """The word that was last learned for a topic, or else the topic's own."""
        learned = (word for word, known in reversed(self.learned.items()) if known == topic)
        return next(learned, topic if self.is_given(topic) else None)

    def learn(self, word: str, topic: str) -> None:
        self.learned.pop(word, None)
        self.learned[word] = topic
        self._worths = {}

    def is_right(self, value: Any, example: Example) -> bool:
        return value is not None and self._world.spell(value) == self.topic(example.answer)

    def worth(self, example: Example) -> float:
        """The bits that a right program saves."""
        return self._worths.get(example.answer) or self._weigh().get(example.answer, 1.0)

    def _weigh(self) -> dict[str, float]:
        """An answer's chance is that of guessing it, if one knows its type."""
        types, totals = self._entities(), Counter[str | None]()
        kinds = {word: types.get(self.topic(word) or "") for word in self._heard}
        for word, count in self._heard.items():
            totals[kinds[word]] += count
        chances = {word: (n + 1) / (totals[kinds[word]] + 2) for word, n in self._heard.items()}
        self._worths = {word: log2((1 - NOISE) / x + NOISE) for word, x in chances.items()}
        return self._worths


def segmented(units: Units, lexicon: Mapping[Units, Any]) -> Iterator[Units]:
    """The longest known word at each place, or else the one unit."""
    lengths, start = sorted({len(form) for form in lexicon}, reverse=True), 0
    while start < len(units):
        words = (units[start : start + length] for length in lengths)
        yield (piece := next(filter(lexicon.__contains__, words), units[start : start + 1]))
        start += len(piece)


def contains(units: Sequence[object], form: Units) -> bool:
    return any(units[i : i + len(form)] == form for i in range(len(units)))
