"""What the default learner adds: it keeps its grammar in line with the games that it remembers.

After a failure it judges the question's words and its pattern again. Now and then it reviews the
games that it still cannot explain, generalises over the patterns that it trusts, and clears away
those that it no longer needs.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable
from itertools import islice

from games.framework import repairs
from games.paper import analogy, generalisation, patterns, words
from games.paper.constructions import Pattern, Shape, Word
from games.paper.generalisation import Pair
from games.paper.learner import INCOMPLETE, WRONG, Failure, Learner, Reply
from games.paper.memory import Episode
from irl.trees import Tree, constants

BACKLOG = 400  # unexplained games
REVIEW_EVERY = 25  # games, at first
GUESS_EVERY = 100
MAX_ROUNDS = 4


@repairs(INCOMPLETE, WRONG)
def revise(learner: Learner, failure: Failure) -> list[Word | Pattern]:
    _revision(learner).mend(failure.episode)
    analysis = failure.reply.analysis
    found = next(patterns.explanations(learner, failure.episode), None)
    return [*(analysis.words if analysis else ()), *(found.parts if found else ())]


def reflect(learner: Learner, episode: Episode, reply: Reply) -> None:
    _revision(learner).reflect(episode, reply)


def _revision(learner: Learner) -> Revision:
    if "revision" not in learner.notes:
        learner.notes["revision"] = Revision(learner)
    revision: Revision = learner.notes["revision"]
    return revision


class Revision:
    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.inventory = learner.inventory
        self.association = words.Association()
        self.backlog: deque[Episode] = deque(maxlen=BACKLOG)
        self.compared: dict[Pattern, None] = {}
        self.refuted: set[Shape] = set()  # no analogy is to bring these back
        self.games = self.reviewed = self.changes = 0
        self.guessed_from = (0, 0)
        self.unsettled = False

    def reflect(self, episode: Episode, reply: Reply) -> None:
        self.games += 1
        pattern = reply.analysis.pattern if reply.analysis else None
        if episode.repeated:
            self.unsettled |= reply.word != episode.answer
        elif pattern is None or reply.word != episode.answer:
            self.backlog.append(episode)
            self.unsettled = True
        elif not pattern.trusted:
            pattern.evidence += self.learner.answers.surprise(episode.answer)
            self.backlog.append(episode)
            self.unsettled = True
        if self.unsettled and self.games - self.reviewed >= max(REVIEW_EVERY, self.games // 30):
            for _ in range(MAX_ROUNDS):
                before = self.changes
                self._review(episode)
                if self.changes == before:
                    break
            self.reviewed, self.unsettled = self.games, self.changes != before
        state = self.inventory.links_heard, len(self.inventory.patterns)
        due = self.games % GUESS_EVERY == 0 and self.guessed_from != state
        if due and self.learner.strategy.guess_links:
            analogy.guess_links(self.inventory)
            self.guessed_from = state

    def mend(self, episode: Episode) -> None:
        self._judge_answer(episode.answer)
        for form in self._in_slots(episode):
            self._judge(form)
        self._reread(episode, eager=True)

    def _in_slots(self, episode: Episode) -> list[str]:
        """The words that stand in a slot of a trusted pattern whose other words are known."""
        forms: dict[str, None] = {}
        for pattern in self.inventory.fitting(episode.tokens):
            if pattern.trusted:
                fillers = [episode.tokens[place] for place in pattern.places]
                unknown = [form for form in fillers if form not in self.inventory.words]
                forms |= dict.fromkeys(unknown or fillers if len(unknown) < 2 else ())
        return list(forms)

    def _is_explained(self, episode: Episode) -> bool:
        return any(a.pattern.trusted for a in patterns.explanations(self.learner, episode))

    def _judge_answer(self, word: str) -> None:
        answers = self.learner.answers
        if not answers.is_given(word) and not any(
            w.fixed for w in self.inventory.words.get(word, ())
        ):
            topic = words.judge_answer(self.learner, word)
            if topic not in (None, answers.topic(word)) and topic:
                answers.learn(word, topic)
                self.changes += 1

    def _judge(self, form: str) -> None:
        known = self.inventory.words.get(form)
        entity, against = words.judge(self.learner, form)
        if entity != (known[0].entity if known else None):
            for episode in against if known else ():
                episode.forgotten = True  # the word meant something else then
            self._assign(form, entity, "revision" if known else "item-based->lexical")

    def _assign(self, form: str, entity: Hashable | None, repair: str) -> None:
        """Gives a word a meaning, or none, and revises the patterns that it touches."""
        learner, inventory = self.learner, self.inventory
        self.changes += 1
        episodes = list(learner.memory.with_word(form))
        learner.unread.clear()
        touched = {p: None for episode in episodes for p in inventory.fitting(episode.tokens)}
        for word in list(inventory.words.get(form, ())):
            inventory.remove(word)
        if entity is not None:
            inventory.add_word(form, entity, repair)
        for pattern in touched:
            unused = next(patterns.games_of(learner, pattern.shape), None) is None
            if not pattern.trusted or (entity is None and unused and not pattern.inherited):
                inventory.remove(pattern)
        waiting = set(self.backlog)
        for episode in episodes[::-1]:
            for analysis in patterns.explanations(learner, episode):
                inventory.link(analysis)
            if episode not in waiting:
                self.backlog.append(episode)

    def _reread(self, episode: Episode, eager: bool) -> None:
        """Finds a pattern for a game. A known word that fits no slot is taken as mere text."""
        learner, inventory = self.learner, self.inventory
        fitting = [analysis.pattern for analysis in inventory.analyses(episode.tokens)]
        right = [analysis.pattern for analysis in patterns.explanations(learner, episode)]
        for pattern in dict.fromkeys(fitting):
            if pattern in right:
                continue
            if not patterns.holds(learner, pattern):
                if pattern.trusted:
                    self.refuted.add(pattern.shape)
                inventory.remove(pattern)
            elif eager and patterns.read(learner, pattern.shape, eager, pattern) not in (
                None,
                pattern,
            ):
                inventory.remove(pattern)
        general = patterns.shape_of(learner, episode.tokens)
        if inventory.of_shape(general) or self._read(general, eager):
            return
        if right or len(list(islice(patterns.games_of(learner, general), 2))) < 2 - eager:
            return
        for place, item in enumerate(general):
            shape = (*general[:place], episode.tokens[place], *general[place + 1 :])
            if type(item) is tuple and (inventory.of_shape(shape) or self._read(shape, eager)):
                return

    def _read(self, shape: Shape, eager: bool) -> bool:
        pattern = patterns.read(self.learner, shape, eager)
        self.changes += pattern is not None and pattern.trusted
        return pattern is not None

    def _review(self, latest: Episode) -> None:
        learner, inventory = self.learner, self.inventory
        waiting = [episode for episode in reversed(self.backlog) if not episode.forgotten]
        for episode in {patterns.shape_of(learner, e.tokens): e for e in waiting[::-1]}.values():
            self._reread(episode, eager=False)
        analogy.pool_evidence(inventory)
        self._prune()
        analogies = analogy.patterns(inventory)
        for pattern in inventory.trusted():
            if pattern.places and not (
                pattern.shape in analogies or pattern.inherited or inventory.is_attested(pattern)
            ):
                inventory.remove(pattern)
        for shape, program in analogies.items():
            if shape not in self.refuted and not any(p.trusted for p in inventory.of_shape(shape)):
                self._adopt_analogy(shape, program, latest)

        waiting = [episode for episode in waiting if not self._is_explained(episode)]
        self.backlog = deque(waiting[::-1], BACKLOG)
        self._generalise()
        doubtful = [form for episode in waiting for form in self._in_slots(episode)]
        for pattern in inventory.trusted():  # its text may fit a slot of another
            for episode in islice(learner.memory.fitting(pattern.shape), 1):
                doubtful += [
                    form for form in self._in_slots(episode) if form not in inventory.words
                ]
        doubtful += [w.form for w in inventory.by_category.values() if w.evidence < words.SETTLED]
        for form in dict.fromkeys(doubtful):
            self._judge(form)
        for word in dict.fromkeys(episode.answer for episode in waiting):
            self._judge_answer(word)
        self._associate(waiting)

    def _adopt_analogy(self, shape: Shape, program: Tree, latest: Episode) -> None:
        guesses = self.inventory.of_shape(shape)
        pattern = self.inventory.add_pattern(shape, program, "analogy", latest.scene)
        pattern.evidence = pattern.price
        for guess in guesses:
            if guess is not pattern:
                self.inventory.remove(guess)
        patterns.link_all(self.learner, pattern)
        self.changes += 1

    def _generalise(self) -> None:
        """Substitution, addition and deletion, between any two patterns that are trusted."""
        ontology = self.learner.world.ontology
        self.compared = {pattern: None for pattern in self.compared if pattern in self.inventory}
        for new in self.inventory.trusted():
            if new in self.compared:
                continue
            one = Pair(new.shape, new.program)
            for other in [Pair(old.shape, old.program) for old in self.compared]:
                for repair, found in (
                    ("substitution", generalisation.substitution(one, other, ontology)),
                    ("addition", generalisation.extension(one, other, ontology)),
                    ("deletion", generalisation.extension(other, one, ontology)),
                ):
                    for form, entity in found.words.items() if found else ():
                        if form not in self.inventory.words:
                            self._assign(form, entity, repair)
            self.compared[new] = None

    def _associate(self, waiting: list[Episode]) -> None:
        learner = self.learner
        for word in dict.fromkeys(episode.answer for episode in waiting):
            if learner.answers.topic(word) is None and (
                topic := self.association.topic(learner, word)
            ):
                learner.answers.learn(word, topic)
                self.changes += 1
        # A word that trusted patterns have as text, next to slots, needs no meaning of its own.
        trusted = self.inventory.trusted()
        text = {form for p in trusted if p.places and not constants(p.program) for form in p.shape}
        for form in dict.fromkeys(form for episode in waiting for form in episode.tokens):
            if form not in self.inventory.words and form not in text:
                episodes = [episode for episode in waiting if form in episode.tokens]
                if len(episodes) > 3:
                    entity = self.association.entity(learner, form, episodes)
                    if entity is not None:
                        self._assign(form, entity, "cross-situational")

    def _prune(self) -> None:
        learner, inventory = self.learner, self.inventory
        for pattern in list(inventory.patterns.values()):
            doubtful = not pattern.trusted or any(x in inventory.words for x in pattern.shape)
            if doubtful and patterns.is_redundant(learner, pattern):
                if pattern.trusted:
                    self.refuted.add(pattern.shape)
                inventory.remove(pattern)
        for word in list(inventory.by_category.values()):
            if not (word.fixed or word.inherited or inventory.is_attested(word)):
                episodes = list(islice(learner.memory.with_word(word.form), 10))
                if len(episodes) == 10 and all(map(self._is_explained, episodes)):
                    self._assign(word.form, None, "revision")
