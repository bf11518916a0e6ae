"""The elicitation game: the speaker has an answer in mind, and asks a question that elicits it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

import dsl
from fcg import Grammar, InputError, tokenise
from fcg.logic import Network, equivalent
from games import learning, paper
from games.framework import Game, Row
from games.learning.corpus import text_settings
from games.paper import Strategy
from games.paper.learner import TEXT
from games.tutor import Ask, GrammarTutor, Listed, ListTutor
from games.world import World, ask
from irl.trees import depth, to_trees

# The paper's six primitives. In any other world the agents have them all.
PRIMITIVES = {"clevr": ("scene", "filter", "unique", "query", "count", "exist")}
UNLEARNED = "unlearned.json"
DEEPER = 4  # primitives that the questions of the last test may have beyond those of the games
MADE_UP_SCENES = 1_000
MAX_TESTS = 1_000
ASKABLE_IN = 200  # scenes, in which the meanings for the test of speaking are sought
HELD_OUT = 5  # one scene in so many is kept for the final test


@dataclass(frozen=True)
class Setup:
    """The tutor speaks from `questions` if there are any, and otherwise with its grammar."""

    world: World
    tutor: Grammar | None = None
    questions: Sequence[Listed] = ()
    scenes: Sequence[Any] = ()  # made up, if there are none
    both_roles: bool = True
    paper: Strategy | None = None  # for the paper's learner, in place of the default one
    start: Grammar | None = None
    primitives: Sequence[str] | None = None
    max_size: int = 7
    tests: int | None = None  # by default a fifth of the games, up to `MAX_TESTS`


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

        self.primitives = primitives = setup.primitives or PRIMITIVES.get(world.name)
        self.tutor = setup.tutor and GrammarTutor(
            setup.tutor, world, primitives, self.random, setup.max_size
        )
        self.listed = ListTutor(setup.questions, world, self.random) if setup.questions else None
        self.words = self.tutor.words if self.tutor else {}
        names = [world.spell(entity.value) for entity in world.ontology.entities.values()]
        shared = [x for x in names if x not in self.words and x not in self.words.values()]
        random = Random(self.random.getrandbits(64))
        like = setup.tutor.settings if setup.tutor else TEXT
        self.learner: Any  # either kind, which play by the same methods
        if setup.paper:
            self.learner = paper.Learner(
                world, random, setup.paper, primitives, shared, setup.start, like, setup.max_size
            )
            for topic, word in self.words.items():  # in the paper, both agents have the answers
                self.learner.answers.learn(word, topic)
        else:
            if not setup.tutor:
                like = text_settings([question.text for question in setup.questions])
            self.learner = learning.Learner(
                world, self.scenes, like, random, primitives, shared, setup.start
            )
            if odd := next((q for q in setup.questions if not self.learner.can_take(q.text)), None):
                raise InputError(f'the question "{odd.text[:40]}..." {self.learner.UNUSABLE}')
        self.heard: set[tuple[str, ...]] = set()
        self.expressed: set[Any] = set()
        self._used: set[str] = set()

    def _depth(self, meaning: Network) -> int:
        ontology = self.setup.world.ontology
        return max([depth(tree, ontology) for tree in to_trees(meaning, ontology)], default=0)

    @property
    def grammar(self) -> Grammar:
        grammar: Grammar = self.learner.grammar
        return grammar

    @property
    def tests(self) -> int:
        """The size of each part of the final test."""
        usual = min(MAX_TESTS, self.played // 5 + 1)
        return usual if self.setup.tests is None else self.setup.tests

    def interact(self) -> Row:
        speaks = self.setup.both_roles and self.random.random() < 0.5
        row = self._learner_asks(self.tutor) if speaks and self.tutor else self._tutor_asks()
        return {**row, **self.learner.counts}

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
        self._used = set(self.tutor.used if self.tutor else ())  # in the games, not in the test
        saved = dsl.loads(dsl.dumps(self.grammar)) if self.setup.paper else self.grammar
        measures: dict[str, Any] = {}
        if questions := self._unseen_questions():
            world, listen = self.setup.world, self.learner.listen
            measures["unseen questions"] = len(questions)
            measures["answered"] = _share(
                listen(q.text, q.scene).word == q.answer for q in questions
            )
            right = [ask(saved, q.text, q.scene, world).answer == q.topic for q in questions]
            measures["answered by the saved grammar"] = _share(right)
            if not self.setup.paper:
                kinds = self.learner.novelty([self.learner.units(q.text) for q in questions])
                shapes = [x for x, kind in zip(right, kinds, strict=True) if kind == "new shapes"]
                measures |= _apart("new shapes", shapes)
        if not self.setup.paper and self.tutor and self.tests and not self.listed:
            deeper = self._deeper_questions(self.tutor)
            right = [
                ask(saved, q.text, q.scene, self.setup.world).answer == q.topic for q in deeper
            ]
            measures |= _apart("deeper questions", right)
        if self.tutor and self.tests and self.setup.both_roles:
            measures |= self.evaluate_speech(self.tutor, saved)
        return measures

    def _unseen_questions(self) -> list[Ask]:
        found: list[Ask] = []
        settings = self.grammar.settings
        for _ in range(10 * self.tests if self.unseen_scenes else 0):
            question = self._question(self.unseen_scenes, fresh=True)
            if tuple(tokenise(question.text, settings)) not in self.heard:
                found.append(question)
                if len(found) == self.tests:
                    break
        return found

    def _deeper_questions(self, tutor: GrammarTutor) -> list[Ask]:
        """Those that nest more deeply than any that was heard, from a tutor with more room."""
        setup, random = self.setup, Random(self.seed)
        heard = max(map(self._depth, self.expressed), default=0)
        if not (tutor.outlines.are_nested and self.unseen_scenes):
            return []
        bolder = GrammarTutor(
            tutor.grammar, setup.world, self.primitives, random, setup.max_size + DEEPER
        )
        scenes = self.unseen_scenes[:100]
        asked = (bolder.ask(random.choice(scenes)) for _ in range(3 * self.tests))
        deeper = (q for q in asked if q and q.meaning and self._depth(q.meaning) > heard)
        return list(islice(deeper, self.tests))

    def files(self) -> dict[str, str]:
        """What never came up and, for a learner that can tell, what it could not learn."""
        said = {p[0] for meaning in self.expressed for p in meaning or ()}
        gaps: dict[str, Any] = {}
        if self.tutor and not self.listed:
            names = [cxn.name for cxn in self.tutor.grammar]
            gaps["constructions"] = [name for name in names if name not in self._used]
        if None not in self.expressed:
            gaps["primitives"] = [x for x in self.setup.world.ontology.primitives if x not in said]
        files = {}
        if not self.setup.paper:
            files["grammar.cxn"] = self.learner.findings.text
            gaps.setdefault("primitives", learning.unused_primitives(self.learner))
            gaps["shortfalls"] = [x._asdict() for x in learning.shortfalls(self.learner)]
        return {**files, UNLEARNED: json.dumps(gaps, indent=1, ensure_ascii=False)}

    def evaluate_speech(self, tutor: GrammarTutor, saved: Grammar) -> dict[str, Any]:
        """The learner formulates the tutor's meanings, first those that it has never heard."""
        meanings = tutor.askable(self.scenes[:ASKABLE_IN])
        self.random.shuffle(meanings)
        meanings.sort(key=self.expressed.__contains__)
        del meanings[self.tests :]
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


def _apart(name: str, outcomes: Sequence[bool]) -> dict[str, Any]:
    return {name: len(outcomes), f"{name} answered": _share(outcomes)} if outcomes else {}


def _share(outcomes: Any) -> float:
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)
