"""The learner: it listens and speaks with the engine, and repairs its grammar after a failure."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

from fcg import Grammar, Settings, tokenise
from fcg.logic import Network, rename
from games.framework import Repair, mend, rescored
from games.paper.answers import Answers
from games.paper.constructions import Analysis, SentenceForm, SentencePattern, Word, slots_of
from games.paper.inventory import LINK_WEIGHT, Inventory
from games.world import World
from irl import ANY, Composer, Goal, Input, Program
from irl.trees import Tree, to_network

INCOMPLETE, WRONG = "incomplete analysis", "wrong answer"
# How text is split into words, unless a tutor's grammar says otherwise.
TEXT = Settings(fold_case=True, punctuation="?¿;,", end_mark="?")
MAX_PROGRAMS = 30_000
MAX_FILLINGS = 2_000
MAX_ITEMS = 20_000


@dataclass(frozen=True)
class Strategy:
    """A repair returns the constructions that the failure is not to be blamed on."""

    repairs: tuple[Repair, ...]
    reward: float = 0.1
    inhibition: float = 0.1
    penalty: float = 0.4
    recall: int = 50  # scenes remembered for each question


@dataclass(eq=False, slots=True)
class Episode:
    """A remembered game. `readings` has the program that was read for each row of known words."""

    tokens: tuple[str, ...]
    scene: Any
    answer: str  # the tutor's word
    readings: dict[tuple[Word, ...], Tree] = field(default_factory=dict)


class Reply(NamedTuple):
    """What the learner has made of a question. `word` is its answer, if it has one."""

    tokens: tuple[str, ...]
    scene: Any
    analysis: Analysis | None = None
    meaning: Sequence[Any] | None = None
    word: str | None = None


class Failure(NamedTuple):
    episode: Episode
    reply: Reply
    suspects: list[
        Word | SentencePattern
    ]  # a repair adds those on which it has tried in vain to build


class Speech(NamedTuple):
    """A question of the learner's, with the links that it has tried out for it."""

    text: str
    used: list[Word | SentencePattern]
    tried: list[tuple[str, str]]


def diagnose(learner: Learner, failure: Failure) -> str:
    return WRONG if failure.reply.analysis else INCOMPLETE


