"""Asking a question that has a given answer."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from random import Random
from typing import Any, NamedTuple

from fcg import Grammar
from fcg.logic import Network
from games.learning.meanings import Meaning
from games.world import World
from irl.trees import Evaluator, Tree, constants, replaced

RECALLED = 50  # ideas that have had the topic as their answer before, which are tried first
MAX_IDEAS = 10_000


class Speech(NamedTuple):
    text: str
    program: Tree


class _Idea(NamedTuple):
    meaning: Meaning
    evaluate: Evaluator
    named: set[str]  # a question that names its own answer is no question


class Speaker:
    """It looks for a meaning among those that it has understood, in whatever scenes. Failing that,
    it puts another entity into one of them."""

    def __init__(
        self, grammar: Grammar, meanings: Iterable[Meaning], world: World, random: Random
    ) -> None:
        self._grammar, self._world, self._random = grammar, world, random
        self._ideas = [self._idea(Meaning(*pair)) for pair in dict(meanings).items()]
        self._known = {idea.meaning.program for idea in self._ideas}
        self._entities: dict[str, list[Hashable]] = {}  # those that it has heard of, by type
        for entity in dict.fromkeys(x for i in self._ideas for x in constants(i.meaning.program)):
            self._entities.setdefault(world.ontology.entities[entity].type, []).append(entity)
        self._varied = 0  # how many of the ideas have had their entities changed
        self._by_topic: dict[str, dict[Tree, _Idea]] = {}
        self._texts: dict[Tree, str | None] = {}

    def _idea(self, meaning: Meaning) -> _Idea:
        ontology, spell = self._world.ontology, self._world.spell
        named = {spell(ontology.entities[x].value) for x in constants(meaning.program)}
        return _Idea(meaning, Evaluator([meaning.program], ontology), named)

    def speak(self, topic: str, scene: Any) -> Speech | None:
        recalled = list(self._by_topic.get(topic, {}).values())
        recalled = self._random.sample(recalled, min(len(recalled), RECALLED))
        start = self._random.randrange(len(self._ideas) + 1)
        for idea in chain(recalled, self._ideas[start:], self._ideas[:start], self._new_ideas()):
            if topic in idea.named or (value := idea.evaluate(scene)[0]) is None:
                continue
            program, network = idea.meaning
            self._by_topic.setdefault(answer := self._world.spell(value), {})[program] = idea
            if answer == topic:
                if program not in self._texts:
                    self._texts[program] = self._grammar.formulate(network).text
                if text := self._texts[program]:
                    return Speech(text, program)
        return None

    def _new_ideas(self) -> Iterator[_Idea]:
        while self._varied < len(self._ideas) < MAX_IDEAS:
            new = [*map(self._idea, self._variants(self._ideas[self._varied].meaning))]
            self._varied += 1
            self._ideas += new
            yield from new

    def _variants(self, meaning: Meaning) -> Iterator[Meaning]:
        named = constants(meaning.program)
        for old in dict.fromkeys(named):
            for new in self._entities[self._world.ontology.entities[old].type]:
                program = replaced(meaning.program, old, new)
                if new not in named and program not in self._known:
                    self._known.add(program)
                    network: list[Any] = [
                        (*p[:3], new) if p[0] == "bind" and p[3] == old else p
                        for p in meaning.network
                    ]
                    yield Meaning(program, Network(network))

    def withdraw(self, speech: Speech) -> None:
        """What was not understood is not said again."""
        self._texts[speech.program] = None
