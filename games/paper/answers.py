"""The words in which the paper's learner hears and gives answers."""

from __future__ import annotations

from collections.abc import Collection

from fcg.logic import Network, Text
from fcg.logic.terms import NUMBER
from games.answer_words import ANSWER_WORDS, answer_words
from games.paper.inventory import Inventory
from games.world import World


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
        self._heard = dict.fromkeys(self._topics)
        self._latest: dict[str, str] = {}  # by topic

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
        self._heard[word] = None
        if topic := self.topic(word):
            self._latest[topic] = word

    def learn(self, word: str, topic: str) -> None:
        self._topics = {w: t for w, t in self._topics.items() if t != topic} | {word: topic}
        entries = [("says", topic, Text(word)) for word, topic in self._topics.items()]
        self._inventory.grammar.networks[ANSWER_WORDS] = Network(entries)
