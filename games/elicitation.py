"""The elicitation game: the speaker has an answer in mind, and asks a question that elicits it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import dsl
from fcg import Grammar, InputError, tokenise
from fcg.logic import equivalent
from games.framework import Game, Row
from games.paper import DEFAULT, Learner, Strategy
from games.paper.learner import TEXT
from games.tutor import Ask, GrammarTutor, Listed, ListTutor
from games.world import World, ask

# The paper's six primitives. In any other world the agents have them all.
PRIMITIVES = {"clevr": ("scene", "filter", "unique", "query", "count", "exist")}
MADE_UP_SCENES = 1_000
HELD_OUT = 5  # one scene in so many is kept for the final test


@dataclass(frozen=True)
class Setup:
    """The tutor speaks from `questions` if there are any, and otherwise with its grammar."""

    world: World
    tutor: Grammar | None = None
    questions: Sequence[Listed] = ()
    scenes: Sequence[Any] = ()  # made up, if there are none
    both_roles: bool = True
    strategy: Strategy = DEFAULT
    start: Grammar | None = None
    primitives: Sequence[str] | None = None
    max_size: int = 7
    tests: int = 1_000


class Elicitation(Game):
    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(seed)
        self.setup, world = setup, setup.world
        if setup.tutor is None and (setup.both_roles or not setup.questions):
            raise InputError("the tutor needs a grammar, unless it only asks listed questions")
        scenes = list(
            setup.scenes or (world.make_scene(self.random) for _ in range(MADE_UP_SCENES))
        )
        held = len(scenes) // HELD_OUT
        self.scenes, self.unseen_scenes = scenes[: len(scenes) - held], scenes[len(scenes) - held :]

        primitives = setup.primitives or PRIMITIVES.get(world.name)
        self.tutor = setup.tutor and GrammarTutor(
            setup.tutor, world, primitives, self.random, setup.max_size
        )
        self.listed = ListTutor(setup.questions, world, self.random) if setup.questions else None
        self.words = self.tutor.words if self.tutor else {}
        names = [world.spell(entity.value) for entity in world.ontology.entities.values()]
        self.learner = Learner(
            world,
            Random(self.random.getrandbits(64)),
            setup.strategy,
            primitives,
            [name for name in names if name not in self.words and name not in self.words.values()],
            setup.start,
            setup.tutor.settings if setup.tutor else TEXT,
            setup.max_size,
        )
        if not setup.strategy.reflect:  # in the paper, an answer is a concept that both agents have
            for topic, word in self.words.items():
                self.learner.answers.learn(word, topic)
        self.heard: set[tuple[str, ...]] = set()
        self.expressed: set[Any] = set()

    @property
    def grammar(self) -> Grammar:
        return self.learner.grammar

    def interact(self) -> Row:
        speaks = self.setup.both_roles and self.random.random() < 0.5
        row = self._learner_asks(self.tutor) if speaks and self.tutor else self._tutor_asks()
        return {**row, "constructions": len(self.grammar), **self.learner.inventory.counts}

    def _question(self, scenes: Sequence[Any], fresh: bool = False) -> Ask:
        for _ in range(1_000):
            if self.listed:
                question = self.listed.ask(scenes, self.words)
            elif self.tutor:
                question = self.tutor.ask(self.random.choice(scenes), fresh=fresh)
            if question:
                return question
        raise InputError("the tutor has no question with an answer in these scenes")

    def _tutor_asks(self) -> Row:
        question = self._question(self.scenes)
        reply = self.learner.listen(question.text, question.scene)
        self.learner.learn(reply, question.answer)
        self.heard.add(reply.tokens)
        self.expressed.add(question.meaning)
        return _row("tutor", question.text, question.answer, reply.word)

    def _learner_asks(self, tutor: GrammarTutor) -> Row:
        scene = self.random.choice(self.scenes)
        if (topic := tutor.topic(scene)) is None:
            return self._tutor_asks()
        speech = self.learner.speak(topic, scene)
        answer = tutor.answer(speech.text, scene) if speech else None
        self.learner.align(speech, answer == topic)
        said = self.words.get(topic, topic), answer and self.words.get(answer, answer)
        return _row("learner", speech.text if speech else "", *said)

    def evaluate(self) -> dict[str, Any]:
        """The frozen learner, and its grammar as saved and loaded again, on what it has not met."""
        saved = dsl.loads(dsl.dumps(self.grammar))
        measures: dict[str, Any] = {}
        if questions := self._unseen_questions():
            world, listen = self.setup.world, self.learner.listen
            measures["unseen questions"] = len(questions)
            measures["answered"] = _share(
                listen(q.text, q.scene).word == q.answer for q in questions
            )
            measures["answered by the saved grammar"] = _share(
                ask(saved, q.text, q.scene, world).answer == q.topic for q in questions
            )
        if self.tutor and self.setup.tests and self.setup.both_roles:
            measures |= self.evaluate_speech(self.tutor, saved)
        return measures

    def _unseen_questions(self) -> list[Ask]:
        found: list[Ask] = []
        for _ in range(10 * self.setup.tests if self.unseen_scenes else 0):
            question = self._question(self.unseen_scenes, fresh=True)
            if tuple(tokenise(question.text, self.grammar.settings)) not in self.heard:
                found.append(question)
                if len(found) == self.setup.tests:
                    break
        return found

    def evaluate_speech(self, tutor: GrammarTutor, saved: Grammar) -> dict[str, Any]:
        """The learner formulates the tutor's meanings, first those that it has never heard."""
        meanings = tutor.askable(self.scenes[:MADE_UP_SCENES])
        self.random.shuffle(meanings)
        meanings.sort(key=self.expressed.__contains__)
        del meanings[self.setup.tests :]
        recovered = []
        for meaning in meanings:
            text = saved.formulate(meaning).text
            heard = tutor.grammar.comprehend(text).meaning if text else None
            recovered.append(heard is not None and equivalent(heard, meaning))
        return {
            "unseen meanings": sum(meaning not in self.expressed for meaning in meanings),
            "meanings recovered": _share(recovered),
        }


def _row(speaker: str, question: str, topic: str, answer: str | None) -> Row:
    return {
        "speaker": speaker,
        "question": question,
        "topic": topic,
        "answer": answer or "",
        "success": int(answer == topic),
    }


def _share(outcomes: Any) -> float:
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)
