"""What the two grounded learners share: their concepts, and how games shape those."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import dsl
from fcg import Grammar, InputError
from games.grounded import grounded_world, repertoire_of
from games.grounded.classifiers import new_repertoire
from games.grounded.repertoire import Lesson
from irl.repertoire import Percept
from irl.trees import Tree

# Of all thresholds, this one misjudges the fewest objects after the reference game.
GAMMA = 0.25
TAU = 0.7
RECENT_SCENES = 500


@dataclass(frozen=True)
class Design:
    """`gamma` is the paper learner's threshold on similarity, and `tau` that on vertex cosine."""

    paper: bool = False
    gamma: float = GAMMA
    tau: float = TAU
    refine: bool | None = None
    start: Grammar | None = None


class Reference(NamedTuple):
    """The word holds of the topic, and of no other object of the scene.

    With a `landmark`, the word names a relation to that object.
    """

    scene: Percept
    word: str
    topic: int
    landmark: int | None = None


class Agent(ABC):
    """It gets percepts and words, and nothing else."""

    # Of questions, once they have begun. Both kinds `listen`, `speak` and `align` alike.
    learner: Any

    def __init__(self, channels: tuple[str, ...], design: Design) -> None:
        self.design = design
        # A threshold learns from its own mistakes and drifts, so its authors do not refine either.
        self.refines = not design.paper if design.refine is None else design.refine
        self.repertoire = new_repertoire(channels, design.gamma if design.paper else None)
        if design.start:
            self.repertoire = repertoire_of(design.start)
            if (self.repertoire.threshold is not None) != design.paper:
                other = "default" if design.paper else "paper"
                raise InputError(f"these concepts were learned with --learner {other}")
        self.world = grounded_world(self.repertoire)
        self.recent: deque[Percept] = deque(maxlen=RECENT_SCENES)

    def point(self, word: str, scene: Percept, landmark: int | None = None) -> int | None:
        return self.repertoire.point(scene, word, landmark)

    def see_topic(self, reference: Reference) -> None:
        scene, word, topic, landmark = reference
        if landmark is None:
            others = [i for i in range(len(scene.values)) if i != topic]
            self.repertoire.learn([Lesson(scene, word, [topic], others)])
        else:
            self.repertoire.learn_relation(scene, word, landmark, topic)
        self.recent.append(scene)

    @abstractmethod
    def begin_questions(self, truth_words: Mapping[str, str], may_query: bool) -> None:
        """Before each phase of questions. It is given the tutor's words for yes and no."""

    @abstractmethod
    def hear_answer(self, reply: Any, answer: str) -> None:
        """Takes the tutor's answer to the question that its `learner` gave this reply to."""

    @abstractmethod
    def program(self, reply: Any) -> Tree | None:
        """What it took the question to mean."""

    @abstractmethod
    def grounded_words(self) -> dict[str, str]:
        """The concept or relation of each word that has one."""

    @abstractmethod
    def links(self) -> dict[str, list[str]]:
        """The slots that each word for a concept has filled."""

    @abstractmethod
    def clusters(self) -> list[list[str]]:
        """The groups of words that fill the same slots."""

    @property
    @abstractmethod
    def counts(self) -> dict[str, int]:
        """Of its constructions, in all and by kind."""

    @property
    @abstractmethod
    def grammar(self) -> Grammar:
        """Its constructions, with its concepts."""

    @property
    def text(self) -> str:
        """The grammar as a .cxn file."""
        return dsl.dumps(self.grammar)
