"""The reference game: the tutor says one word for an object, and the learner points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from fcg import InputError
from games.clevr.scene import ATTRIBUTES, Scene
from games.grounded.tables import Table
from irl.repertoire import Lesson, Percept, Repertoire


class Reference(NamedTuple):
    """The word holds of the topic, and of no other object of the scene."""

    scene: Percept
    word: str
    topic: int


def play_reference(repertoire: Repertoire, reference: Reference, learn: bool = True) -> int | None:
    """What the learner points to. Only then is it shown the topic."""
    scene, word, topic = reference
    pointed = repertoire.point(scene, word)
    if learn:
        others = [i for i in range(len(scene.values)) if i != topic]
        repertoire.learn([Lesson(scene, word, [topic], others)])
    return pointed


class SceneTutor:
    """Picks an object that has a value which no other has, then one such value."""

    def __init__(
        self, scenes: Iterable[tuple[Scene, Percept]], spell: Callable[[str], str] = str
    ) -> None:
        self._choices: list[list[list[Reference]]] = []
        for scene, percept in scenes:
            topics: dict[int, list[Reference]] = {}
            for value in (value for values in ATTRIBUTES.values() for value in values):
                if scene.having[value].bit_count() == 1:
                    topic = scene.having[value].bit_length() - 1
                    topics.setdefault(topic, []).append(Reference(percept, spell(value), topic))
            if topics:
                self._choices.append(list(topics.values()))
        if not self._choices:
            raise InputError("the tutor needs scenes in which a size, colour, material or shape"
                             " singles out an object")  # fmt: skip

    def refer(self, random: Random) -> Reference:
        return random.choice(random.choice(random.choice(self._choices)))


class TableTutor:
    """Picks a label, a row that has it, and two to nine rows that have another in that column."""

    def __init__(self, table: Table, rows: Sequence[int]) -> None:
        self._values = table.values
        self._words: list[tuple[str, list[int], list[int]]] = []
        for column in table.labels.values():
            labelled = [row for row in rows if column[row]]
            for word in dict.fromkeys(filter(None, (column[row] for row in rows))):
                if others := [row for row in labelled if column[row] != word]:
                    self._words.append((word, [r for r in labelled if column[r] == word], others))
        if not self._words:
            raise InputError("the table has too few rows with different labels")

    def refer(self, random: Random) -> Reference:
        word, members, others = random.choice(self._words)
        rows = random.sample(others, min(len(others), random.randint(2, 9)))
        rows.insert(topic := random.randint(0, len(rows)), random.choice(members))
        return Reference(Percept(self._values[rows]), word, topic)
