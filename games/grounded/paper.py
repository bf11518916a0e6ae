"""The grounded learner of Botoko Ekila et al. (2025), with one more repair for plurals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from random import Random

from fcg import Grammar, Settings
from games.framework import repairs
from games.grounded.agent import Agent, Design, Reference
from games.grounded.induction import categorise, clusters
from games.grounded.primitives import update
from games.grounded.refinement import lessons
from games.paper import PAPER, Learner
from games.paper.learner import INCOMPLETE, Failure, Reply
from games.paper.repairs import Spared, add_links, holophrase, lexical_to_item_based
from irl.trees import Tree, to_trees

LIKENESS = 0.8


@repairs(INCOMPLETE)
def new_form(learner: Learner, failure: Failure) -> Spared:
    """An unknown word that is spelled like a grounded one has its concept, if the answer agrees.

    It fills a slot of a known pattern or, since no wording takes both a singular and a plural,
    of a new one. Without the likeness, "things" would get whichever concept fits one game.
    """
    inventory = learner.inventory
    grounded = {word.form: word.entity for word in inventory.by_category.values() if word.fixed}
    for token in failure.episode.tokens:
        if token not in inventory.words and (
            like := get_close_matches(token, grounded, 1, LIKENESS)
        ):
            word = inventory.add_word(token, grounded[like[0]], "item-based->lexical", fixed=True)
            spared: Spared = add_links.fix(learner, failure)
            if spared := spared or lexical_to_item_based.fix(learner, failure):
                return spared
            inventory.remove(word)
    return None


# As in the authors' code, a failure costs 0.1, and no scenes are remembered.
STRATEGY = replace(
    PAPER, repairs=(add_links, new_form, lexical_to_item_based, holophrase), penalty=0.1, recall=1
)


class PaperLearner(Agent):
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
        self.learner: Learner = Learner(
            self.world, random, STRATEGY, primitives, ("yes", "no"), design.start, like
        )
        self._clusters: list[list[str]] = []

    def see_topic(self, reference: Reference) -> None:
        word, inventory = reference.word, self.learner.inventory
        is_new = word not in self.repertoire.rows
        super().see_topic(reference)
        inventory.game += 1
        if is_new:
            update(self.world.ontology, self.repertoire)
            inventory.add_word(word, word, "reference", fixed=True)

    def begin_questions(self, truth_words: Mapping[str, str], may_query: bool) -> None:
        """Its categories are the clusters of words, as they are when querying begins."""
        for topic, word in truth_words.items():
            self.learner.answers.learn(word, topic)
        if may_query:
            concepts = self.grounded_words()
            self._clusters = clusters(self.links(), concepts, self.design.tau)
            categorise(self.repertoire, ([concepts[x] for x in group] for group in self._clusters))
            update(self.world.ontology, self.repertoire)

    def hear_answer(self, reply: Reply, answer: str) -> None:
        self.learner.learn(reply, answer)
        if self.refines and reply.word == answer and (topic := self.learner.answers.topic(answer)):
            self.repertoire.learn(lessons(self.repertoire, reply.scene, self.program(reply), topic))

    def program(self, reply: Reply) -> Tree | None:
        return to_trees(reply.meaning, self.world.ontology)[0] if reply.meaning else None

    def grounded_words(self) -> dict[str, str]:
        words = self.learner.inventory.by_category.values()
        return {x.form: str(x.entity) for x in words if x.entity in self.repertoire.rows}

    def links(self) -> dict[str, list[str]]:
        network, words = self.learner.grammar.categories, self.learner.inventory.by_category
        return {
            word.form: list(network.matches("positive-neighbours", category))
            for category, word in words.items()
            if word.entity in self.repertoire.rows
        }

    def clusters(self) -> list[list[str]]:
        return self._clusters

    @property
    def counts(self) -> dict[str, int]:
        return self.learner.counts

    @property
    def grammar(self) -> Grammar:
        self.learner.grammar.entities = self.repertoire.entities()
        return self.learner.grammar
