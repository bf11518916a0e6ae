"""The grounded game: references, and then questions.

In the experiment of Botoko Ekila et al. (2025) three kinds of question come in turn, a phase each.
The default learner takes the questions of a list as they come, in one phase.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from random import Random
from typing import Any

import dsl
from fcg import Construction, Grammar, InputError
from fcg.logic import Term, Text, leaves, rename, variables
from games import clevr
from games.answer_words import answer_words
from games.clevr.scene import ANY_SHAPE, ATTRIBUTES
from games.elicitation import HELD_OUT, MADE_UP_SCENES, PRIMITIVES
from games.framework import Row
from games.grounded import WORLD, repertoire_of
from games.grounded.agent import Design
from games.grounded.primitives import ANYTHING
from games.grounded.reference import ReferenceGame, SceneTutor, new_agent
from games.grounded.sensors import NOISE, features_only, sense
from games.tutor import Ask, GrammarTutor, Listed, ListTutor
from games.world import ask
from irl.trees import Evaluator, Tree, constants

# Each phase of questions, with the primitive that they end in.
QUESTIONS = {"2A": "count", "2B": "exist", "2C": "query"}
PHASES = ("1", *QUESTIONS)
MIXED = "2Q"  # the phase that stands in for those three
SAVED_TESTS = 500
NETWORK_FILE = "networks.json"


@dataclass(frozen=True)
class Setup:
    """Scenes are made up if there are none. `source` names them in messages."""

    tutor: Grammar
    games: int = 20_000
    scenes: Mapping[int, clevr.Scene] = field(default_factory=dict)
    design: Design = field(default_factory=Design)
    noise: float = NOISE
    tests: int = 5_000
    source: str = "the made-up scenes"
    questions: Sequence[Listed] = ()  # asked in place of those that the tutor can formulate
    primitives: Sequence[str] = PRIMITIVES["clevr"]
    both_roles: bool = False

    def checked(self) -> Setup:
        """Raises InputError if the tutor cannot speak of the scenes, or the learner sense them."""
        if 0 < len(self.scenes) < HELD_OUT:
            raise InputError(f"{self.source}: the game needs at least {HELD_OUT} scenes")
        for index, scene in self.scenes.items():
            if missing := [a for thing in scene.objects for a in ATTRIBUTES if a not in thing]:
                raise InputError(
                    f'{self.source}: scene {index}: the tutor needs each object\'s "{missing[0]}"'
                )
        SceneReference(self, 0)
        return self


class SceneReference(ReferenceGame):
    """The reference game on CLEVR scenes, in the words with which the tutor answers questions."""

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup, random, design = setup, Random(f"{seed} scenes"), setup.design
        scenes = setup.scenes or {i: clevr.make_scene(random) for i in range(MADE_UP_SCENES)}
        known = repertoire_of(design.start).channels if design.start else ()
        channels, self.percepts = sense(scenes, setup.noise, seed, known, setup.source)
        self.scenes, indexes = scenes, list(scenes)
        first_unseen = len(indexes) - len(indexes) // HELD_OUT
        self.seen, self.unseen = indexes[:first_unseen], indexes[first_unseen:]
        self.words = words = answer_words(setup.tutor)
        tutor, examiner = (
            SceneTutor(
                [(scenes[i], self.percepts[i]) for i in part],
                lambda v: words.get(v, v),
                "relate" in setup.primitives,
            )
            for part in (self.seen, self.unseen)
        )
        agent = new_agent(channels, design, random, setup.tutor.settings, setup.primitives)
        super().__init__(seed, agent, tutor, examiner, setup.tests)

    def files(self) -> dict[str, str]:
        unseen = {index: self.percepts[index] for index in self.unseen[:1_000]}
        features = features_only(unseen, self.agent.repertoire.channels)
        return {**super().files(), "unseen-scenes.json": features}


class Curriculum(SceneReference):
    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(setup, seed)
        self._indexes = {scene: index for index, scene in self.scenes.items()}
        is_mixed = setup.questions and not setup.design.paper
        self.phases = [MIXED] * len(QUESTIONS) if is_mixed else list(QUESTIONS)
        self.asker: GrammarTutor | dict[tuple[str, bool], ListTutor] = (
            self._list_tutors()
            if setup.questions
            else GrammarTutor(setup.tutor, clevr.WORLD, setup.primitives, self.random)
        )
        self.phase = PHASES[0]
        self.networks: dict[str, dict[str, list[str]]] = {}  # each word's slots, after each phase

    def _list_tutors(self) -> dict[tuple[str, bool], ListTutor]:
        """One for each phase, in the scenes of the game and in those of the test."""
        tutors, unseen = {}, {self.scenes[index] for index in self.unseen}
        for phase, test in product(dict.fromkeys(self.phases), (False, True)):
            listed = [
                question
                for question in self.setup.questions
                if (phase == MIXED or self._ending(question) == QUESTIONS[phase])
                and (question.meaning or (question.scene in unseen) == test)
            ]
            if not listed:
                where = "the last fifth" if test else "the first four fifths"
                raise InputError(f"there is no {_kind(phase)} for {where} of the scenes")
            tutors[phase, test] = ListTutor(listed, clevr.WORLD, self.random)
        return tutors

    def _ending(self, question: Listed) -> str:
        if question.meaning:
            return next((str(p[0]) for p in question.meaning if p[0] in QUESTIONS.values()), "")
        truth = [word for topic in ("yes", "no") for word in (topic, self.words.get(topic))]
        answer = str(question.answer)
        return "count" if answer.isdecimal() else "exist" if answer in truth else "query"

    def files(self) -> dict[str, str]:
        last = {MIXED: self.agent.links()} if self.phase == MIXED else {}
        networks = json.dumps({"version": 1, "after phase": self.networks | last})
        return {**super().files(), NETWORK_FILE: networks}

    def interact(self) -> Row:
        quarter = min(3, (self.played - 1) * 4 // self.setup.games)
        if (phase := [PHASES[0], *self.phases][quarter]) != self.phase:
            self.networks[self.phase], self.phase = self.agent.links(), phase
            truth = {x: word for x, word in self.words.items() if x in ("yes", "no")}
            self.agent.begin_questions(truth, may_query=QUESTIONS.get(phase, "query") == "query")
        speaks = bool(quarter) and self.setup.both_roles and self.random.random() < 0.5
        if quarter:
            index, question = self._question(phase, test=False)
            row = (self._learner_asks if speaks else self._tutor_asks)(index, question)
        else:
            row = super().interact()
        speaker = {"speaker": "learner" if speaks else "tutor"} if self.setup.both_roles else {}
        return {"phase": phase, **speaker, **row, "grounded": len(self.agent.grounded_words())}

    def _tutor_asks(self, index: int, question: Ask) -> Row:
        reply = self.agent.learner.listen(question.text, self.percepts[index])
        self.agent.hear_answer(reply, question.answer)
        return self._row(question.text, question.answer, reply.word)

    def _learner_asks(self, index: int, unasked: Ask) -> Row:
        """Its topic is the answer to a question that the tutor might have asked."""
        learner, answer = self.agent.learner, None
        topic = learner.answers.topic(unasked.answer)
        speech = learner.speak(topic, self.percepts[index]) if topic else None
        if speech and (found := ask(self.setup.tutor, speech.text, unasked.scene).answer):
            answer = self.words.get(found, found)
        learner.align(speech, answer == unasked.answer)
        return self._row(speech.text if speech else "", unasked.answer, answer)

    def _question(self, phase: str, test: bool) -> tuple[int, Ask]:
        indexes = self.unseen if test else self.seen
        for _ in range(1_000):
            scene = self.scenes[self.random.choice(indexes)]
            if isinstance(self.asker, GrammarTutor):
                question = self.asker.ask(scene, {QUESTIONS[phase]})
            else:
                question = self.asker[phase, test].ask([scene], self.words, tries=1)
            if question:
                return self._indexes[question.scene], question
        raise InputError(f"the tutor has no {_kind(phase)} about these scenes")

    def evaluate(self) -> dict[str, Any]:
        """The frozen learner on unseen scenes, with the questions of each phase in turn."""
        agent, saved = self.agent, dsl.loads(self.agent.text)
        world, phases = WORLD.of(saved), list(dict.fromkeys(self.phases))
        right: dict[str, list[bool]] = {phase: [] for phase in phases}
        errors = {"grounding errors": 0, "grammar errors": 0}
        alike = zeros = 0
        for test in range(self.tests):
            index, question = self._question(phase := phases[test % len(phases)], test=True)
            reply = agent.learner.listen(question.text, self.percepts[index])
            right[phase].append(reply.word == question.answer)
            zeros += question.topic == "0"
            if reply.word != question.answer:
                understood = self._would_answer(agent.program(reply), question)
                errors["grounding errors" if understood else "grammar errors"] += 1
            if test < SAVED_TESTS:
                answer = ask(saved, question.text, self.percepts[index], world).answer
                alike += answer in (question.answer, question.topic)
        clusters = agent.clusters()
        return {
            "frozen games": self.tests,
            "answered": sum(map(sum, right.values())) / self.tests,
            **{f"answered in {p}": sum(r) / len(r) for p, r in right.items() if r and p != MIXED},
            "answered by the saved grammar": alike / min(self.tests, SAVED_TESTS),
            "zero counts": zeros,
            **errors,
            "grounded words": len(agent.grounded_words()),
            "word clusters": len(clusters),
            "clusters": clusters,
        }

    def _would_answer(self, program: Tree | None, question: Ask) -> bool:
        """Whether the learner's program gives the answer if it is run with the tutor's senses."""
        names = {self.words.get(str(x), x): x for x in clevr.ONTOLOGY.entities} | {
            ANYTHING: ANY_SHAPE
        }
        for category, concepts in self.agent.repertoire.categories.items():
            meant = {names.get(concept) for concept in concepts}
            for attribute, values in ATTRIBUTES.items():
                if meant <= {*values}:
                    names[category] = attribute
        if program is None or not names.keys() >= {*constants(program)}:
            return False

        def translated(tree: Tree) -> Tree:
            return (tree[0], *map(translated, tree[1:])) if type(tree) is tuple else names[tree]

        (value,) = Evaluator([translated(program)], clevr.ONTOLOGY)(question.scene)
        return str(value) == question.topic


def _kind(phase: str) -> str:
    return "question" if phase == MIXED else f"{QUESTIONS[phase]} question"


def without_synonyms(grammar: Grammar) -> Grammar:
    """Of the one-word constructions that differ in nothing but their word, the first is kept."""
    kept: dict[Term, Construction] = {}
    for cxn in grammar:
        body = cxn.contributing, cxn.conditional
        words = [leaf for leaf in leaves(body) if type(leaf) is Text]
        key: Term = cxn.name
        if len(words) == len(cxn.conditional) == 1:
            numbered = rename(body, {v: ("variable", i) for i, v in enumerate(variables(body))})
            key = tuple(leaf for leaf in leaves(numbered) if leaf != words[0])
        kept.setdefault(key, cxn)
    plain = Grammar(grammar.name, kept.values(), grammar.settings)
    plain.categories, plain.networks = grammar.categories, grammar.networks
    plain.extensions = grammar.extensions
    return plain
