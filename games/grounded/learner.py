"""The default grounded learner: the learner of `games.learning`, in a world of its own making.

The reference game gives it concepts and relations, each with a word. When the questions begin, the
concepts that exclude one another become categories, such as colour. It is then where a learner of
symbolic scenes starts, but for knowing some words, and for senses that can err.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

import dsl
from dsl.language.entities import show_entity
from fcg import Grammar, Settings
from fcg.logic import Var, leaves, rename
from games.grounded.agent import Agent, Design, Reference
from games.grounded.induction import Exclusivity, categorise, clusters
from games.grounded.primitives import update
from games.grounded.refinement import confidence, lessons
from games.grounded.repertoire import Lesson
from games.induction import Inventory, Rule, settings_for
from games.induction.inventory import Entry, entry_of
from games.induction.names import Names
from games.learning import Learner
from games.learning.analyses import Analysis
from games.learning.learner import Reply
from games.paper.constructions import KINDS, LEXICAL
from irl.trees import Tree

REGROUP_EVERY = 250  # games
BATCH = 100  # Lessons are taken in this many games at a time, so that the readings of scenes last.
SURE = 0.75  # the confidence in its senses that it needs to learn grammar from a question
RENEWAL = 60  # questions of a new kind, after which it first tries to ask one
LINKED = 6_000  # questions in which the slots of words are looked up
UNPLACED = "grounded-word"  # the category of a word that no question has given a place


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
        self._earlier = design.start and _of_questions(design.start)
        self._given = dict(self.repertoire.categories)  # the earlier grammar names these
        self._truth_words: Mapping[str, str] = {}
        self._lessons: list[Lesson] = []
        self._references = self._answers = 0
        self._next_review = REGROUP_EVERY  # of its categories
        self._renewals: list[int] = []  # when it tries to speak of a new kind of question

    def _names(self) -> list[str]:
        return [*self.repertoire.rows, *self.repertoire.relations.entities()]

    def see_topic(self, reference: Reference) -> None:
        super().see_topic(reference)
        self._references += 1
        if not self._references % REGROUP_EVERY:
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
        else:
            self._renewals = [self._answers + RENEWAL * 2**i for i in range(6)]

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
        learner.tell({name: name for name in self._names()} | words)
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
        if self._answers in self._renewals:
            self.learner.renew_speech()
        if self._answers == self._next_review:
            self._next_review *= 2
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
        names = self._names()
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
        words = len(self._names())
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
        """The grammar of questions, then the words that it lacks, and then the concepts."""
        settings = settings_for(replace(self._like, world=self.world.name))
        if self.learner:
            text, grammar = self.learner.findings.text, self.learner.findings.grammar
        else:
            grammar = self._earlier or Grammar("learned", (), settings)
            text = dsl.dumps(grammar)
        parts = [text.rstrip()]
        if entries := self._unplaced(grammar):
            parts.append(Inventory(entries, {}, grammar.settings).body().rstrip())
        parts += [show_entity(*pair) for pair in self.repertoire.entities().items()]
        return "\n\n".join(parts) + "\n"

    def _unplaced(self, grammar: Grammar) -> list[Entry]:
        """A construction for each concept and relation that the grammar never names."""
        named = {leaf for cxn in grammar for leaf in leaves(cxn.conditional)}
        names, x = Names(cxn.name for cxn in grammar), Var("a")
        entries = []
        for name in [name for name in self._names() if name not in named]:
            kind = "concept" if name in self.repertoire.rows else "relation"
            rule = Rule((name,), (("bind", kind, x, name),), (x,))
            entries.append(Entry(names.of(rule, "cxn"), rule, UNPLACED))
        return entries


def _program(analysis: Analysis) -> Tree:
    parts = zip(analysis.hypothesis.slots, map(_program, analysis.parts), strict=True)
    return rename(analysis.hypothesis.program, dict(parts))


def _of_questions(grammar: Grammar) -> Grammar | None:
    """What a saved grammar has learned from questions, if anything. The rest is written anew."""
    kept = [cxn for cxn in grammar if not (x := entry_of(cxn)) or x.category != UNPLACED]
    if all(cxn.attributes.get("repair") == "reference" for cxn in kept):
        return None
    earlier = Grammar(grammar.name, kept, grammar.settings)
    earlier.categories, earlier.networks = grammar.categories, grammar.networks
    return earlier
