"""Tutors: one that speaks with a grammar, and one that draws on a list of questions."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from fcg import Grammar, InputError
from fcg.logic import Network
from games.answer_words import answer_words
from games.framework import rescored
from games.outlines import Outlines
from games.world import World, ask
from irl import Program
from irl.trees import Evaluator, Tree, constants

MAX_WORDINGS = 100
# A meaning with n remembered wordings is formulated afresh with the chance VARIETY / (VARIETY + n).
VARIETY = 4


class Ask(NamedTuple):
    """The learner may hear only `text`. `topic` is the answer as the world spells it."""

    text: str
    answer: str
    meaning: Network | None
    topic: str
    scene: Any


class GrammarTutor:
    """Asks whatever its primitives can compose and its grammar can formulate."""

    def __init__(
        self,
        grammar: Grammar,
        world: World,
        primitives: Iterable[str] | None,
        random: Random,
        max_size: int = 7,
    ) -> None:
        self.world = world
        self.random = random
        self._styles: dict[Hashable, list[dict[str, float]]] = {}
        self._tables: dict[Any, tuple[Any, dict[str, array[int]]]] = {}
        self._primitives = primitives
        self._max_size = max_size
        self.speak(grammar)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_tables": {}, "_understood": {}}

    def speak(self, grammar: Grammar) -> None:
        """Takes up a grammar, and finds out what can be asked in it."""
        self.grammar = Grammar(grammar.name, grammar, grammar.settings)  # its scores will change
        self.grammar.categories, self.grammar.extensions = grammar.categories, grammar.extensions
        self.words = answer_words(grammar)
        self.outlines = Outlines(self.grammar, self.world, self._primitives, self._max_size)
        self.meanings = self.outlines.meanings()
        if not self.meanings:
            raise InputError(
                f"the tutor {grammar.name} can formulate no question of the world {self.world.name}"
            )
        self._evaluators: dict[Hashable, tuple[list[int], Evaluator]] = {}
        self._named = [set(map(self._spelled, constants(tree))) for tree in self.meanings]
        self._said: dict[int, tuple[Network, list[str]]] = {}
        self.used: set[str] = set()  # the constructions that have come up
        self._unsayable: set[int] = set()
        self._understood: dict[str, Program] = {}
        self._styles, self._tables = {}, {}

    def _spelled(self, entity: Hashable) -> str:
        return self.world.spell(self.world.ontology.entities[entity].value)

    def _answers(self, scene: Any, only: frozenset[str] | None) -> Iterator[tuple[int, Any]]:
        if only not in self._evaluators:
            chosen = [i for i, tree in enumerate(self.meanings) if only is None or tree[0] in only]
            trees = [self.meanings[i] for i in chosen]
            self._evaluators[only] = chosen, Evaluator(trees, self.world.ontology)
        chosen, evaluate = self._evaluators[only]
        return zip(chosen, evaluate(scene), strict=True)

    def _table(self, scene: Any, only: Collection[str] | None) -> dict[str, array[int]]:
        """For each topic, the meanings that have it as their answer without giving it away."""
        key = id(scene), None if only is None else frozenset(only)
        if key not in self._tables:
            if len(self._tables) > 20_000:
                self._tables.clear()
            table: dict[str, array[int]] = {}
            spell, named = self.world.spell, self._named
            for i, value in self._answers(scene, key[1]):
                if value is not None and (topic := spell(value)) not in named[i]:
                    if topic not in table:
                        table[topic] = array("H")
                    table[topic].append(i)
            self._tables[key] = scene, table  # holding the scene keeps its id from being reused
        return self._tables[key][1]

    def askable(self, scenes: Iterable[Any]) -> list[Network]:
        """The meanings that have an answer in at least one of the scenes."""
        found: set[int] = set()
        for scene in scenes:
            found.update(i for i, value in self._answers(scene, None) if value is not None)
        return [self.outlines.network(self.meanings[i]) for i in sorted(found)]

    def topic(self, scene: Any) -> str | None:
        """A random answer among those that a question can have in a scene."""
        topics = list(self._table(scene, None))
        return self.random.choice(topics) if topics else None

    def ask(
        self, scene: Any, only: Collection[str] | None = None, fresh: bool = False
    ) -> Ask | None:
        """A question on a random topic. `only` names the primitives that it may end in."""
        table = self._table(scene, only)
        topics = list(table)
        for _ in range(50 if topics else 0):
            topic = self.random.choice(topics)
            if said := self._say(self.random.choice(table[topic]), fresh):
                return Ask(said[1], self.words.get(topic, topic), said[0], topic, scene)
        return None

    def _say(self, index: int, fresh: bool) -> tuple[Network, str] | None:
        if index in self._unsayable:
            return None
        if index not in self._said:
            self._said[index] = self.outlines.network(self.meanings[index]), []
        meaning, wordings = self._said[index]
        if not fresh and self.random.random() * (VARIETY + len(wordings)) >= VARIETY:
            return meaning, self.random.choice(wordings)
        with rescored(self.grammar, self.random.choice(self._styles_of(index))):
            result = self.grammar.formulate(meaning, seed=self.random.getrandbits(30))
        self.used.update(result.applied if result else ())
        if (text := result.text) is None:
            self._unsayable.add(index)
            return None
        wordings.append(text)
        return meaning, text

    def _styles_of(self, index: int) -> list[dict[str, float]]:
        """For each wording of a simple meaning that ends alike, scores that lead to that wording.

        A seed only breaks ties, and to list all wordings of every meaning would be slow.
        """

        def ending(tree: Tree) -> Hashable:
            return tuple([x for x in tree if type(x) is not tuple])

        key = ending(self.meanings[index])
        if key not in self._styles:
            alike = (self.outlines.network(tree) for tree in self.meanings if ending(tree) == key)
            simple = next(filter(self.grammar.formulate, alike), None)
            results = self.grammar.formulate_all(simple) if simple else ()
            used = [set(result.applied) for result in islice(results, MAX_WORDINGS)] or [set()]
            common = set.intersection(*used)
            self._styles[key] = [
                {name: float(name in names) for name in sorted((names | used[0]) - common)}
                for names in used
            ]
        return self._styles[key]

    def answer(self, question: str, scene: Any) -> str | None:
        """The topic that a question elicits."""
        if question not in self._understood:
            if len(self._understood) > 20_000:
                self._understood.clear()
            first = ask(self.grammar, question, scene, self.world)
            if first.answer is not None:
                self._understood[question] = Program(
                    first.comprehension.meaning or (), self.world.ontology
                )
            return first.answer
        values = self._understood[question].answers(scene)
        return self.world.spell(values[0]) if len(values) == 1 else None


class Listed(NamedTuple):
    """A question with a meaning, or else with its own scene and its answer there."""

    text: str
    meaning: Network | None
    scene: Any = None
    answer: str | None = None


class ListTutor:
    """Asks the questions of a list. With a grammar it can also answer the learner's."""

    def __init__(self, questions: Sequence[Listed], world: World, random: Random) -> None:
        self.questions = questions
        self.world = world
        self.random = random
        self._programs: dict[Network, Program] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_programs": {}}

    def ask(self, scenes: Sequence[Any], words: dict[str, str], tries: int = 200) -> Ask | None:
        """A random question, in its own scene or in a random one where it is defined."""
        text, meaning, scene, answer = self.random.choice(self.questions)
        if meaning is None:
            topic = next((topic for topic, word in words.items() if word == answer), answer)
            return Ask(text, str(answer), None, str(topic), scene)
        if meaning not in self._programs:
            self._programs[meaning] = Program(meaning, self.world.ontology)
        for _ in range(tries):
            scene = self.random.choice(scenes)
            if len(found := self._programs[meaning].answers(scene)) == 1:
                topic = self.world.spell(found[0])
                return Ask(text, words.get(topic, topic), meaning, topic, scene)
        return None
