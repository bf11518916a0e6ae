"""The default grounded learner: the learner of `games.learning`, in a world of its own making.

The reference game gives it concepts and relations, each with a word. When the questions begin, the
concepts that exclude one another become categories, such as colour. It is then where a learner of
symbolic scenes starts, but for knowing some words, and for senses that can err.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice
from random import Random

import dsl
from fcg import Grammar, Settings
from fcg.logic import rename
from games.grounded.agent import Agent, Design, Reference
from games.grounded.induction import Exclusivity, categorise, clusters
from games.grounded.primitives import update
from games.grounded.refinement import confidence, lessons
from games.grounded.repertoire import Lesson
from games.grounded.saving import of_questions, with_concepts
from games.learning import Learner
from games.learning.analyses import Analysis
from games.learning.learner import Reply
from games.paper.constructions import KINDS, LEXICAL
from irl.trees import Tree

REGROUP = 250  # games of a kind, after which concepts are grouped; and again at each doubling
BATCH = 100  # games whose lessons are taken in together, so that the readings of scenes last
SURE = 0.75  # the confidence in its senses that it needs to learn grammar from a question
RENEWAL = 60  # questions of a new kind, after which it tries to ask one; and at each doubling
LINKED = 6_000  # questions in which the slots of words are looked up


class GroundedLearner(Agent):
    """`like` says how text is split. Questions may have these `primitives`."""

    def __init__(
        self,
        channels: tuple[str, ...],
        design: Design,
        random: Random,
        like: Settings,
        primitives: Sequence[str],
    ) -> None:
        super().__init__(channels, design)
        self.learner: Learner | None = None
        self._random, self._like, self._primitives = random, like, primitives
        self._earlier = design.start and of_questions(design.start)
        self._given = dict(self.repertoire.categories)  # the earlier grammar names these
        self._truth_words: Mapping[str, str] = {}
        self._lessons: list[Lesson] = []
        self._references = self._answers = 0
        self._phase_began = 0  # how many answers it had heard then

    def see_topic(self, reference: Reference) -> None:
        super().see_topic(reference)
        self._references += 1
        if _is_doubling(self._references, REGROUP):
            self._regroup()

    def _regroup(self) -> list[list[str]]:
        """Finds the groups of concepts that exclude one another, and lets them compete."""
        if not self.repertoire.rows:
            return []
        exclusive = Exclusivity(self.repertoire, self.recent)
        groups = exclusive.groups()
        self.repertoire.compete(filter(exclusive.partitions, groups))
        return groups

    def begin_questions(self, truth_words: Mapping[str, str], may_query: bool) -> None:
        self._truth_words = truth_words
        if self.learner is None:
            self._categorise()
        self._phase_began = self._answers

    def _categorise(self) -> None:
        """What was read with other categories would mislead, so a change starts a new learner."""
        repertoire, before = self.repertoire, self.repertoire.categories
        repertoire.categories = dict(self._given)
        categorise(repertoire, self._regroup())
        if self.learner and repertoire.categories == before:
            return
        for name in before:
            self.world.ontology.entities.pop(name, None)
        update(self.world.ontology, repertoire)
        heard = list(self.learner.memory.examples) if self.learner else []
        words = {word: topic for topic, word in self._truth_words.items()}
        self.learner = learner = Learner(
            self.world, list(dict.fromkeys(self.recent)), self._like, self._random,
            self._primitives, None, self._earlier,
        )  # fmt: skip
        learner.tell({name: name for name in self.repertoire.words} | words)
        for example in heard:
            learner.hear(example.text, example.scene, example.answer)
        if heard:
            learner.reflect()

    def hear_answer(self, reply: Reply, answer: str) -> None:
        assert self.learner
        taught: list[Lesson] = []
        if reply.ranking and (topic := self.learner.answers.topic(answer)):
            analysis = reply.ranking[0][1]
            if reply.word == answer or all(x.hypothesis.is_proven for x in analysis.nodes()):
                taught = lessons(self.repertoire, reply.scene, _program(analysis), topic)
        # If every construction is well tried, a plausible wrong answer is the senses' fault.
        is_slip = bool(taught) and reply.word != answer
        if not is_slip and self._trusts_senses(reply, answer):
            self.learner.learn(reply, answer)
        self._lessons += taught if self.refines else []
        self.recent.append(reply.scene)
        self._answers += 1
        if not self._answers % BATCH:
            self.repertoire.learn(self._lessons)
            self._lessons = []
        if self._phase_began and _is_doubling(self._answers - self._phase_began, RENEWAL):
            self.learner.renew_speech()
        if _is_doubling(self._answers, REGROUP):
            self._categorise()

    def _trusts_senses(self, reply: Reply, answer: str) -> bool:
        """An answer about objects that it may have misjudged would refute right constructions."""
        if self.repertoire.read(reply.scene).is_certain:
            return True
        words = self.grounded_words()
        named = {words.get(token, "") for token in reply.tokens}
        concepts = [concept for concept in self.repertoire.rows if concept in named]
        return confidence(self.repertoire, reply.scene, concepts, answer) > SURE

    def program(self, reply: Reply) -> Tree | None:
        return _program(reply.ranking[0][1]) if reply.ranking else None

    def grounded_words(self) -> dict[str, str]:
        names = self.repertoire.words
        words = {name: name for name in names}
        for one in self.learner.reader.hypotheses if self.learner else ():
            if one.is_word and one.uses and one.program in names:
                words[one.skeleton.show()] = one.program
        return words

    def links(self) -> dict[str, list[str]]:
        """A slot is that of a phrase, within one kind of question."""
        rows = self.repertoire.rows
        slots = {word: set[str]() for word, name in self.grounded_words().items() if name in rows}
        found = list(self.learner.memory.examples.values()) if self.learner else []
        readings = [x.reading for x in found if x.reading]
        for reading in islice(readings, 0, None, len(readings) // LINKED + 1):
            question = reading.hypothesis.skeleton.show()
            for phrase in reading.nodes():
                for part in phrase.parts:
                    if (word := part.hypothesis.skeleton.show()) in slots:
                        slots[word].add(f"{phrase.hypothesis.skeleton.show()} in {question}")
        return {word: sorted(own) for word, own in slots.items()}

    def clusters(self) -> list[list[str]]:
        if not self.repertoire.rows:
            return []
        exclusive = Exclusivity(self.repertoire, self.recent)
        return clusters(self.links(), self.grounded_words(), self.design.tau, exclusive)

    @property
    def counts(self) -> dict[str, int]:
        if self.learner:
            return self.learner.counts
        words = len(self.repertoire.words)
        return {
            "constructions": len(self._earlier or ()) or words,
            **dict.fromkeys(KINDS, 0),
            LEXICAL: words,
        }

    @property
    def grammar(self) -> Grammar:
        return dsl.loads(self.text)

    @property
    def text(self) -> str:
        if self.learner:
            found = self.learner.findings
            return with_concepts(found.text, found.grammar, self.repertoire)
        settings = Settings(world=self.world.name, fold_case=True)
        grammar = self._earlier or Grammar("learned", (), settings)
        return with_concepts(dsl.dumps(grammar), grammar, self.repertoire)


def _is_doubling(count: int, first: int) -> bool:
    return not count % first and (count // first).bit_count() == 1


def _program(analysis: Analysis) -> Tree:
    parts = zip(analysis.hypothesis.slots, map(_program, analysis.parts), strict=True)
    return rename(analysis.hypothesis.program, dict(parts))
