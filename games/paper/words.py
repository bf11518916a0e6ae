"""What a word means, judged from all the remembered games in which it occurred."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from math import inf, log2
from typing import Any, NamedTuple

from games.paper import chains
from games.paper.constructions import Pattern, Word
from games.paper.learner import Learner
from games.paper.memory import Episode
from irl import ANY

# Evidence is in bits. Older games count for less, so that a word can change its meaning.
DECAY = 0.8
TRIALS = 16
MISS = 4.0  # what a wrong answer counts against a meaning
MARGIN = 3.0  # by how much a rival must beat the present meaning
SETTLED = 6.0  # with less, a meaning is a guess, and is judged again at each review
INHERITED = 20.0  # the head start of a meaning from an earlier run
CONVINCING = 11.0  # for a meaning that no pattern vouches for
LOOK_BACK = 40


class Trial(NamedTuple):
    """A game in which a word fills a slot of a trusted pattern whose other words are known."""

    episode: Episode
    pattern: Pattern
    words: tuple[Word | None, ...]

    def passes(self, learner: Learner, entity: Hashable) -> bool:
        entities = [word.entity if word else entity for word in self.words]
        return learner.is_right(self.pattern.value(self.episode.scene, entities), self.episode)

    @property
    def role(self) -> str:
        return self.pattern.shape[self.pattern.places[self.words.index(None)]][0]


def _trials(learner: Learner, form: str) -> tuple[list[Trial], int]:
    """The latest trials of a word, and the number of its games that are none."""
    trials: list[Trial] = []
    others = 0
    for episode in islice(learner.memory.with_word(form), 4 * TRIALS):
        found = learner.inventory.analyses(episode.tokens, episode.tokens.index(form))
        trusted = [analysis for analysis in found if analysis.pattern.trusted]
        if trusted and learner.answers.topic(episode.answer):
            trials.append(Trial(episode, *max(trusted, key=lambda a: len(a.words))))
            if len(trials) == TRIALS:
                break
        else:
            others += 1
    return trials, others


def judge(learner: Learner, form: str) -> tuple[Hashable | None, list[Episode]]:
    """The entity that a word's trials speak for, if any, and the games that speak against it."""
    known = next(iter(learner.inventory.words.get(form, ())), None)
    present = known.entity if known else None
    if known and known.fixed:
        return present, []
    trials, others = _trials(learner, form)
    missed = []
    if known:
        # A second sense, in slots of another role, is left to the patterns as text.
        trials = [trial for trial in trials if trial.role == known.role] or trials
        missed = [
            i
            for i, t in enumerate(trials)
            if t.role != known.role or not t.passes(learner, present)
        ]
        if known.evidence >= SETTLED and sum(DECAY**age for age in missed) < 0.1:
            return present, []
    if not trials:
        return present, []

    role = Counter(trial.role for trial in trials).most_common(1)[0][0]
    scores = {entity.id: 0.0 for entity in learner.world.ontology.entities_of(role)}
    passed = [[e for e in scores if t.role == role and t.passes(learner, e)] for t in trials]
    weight = 1.0
    for hits in passed:
        if known and not hits:
            continue  # something else is wrong in that game
        gain = log2(len(scores) / len(hits)) if hits else 0.0
        for entity in scores:
            scores[entity] += weight * (gain if entity in hits else -MISS)
        weight *= DECAY if len(hits) < len(scores) / 2 else 1.0
    for entity in scores:
        scores[entity] += _likeness(learner, form, entity)
    if known and known.inherited and present in scores:
        scores[present] += INHERITED * weight

    best = max(scores, key=scores.__getitem__)
    in_role = [trial for trial in trials if trial.role == role]
    support = scores.get(present, -inf)
    if known:
        known.evidence = support
    if any(
        scores[e] > scores[best] - MARGIN and _is_padding(learner, form, e, in_role) for e in scores
    ):
        return (present if support >= SETTLED else None), []
    if known and scores[best] < max(0, support + (MARGIN if support >= SETTLED or missed else 0.5)):
        return (present if support > -2 * MISS else None), []
    if not known and scores[best] < 1.5 + min(4, others):
        return None, []
    return best, [t.episode for t, hits in zip(trials, passed, strict=True) if best not in hits]


def _likeness(learner: Learner, form: str, entity: Hashable) -> float:
    """A hint: words that differ only at one end are often forms of one word."""
    for word in learner.inventory.by_category.values():
        if word.entity == entity and word.form != form:
            shared = max(_shared(form, word.form), _shared(form[::-1], word.form[::-1]))
            if shared >= max(3, 0.66 * max(len(form), len(word.form))):
                return 3.0
    return 0.0