class Learner:
    """`like` says how text is split into words. `start` is the grammar of an earlier learner."""

    def __init__(
        self,
        world: World,
        random: Random,
        strategy: Strategy,
        primitives: Iterable[str] | None = None,
        shared_answers: Collection[str] | None = None,
        start: Grammar | None = None,
        like: Settings = TEXT,
        max_size: int = 7,
    ) -> None:
        self.world = world
        self.random = random
        self.strategy = strategy
        self.composer = Composer(world.ontology, primitives, (), max_size, MAX_ITEMS, False)
        if start:  # its patterns hold tokens as they were split then
            marks = "".join(dict.fromkeys(start.settings.punctuation + like.punctuation))
            like = replace(start.settings, punctuation=marks)
        self.inventory = Inventory(world, self.composer, like)
        if start:
            self.inventory.inherit(start)
        self.answers = Answers(world, self.inventory, shared_answers)
        self.episodes: dict[tuple[str, ...], deque[Episode]] = {}  # the latest, of each question
        self._said: dict[Analysis, str] = {}

    @property
    def grammar(self) -> Grammar:
        return self.inventory.grammar

    @property
    def counts(self) -> dict[str, int]:
        return {"constructions": len(self.grammar), **self.inventory.counts}

    def listen(self, question: str, scene: Any) -> Reply:
        """Commits to an answer, and changes nothing."""
        inventory = self.inventory
        tokens = tuple(tokenise(question, self.grammar.settings))
        found = [x for x in inventory.analyses(tokens) if not inventory.unlinked(x)]
        if not found:
            return Reply(tokens, scene)
        analysis, program = found[0], inventory.programs.get(found[0])
        if program is None or len(found) > 1:
            result = self.grammar.comprehend(tokens)
            if result.meaning is None:
                return Reply(tokens, scene)
            if len(found) > 1:
                applied = set(result.applied)
                analysis = max(found, key=lambda a: applied == {part.name for part in a.parts})
            if (program := inventory.programs.get(analysis)) is None:
                if len(inventory.programs) > MAX_PROGRAMS:
                    inventory.programs.clear()
                program = Program(result.meaning, self.world.ontology)
                inventory.programs[analysis] = program
        values = program.answers(scene)
        word = self.answers.word(self.world.spell(values[0])) if len(values) == 1 else None
        return Reply(tokens, scene, analysis, program.network, word)

    def learn(self, reply: Reply, answer: str) -> None:
        """Takes the tutor's answer to the question that `reply` was given to."""
        inventory, strategy = self.inventory, self.strategy
        inventory.game += 1
        episode = Episode(reply.tokens, reply.scene, answer)
        self.answers.hear(answer)
        self.episodes.setdefault(reply.tokens, deque(maxlen=max(1, strategy.recall))).append(
            episode
        )
        used = reply.analysis.parts if reply.analysis else []
        if reply.analysis and reply.word == answer:
            self.confirm(reply.analysis, reply.tokens)
        else:
            spared = mend(self, Failure(episode, reply, used), [diagnose], strategy.repairs) or ()
            for part in dict.fromkeys(used):
                if part not in spared:
                    inventory.adjust(part, -strategy.penalty)

    def confirm(self, analysis: Analysis, tokens: Sequence[str]) -> None:
        """Lateral inhibition, for an analysis that gives the right answer."""
        self.inventory.link(analysis)
        for rival in self._competitors(analysis, tokens):
            self.inventory.adjust(rival, -self.strategy.inhibition)
        for part in analysis.parts:
            self.inventory.adjust(part, self.strategy.reward)

    def _competitors(
        self, analysis: Analysis, tokens: Sequence[str]
    ) -> list[Word | SentencePattern]:
        if not self.strategy.inhibition:
            return []
        fitting = self.inventory.fitting(tokens)
        rivals: list[Word | SentencePattern] = [
            p for p in fitting if analysis.words or not p.places
        ]
        rivals += [other for word in analysis.words for other in self.inventory.words[word.form]]
        used = analysis.parts
        return [rival for rival in rivals if rival not in used]

    def is_right(self, value: Any, episode: Episode) -> bool:
        return value is not None and self.world.spell(value) == self.answers.topic(episode.answer)

    def goal(
        self,
        episodes: Sequence[Episode],
        shape: SentenceForm = (),
        rows: Sequence[Sequence[Word]] = (),
    ) -> Goal:
        """For intention reading. `rows` has, for each game, the words in the slots of `shape`."""
        entities, roles = self.world.ontology.entities, [x[0] for x in shape if type(x) is tuple]
        inputs = [
            Input(variable, role, [entities[row[i].entity].value for row in rows])
            for i, (variable, role) in enumerate(zip(slots_of(shape), roles, strict=True))
        ]
        scenes = [episode.scene for episode in episodes]
        targets = [self.answers.topic(episode.answer) or ANY for episode in episodes]
        return Goal(self.world.answer_types, scenes, targets, inputs=inputs, key=self.world.spell)

    def speak(self, topic: str, scene: Any) -> Speech | None:
        """A question whose answer is the topic. Failing known links, it tries out new ones."""
        inventory, ontology = self.inventory, self.world.ontology
        kinds = {e.type for e in ontology.entities.values() if self.world.spell(e.value) == topic}
        suitable = {
            kind: any(ontology.is_a(k, kind) for k in kinds)
            if kinds
            else not ontology.entities_of(kind)
            for kind in {pattern.type for pattern in inventory.patterns.values()}
        }
        patterns = [p for p in inventory.patterns.values() if suitable[p.type]]
        patterns.sort(key=lambda p: (-inventory.score(p), self.random.random()))
        for near in (False, True):
            for pattern in patterns[: 10 if near else None]:
                analysis = self._conceptualise(pattern, topic, scene, near)
                if analysis and (speech := self._formulate(analysis)):
                    return speech
        return None

    def _conceptualise(
        self, pattern: SentencePattern, topic: str, scene: Any, near: bool
    ) -> Analysis | None:
        choices = []
        for place, category in zip(pattern.places, pattern.categories, strict=True):
            words = [
                w
                for w in self.inventory.fillers(category, near)
                if w.role == pattern.shape[place][0]
            ]
            self.random.shuffle(words)
            choices.append({word.entity: word for word in sorted(words, key=self.inventory.score)})
        for entities in islice(product(*choices), MAX_FILLINGS):
            if len(set(entities)) == len(entities):
                value = pattern.value(scene, entities)
                if value is not None and self.world.spell(value) == topic:
                    return Analysis(pattern, tuple(map(dict.get, choices, entities)))
        return None

    def _formulate(self, analysis: Analysis) -> Speech | None:
        pattern, categories = analysis.pattern, self.grammar.categories
        unlinked = self.inventory.unlinked(analysis)
        tried = [(c, word) for c, word in unlinked if word not in categories.neighbours(c)]
        if analysis in self._said:
            return Speech(self._said[analysis], analysis.parts, tried)
        entities = dict(zip(pattern.slots, [word.entity for word in analysis.words], strict=True))
        meaning: Network = to_network(rename(pattern.program, entities), self.world.ontology)
        for pair in tried:
            categories.link(*pair, LINK_WEIGHT)
        preferred = {part.name: 2.0 for part in analysis.parts}  # which spares the engine a search
        with rescored(self.grammar, preferred):
            result = self.grammar.formulate(meaning)
        for pair in tried:
            categories.unlink(*pair)
        if result.text is None:
            return None
        used = [self.inventory.parts[name] for name in dict.fromkeys(result.applied)]
        if set(used) != set(analysis.parts):
            return Speech(result.text, used, [])
        if len(self._said) > MAX_PROGRAMS:
            self._said.clear()
        self._said[analysis] = result.text
        return Speech(result.text, analysis.parts, tried)

    def align(self, speech: Speech | None, success: bool) -> None:
        """After speaking. The links that were tried out are kept only if they worked."""
        self.inventory.game += 1
        if speech:
            for pair in speech.tried if success else ():
                self.grammar.categories.link(*pair, LINK_WEIGHT)
            for part in speech.used:
                self.inventory.adjust(
                    part, self.strategy.reward if success else -self.strategy.penalty
                )
