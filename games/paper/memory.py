"""The games that a learner remembers, and the words in which it hears and gives answers."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from math import log2
from typing import Any

from fcg.logic import Network, Text
from fcg.logic.terms import NUMBER
from games.answer_words import ANSWER_WORDS, answer_words
from games.paper.constructions import Shape
from games.paper.inventory import Inventory
from games.world import World

SPAN = 150  # games are kept for each word, so that rare words keep theirs for longer


@dataclass(eq=False, slots=True)
class Episode:
    tokens: tuple[str, ...]
    scene: Any
    answer: str  # the tutor's word
    forgotten: bool = False
    repeated: bool = False
    notes: dict[Hashable, Any] = field(default_factory=dict)  # what has been worked out about it


class Memory:
    def __init__(self) -> None:
        self._by_word: dict[str, deque[Episode]] = {}
        self._by_place: dict[tuple[int, int, str], deque[Episode]] = {}
        self._by_length: dict[int, deque[Episode]] = {}
        self._by_answer: dict[str, deque[Episode]] = {}
        self._by_question: dict[tuple[str, ...], deque[Episode]] = {}

    def add(self, episode: Episode) -> Episode:
        """Returns the game as remembered. One that only repeats another is no new evidence."""
        scene, said = episode.scene, (episode.tokens, episode.answer)
        for known in self._shortest_file(episode.tokens):
            if (
                known.scene is scene
                and (known.tokens, known.answer) == said
                and not known.forgotten
            ):
                known.repeated = True
                return known
        length = len(episode.tokens)
        _file(self._by_length, length, episode)
        _file(self._by_answer, episode.answer, episode)
        for word in dict.fromkeys(episode.tokens):
            _file(self._by_word, word, episode)
        for place, word in enumerate(episode.tokens):
            _file(self._by_place, (length, place, word), episode)
        return episode

    def add_by_question(self, episode: Episode, span: int) -> None:
        self._by_question.setdefault(episode.tokens, deque(maxlen=span)).append(episode)

    def of_question(self, tokens: tuple[str, ...]) -> list[Episode]:
        return list(self._by_question.get(tokens, ()))

    def with_word(self, word: str) -> Iterator[Episode]:
        """The latest first, as in all that follows."""
        return _latest(self._by_word.get(word, ()))

    def with_answer(self, word: str) -> Iterator[Episode]:
        return _latest(self._by_answer.get(word, ()))

    def fitting(self, shape: Shape) -> Iterator[Episode]:
        """The games whose question has a shape's words in their places."""
        fixed = [(i, word) for i, word in enumerate(shape) if isinstance(word, str)]
        for episode in _latest(self._shortest_file(shape)):
            tokens = episode.tokens
            for i, word in fixed:
                if tokens[i] != word:
                    break
            else:
                yield episode

    def _shortest_file(self, shape: Shape) -> Collection[Episode]:
        length = len(shape)
        files = [
            self._by_place.get((length, i, word), ())
            for i, word in enumerate(shape)
            if isinstance(word, str)
        ]
        return min(files, key=len, default=self._by_length.get(length, ()))


def _file(index: dict[Any, deque[Episode]], key: Any, episode: Episode) -> None:
    try:
        index[key].append(episode)
    except KeyError:
        index[key] = deque([episode], SPAN)


def _latest(episodes: Any) -> Iterator[Episode]:
    return (episode for episode in reversed(episodes) if not episode.forgotten)


class Answers:
    """Answer words, and the topics that they stand for. A topic is a value as the world spells it.

    Numerals and the `shared` words are their own topics; None shares the names of all entities.
    Any other word has a meaning learned as an answer, or else the one that it has in questions.
    """

    def __init__(self, world: World, inventory: Inventory, shared: Collection[str] | None) -> None:
        self._world = world
        self._inventory = inventory
        everything = (world.spell(entity.value) for entity in world.ontology.entities.values())
        self._shared = set(everything if shared is None else shared)
        self._topics = {word: topic for topic, word in answer_words(inventory.grammar).items()}
        self._heard: dict[str, int] = dict.fromkeys(self._topics, 0)
        self._latest: dict[str, str] = {}  # by topic
        self._types: dict[str, str | None] = {}

    def is_given(self, word: str) -> bool:
        return word in self._shared or bool(NUMBER.fullmatch(word))

    def topic(self, word: str) -> str | None:
        if word in self._shared:
            return word
        if word in self._topics:
            return self._topics[word]
        if known := self._inventory.words.get(word):
            entity = max(known, key=self._inventory.score).entity
            return self._world.spell(self._world.ontology.entities[entity].value)
        return word if self.is_given(word) else None

    def word(self, topic: str) -> str | None:
        """The word that the tutor last used for a topic, or else the best guess."""
        if (word := self._latest.get(topic)) and self.topic(word) == topic:
            return word
        words = (*self._heard, topic, *self._inventory.words)
        return next((word for word in words if self.topic(word) == topic), None)

    def hear(self, word: str) -> None:
        self._heard[word] = self._heard.get(word, 0) + 1
        if topic := self.topic(word):
            self._latest[topic] = word

    def heard(self) -> list[str]:
        return list(self._heard)

    def learn(self, word: str, topic: str) -> None:
        self._topics = {w: t for w, t in self._topics.items() if t != topic} | {word: topic}
        entries = [("says", topic, Text(word)) for word, topic in self._topics.items()]
        self._inventory.grammar.networks[ANSWER_WORDS] = Network(entries)

    def surprise(self, word: str) -> float:
        """How many bits it is worth to get this answer right, if one knows what is being asked."""
        rivals = sum(n for other, n in self._heard.items() if self._type(other) == self._type(word))
        return min(3.0, max(0.5, log2((rivals + 2) / (self._heard.get(word, 0) + 1))))

    def _type(self, word: str) -> str | None:
        topic = self.topic(word) or ""
        if topic not in self._types:
            spell, entities = self._world.spell, self._world.ontology.entities.values()
            self._types[topic] = next((e.type for e in entities if spell(e.value) == topic), None)
        return self._types[topic]
