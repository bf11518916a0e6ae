"""The naming game: a population agrees on a name for each object, with no one in charge."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import dsl
from fcg import Grammar
from games.framework import Game, Row, entrench, mend, repairs

NAME = """(def-fcg-cxn {word}-{thing}-cxn
  (<- (?name (HASH meaning ((object {thing}))) -- (HASH form ((string ?name "{word}")))))
  :attributes (:word {word} :thing {thing}))"""


@dataclass(frozen=True)
class Parameters:
    agents: int = 10
    objects: int = 10
    step: float = 0.1


class Agent:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.grammar = Grammar("names")

    def adopt(self, word: str, thing: str) -> str:
        (cxn,) = dsl.loads(NAME.format(word=word, thing=thing))
        if cxn.name not in self.grammar:
            self.grammar.add(cxn)
        return word

    def name(self, thing: str) -> str | None:
        return self.grammar.formulate([("object", thing)]).text

    def point(self, word: str) -> str | None:
        meaning = self.grammar.comprehend(word).meaning
        return str(meaning[0][1]) if meaning else None

    def align(self, word: str, thing: str, success: bool, step: float) -> None:
        """Lateral inhibition: success strengthens a name, and weakens its rivals."""
        for cxn in list(self.grammar):
            same = cxn.attributes["word"] == word, cxn.attributes["thing"] == thing
            change = step if success and all(same) else -step
            if (any(same) if success else all(same)) and not entrench(
                self.grammar, cxn.name, change
            ):
                self.grammar.remove(cxn.name)


def has_no_name(agent: Agent, thing: str) -> str | None:
    return None if agent.name(thing) else "no name"


@repairs("no name")
def invent(agent: Agent, thing: str) -> str:
    choose = agent.random.choice
    return agent.adopt("".join(choose("bdfgklmnprstvz") + choose("aeiou") for _ in range(3)), thing)


class Naming(Game):
    def __init__(self, parameters: Parameters, seed: int) -> None:
        super().__init__(seed)
        self.step = parameters.step
        self.agents = [Agent(self.random) for _ in range(parameters.agents)]
        self.things = [f"object-{i}" for i in range(1, parameters.objects + 1)]

    @property
    def grammar(self) -> Grammar:
        return self.agents[0].grammar

    def interact(self) -> Row:
        speaker, listener = self.random.sample(self.agents, 2)
        topic = self.random.choice(self.things)
        word = speaker.name(topic) or mend(speaker, topic, [has_no_name], [invent])
        success = listener.point(word) == topic
        speaker.align(word, topic, success, self.step)
        if success:
            listener.align(word, topic, success, self.step)
        else:
            listener.adopt(word, topic)
        size = sum(len(agent.grammar) for agent in self.agents) / len(self.agents)
        return {"topic": topic, "word": word, "success": int(success), "constructions": size}
