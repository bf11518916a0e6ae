"""The grounded learner: the learner of the elicitation game, with concepts of its own making."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import dataclass
from random import Random

from fcg import Grammar, InputError, Settings
from games.grounded import grounded_world, repertoire_of
from games.grounded.classifiers import new_repertoire
from games.grounded.induction import Exclusivity, categorise, clusters, slots
from games.grounded.paper import STRATEGY
from games.grounded.primitives import update
from games.grounded.refinement import lessons
from games.grounded.repertoire import Lesson
from games.paper import DEFAULT, Learner, Reply
from games.paper.constructions import Word
from games.paper.learner import TEXT
from irl.repertoire import Percept

# Of all thresholds, this one misjudges the fewest objects after the reference game.
GAMMA = 0.25
TAU = 0.7
RECENT_SCENES = 150
# The default learner takes in its lessons this many games at a time, so that readings last.
BATCH = 100
WELL_TRIED = 0.9  # a score
SETTLED = 15  # more right counts than wrong ones


@dataclass(frozen=True)
class Design:
    """`gamma` is the paper learner's threshold on similarity, and `tau` that on vertex cosine."""

    paper: bool = False
    gamma: float = GAMMA
    tau: float = TAU
    refine: bool | None = None
    start: Grammar | None = None


class GroundedLearner:
    def __init__(
        self, channels: tuple[str, ...], design: Design, random: Random, like: Settings = TEXT
    ) -> None:
        self.design = design
        # A threshold learns from its own mistakes and drifts, so its authors do not refine either.
        self._refines = not design.paper if design.refine is None else design.refine
        self.repertoire = new_repertoire(channels, design.gamma if design.paper else None)
        if design.start:
            self.repertoire = repertoire_of(design.start)
            if (self.repertoire.threshold is not None) != design.paper:
                other = "default" if design.paper else "paper"
                raise InputError(f"these concepts were learned with --learner {other}")
        self.world = grounded_world(self.repertoire)
        strategy = STRATEGY if design.paper else DEFAULT
        self.learner = Learner(
            self.world, random, strategy, None, ("yes", "no"), design.start, like
        )
        self.clusters: list[list[str]] = []
        self._recent: deque[Percept] = deque(maxlen=RECENT_SCENES)
        self._record: Counter[Word] = Counter()
        self._lessons: list[Lesson] = []

    @property
    def grammar(self) -> Grammar:
        self.learner.grammar.entities = self.repertoire.entities()
        return self.learner.grammar

    def grounded_words(self) -> dict[str, str]:
        """The concept of each lexical construction that has one, by the construction's category."""
        words = self.learner.inventory.by_category
        return {
            name: str(w.entity) for name, w in words.items() if w.entity in self.repertoire.rows
        }

    def links(self) -> dict[str, list[str]]:
        """The slots that each grounded word has filled."""
        words, network = self.learner.inventory.by_category, self.learner.grammar.categories
        return {words[c].form: slots(network, c) for c in self.grounded_words()}

    def point(self, word: str, scene: Percept) -> int | None:
        return self.repertoire.point(scene, word)

    def see_topic(self, word: str, scene: Percept, topic: int) -> None:
        """The word singled out the topic, so it holds of no other object."""
        new, inventory = word not in self.repertoire.rows, self.learner.inventory
        others = [i for i in range(len(scene.values)) if i != topic]
        self.repertoire.learn([Lesson(scene, word, [topic], others)])
        self._recent.append(scene)
        inventory.game += 1
        if new:
            update(self.world.ontology, self.repertoire)
            inventory.add_word(word, word, "reference", fixed=True)

    def hear_answer(self, reply: Reply, answer: str) -> None:
        paper, inventory = self.design.paper, self.learner.inventory
        instructive = reply.word == answer
        if reply.analysis and not paper:  # under a well-tried pattern, the senses must have erred
            instructive |= inventory.score(reply.analysis.pattern) >= WELL_TRIED
        self._entrench(reply, answer)
        self.learner.learn(reply, answer)
        self._recent.append(reply.scene)
        topic = self.learner.answers.topic(answer)
        if self._refines and reply.meaning and topic and instructive:
            self._lessons += lessons(self.repertoire, reply.scene, reply.meaning, topic)
        if paper or not inventory.game % BATCH:
            self.repertoire.learn(self._lessons)
            self._lessons = []

    def _entrench(self, reply: Reply, answer: str) -> None:
        """A word that keeps giving the right counts is settled, like those of the reference game.

        Otherwise a few slips of the senses could upset it later, among questions that say little.
        """
        if reply.analysis and answer.isdecimal() and int(answer):
            for word in reply.analysis.words:
                if not word.fixed and word.entity in self.repertoire.rows:
                    self._record[word] += 1 if reply.word == answer else -1
                    word.fixed = self._record[word] >= SETTLED

    def regroup(self, induce: bool) -> None:
        """Finds which concepts are rivals and, with `induce`, the categories that `query` takes."""
        if not self._recent:
            return
        repertoire, concepts = self.repertoire, self.grounded_words()
        exclusive = None if self.design.paper else Exclusivity(repertoire, self._recent)
        if induce:
            found = clusters(self.learner.grammar.categories, concepts, self.design.tau, exclusive)
            words = self.learner.inventory.by_category
            self.clusters = [[words[category].form for category in group] for group in found]
            categorise(repertoire, ([concepts[category] for category in group] for group in found))
            update(self.world.ontology, repertoire)
        if exclusive:
            repertoire.compete(exclusive.rivals(repertoire.categories.values()))
