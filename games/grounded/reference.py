"""The reference game: the tutor says one word for an object, and the learner points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, Protocol

from fcg import Grammar, InputError, Settings
from games.clevr.scene import ATTRIBUTES, Scene
from games.elicitation import HELD_OUT, PRIMITIVES
from games.framework import Game, Row
from games.grounded.agent import Agent, Design, Reference
from games.grounded.learner import GroundedLearner
from games.grounded.paper import PaperLearner
from games.grounded.tables import Table
from games.paper.learner import TEXT
from irl.repertoire import Percept

RELATING = 1 / 3  # the share of games that are about a relation, where the tutor teaches those


class Tutor(Protocol):
    def refer(self, random: Random) -> Reference: ...


class SceneTutor:
    """Picks an object that has a value which no other has, then one such value.

    With `relations`, it may pick a landmark and a relation that just one object has to it.
    """

    def __init__(
        self,
        scenes: Iterable[tuple[Scene, Percept]],
        spell: Callable[[str], str] = str,
        relations: bool = False,
    ) -> None:
        self._choices: list[list[list[Reference]]] = []
        self._relating: list[Reference] = []
        for scene, percept in scenes:
            topics: dict[int, list[Reference]] = {}
            for value in (value for values in ATTRIBUTES.values() for value in values):
                if scene.having[value].bit_count() == 1:
                    topic = scene.having[value].bit_length() - 1
                    topics.setdefault(topic, []).append(Reference(percept, spell(value), topic))
            if topics:
                self._choices.append(list(topics.values()))
            self._relating += [
                Reference(percept, spell(relation), related.bit_length() - 1, landmark)
                for relation, rows in (scene.related.items() if relations else ())
                for landmark, related in enumerate(rows)
                if related.bit_count() == 1
            ]
        if not self._choices:
            raise InputError("the tutor needs scenes in which a size, colour, material or shape"
                             " singles out an object")  # fmt: skip

    def refer(self, random: Random) -> Reference:
        if self._relating and random.random() < RELATING:
            return random.choice(self._relating)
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


def new_agent(
    channels: tuple[str, ...],
    design: Design,
    random: Random,
    like: Settings = TEXT,
    primitives: Sequence[str] = PRIMITIVES["clevr"],
) -> Agent:
    kind = PaperLearner if design.paper else GroundedLearner
    return kind(channels, design, random, like, primitives)


class ReferenceGame(Game):
    """`examiner` refers to objects that are kept from the learner until it is frozen."""

    def __init__(self, seed: int, agent: Agent, tutor: Tutor, examiner: Tutor, tests: int) -> None:
        super().__init__(seed)
        self.agent = agent
        self.tutor = tutor
        self.examiner = examiner
        self.tests = tests

    @property
    def grammar(self) -> Grammar:
        return self.agent.grammar

    def files(self) -> dict[str, str]:
        return {"grammar.cxn": self.agent.text}

    def interact(self) -> Row:
        scene, word, topic, landmark = reference = self.tutor.refer(self.random)
        pointed = self.agent.point(word, scene, landmark)
        self.agent.see_topic(reference)
        return self._row(word, topic, pointed)

    def _row(self, utterance: str, topic: object, answer: object) -> Row:
        return {
            "utterance": utterance,
            "topic": str(topic),
            "answer": "" if answer is None else str(answer),
            "success": int(answer == topic),
            **self.agent.counts,
        }

    def evaluate(self) -> dict[str, Any]:
        tests = [self.examiner.refer(self.random) for _ in range(self.tests)]
        right = sum(self.agent.point(x.word, x.scene, x.landmark) == x.topic for x in tests)
        return {"frozen games": len(tests), "pointed rightly": right / len(tests)}


def table_game(table: Table, design: Design, tests: int, seed: int) -> ReferenceGame:
    """A fifth of the rows, drawn evenly from each combination of labels, is kept for the test."""
    random = Random(f"{seed} rows")
    rows = random.sample(range(len(table.values)), len(table.values))
    rows.sort(key=lambda row: [column[row] or "" for column in table.labels.values()])
    unseen = rows[HELD_OUT - 1 :: HELD_OUT]
    agent = new_agent(table.channels, design, random)
    if missing := [name for name in agent.repertoire.channels if name not in table.channels]:
        raise InputError(f'the table lacks the channel "{missing[0]}" of the earlier concepts')
    columns = [table.channels.index(name) for name in agent.repertoire.channels]
    table = table._replace(values=table.values[:, columns])
    tutor = TableTutor(table, sorted(set(rows) - set(unseen)))
    return ReferenceGame(seed, agent, tutor, TableTutor(table, unseen), tests)