def _shared(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _is_padding(learner: Learner, form: str, entity: Hashable, trials: list[Trial]) -> bool:
    """Whether a meaning would only make a function word pass for a filler.

    An entity that changes nothing fits any word. It is accepted for one that takes turns with the
    other fillers of some slot, and never stands beside them.
    """
    ontology = learner.world.ontology
    chain = trials[0].pattern.chain
    episodes = list(islice(learner.memory.with_word(form), LOOK_BACK))
    if chain is None or trials[0].role != ontology.primitives[chain.primitive].types[2]:
        return False
    if not chains.changes_nothing(chain, entity, ontology, [e.scene for e in episodes[:8]]):
        return False
    lexicon, votes = learner.inventory.words, 0
    company = [
        {w.entity for t in e.tokens if t != form for w in lexicon.get(t, ())} for e in episodes
    ]
    for trial in trials:
        fillers = learner.inventory.fillers(trial.pattern.categories[trial.words.index(None)])
        rivals = {word.entity for word in fillers if word.form != form}
        beside = sum(not rivals.isdisjoint(entities) for entities in company)
        votes += 0 if not rivals else 1 if beside <= len(company) / 10 else -1
    return votes <= 0


def judge_answer(learner: Learner, word: str) -> str | None:
    """The topic that trusted patterns mostly give where the tutor answers with this word."""
    votes: Counter[str | None] = Counter()
    for episode in islice(learner.memory.with_answer(word), TRIALS):
        for analysis in learner.inventory.analyses(episode.tokens):
            if analysis.pattern.trusted:
                value = analysis.value(episode.scene)
                votes[None if value is None else learner.world.spell(value)] += 1
    for topic, count in votes.most_common(1):
        if count > max(2 / 3 * votes.total(), learner.answers.topic(word) is not None):
            return topic
    return None


class Association:
    """Cross-situational learning, for words that no pattern has a slot for yet.

    Whatever a question means, its program names the entity of each of its words. So a word's entity
    must be possible in every game of that word: some program with it gives the answer. That counts
    for as much as it is rare for the entity to be possible. Answer words are treated alike.
    """

    def __init__(self) -> None:
        self._possible: Counter[tuple[str | None, Hashable]] = Counter()
        self._surveyed: Counter[str | None] = Counter()

    def entity(self, learner: Learner, form: str, episodes: Iterable[Episode]) -> Any:
        known = (e for e in episodes if learner.answers.topic(e.answer))
        rows = ((e.answer, self._survey(learner, e, e.answer)) for e in islice(known, LOOK_BACK))
        return self._best(rows, lambda entity: _likeness(learner, form, entity))

    def topic(self, learner: Learner, word: str) -> Any:
        episodes = islice(learner.memory.with_answer(word), LOOK_BACK)
        return self._best(((None, self._survey(learner, e, None)) for e in episodes), lambda _: 0)

    def _best(self, rows: Iterator[tuple[str | None, list[Any]]], hint: Any) -> Any:
        scores: dict[Any, float] | None = None
        for answer, possible in rows:
            if not possible:
                continue
            scores = dict.fromkeys(possible, 0.0) if scores is None else scores
            for option in list(scores):
                if option in possible:
                    rate = (self._possible[answer, option] + 1) / (self._surveyed[answer] + 1)
                    scores[option] -= log2(rate)
                else:
                    del scores[option]
            if not scores:
                return None
        ranked = sorted(((s + hint(x), x) for x, s in (scores or {}).items()), key=lambda p: -p[0])
        if ranked and ranked[0][0] >= max([CONVINCING] + [s + MARGIN for s, _ in ranked[1:2]]):
            return ranked[0][1]
        return None

    def _survey(self, learner: Learner, episode: Episode, answer: str | None) -> list[Any]:
        """The entities that are possible in a game or, without its answer, the topics that are."""
        lexicon = learner.inventory.words
        words = tuple([lexicon[token][0] for token in episode.tokens if token in lexicon])
        key = words, answer and learner.answers.topic(answer)
        if (known := episode.notes.get(answer is None)) and known[0] == key:
            return list(known[1])
        goal = learner.goal([episode], tuple([(word.role,) for word in words]), [words])
        possible: list[Any]
        if answer is None:
            survey = learner.composer.survey(replace(goal, targets=[ANY]))
            possible = list(dict.fromkeys(learner.world.spell(v) for (v,) in survey.values()))
        else:
            found = learner.composer.survey(goal).entities()
            possible = [entity for entity in learner.world.ontology.entities if entity in found]
        episode.notes[answer is None] = key, possible
        if possible:
            self._surveyed[answer] += 1
            self._possible.update((answer, option) for option in possible)
        return possible
