"""What a pattern means, judged from all the remembered games that fit it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import isqrt

from games.paper.constructions import Analysis, Pattern, Shape, Word, price, slots_of
from games.paper.learner import Learner
from games.paper.memory import Episode
from irl import ANY, Composition
from irl.trees import constants

EVIDENCE = 12  # games
# Where the senses err, no program may ever fit. Past this many tries, readings grow rarer.
PATIENCE = 6


def shape_of(learner: Learner, tokens: Sequence[str]) -> Shape:
    """A question with a slot for each word that is known."""
    words = learner.inventory.words
    return tuple([(words[token][0].role,) if token in words else token for token in tokens])


def games_of(learner: Learner, shape: Shape) -> Iterator[tuple[Episode, tuple[Word, ...]]]:
    """The games that fit a shape, each with the words in its slots."""
    lexicon = learner.inventory.words
    slots = [(i, item[0]) for i, item in enumerate(shape) if type(item) is tuple]
    for episode in learner.memory.fitting(shape):
        words = []
        for i, role in slots:
            known = lexicon.get(episode.tokens[i])
            if not known or known[0].role != role:
                break
            words.append(known[0])
        else:
            yield episode, tuple(words)


def explanations(learner: Learner, episode: Episode) -> Iterator[Analysis]:
    for analysis in learner.inventory.analyses(episode.tokens):
        if learner.is_right(analysis.value(episode.scene), episode):
            yield analysis


def holds(learner: Learner, pattern: Pattern) -> bool:
    """Whether a pattern may stay. A guess must fit all of its games, and a trusted one most."""
    games = islice(games_of(learner, pattern.shape), EVIDENCE)
    right = [
        learner.is_right(Analysis(pattern, words).value(episode.scene), episode)
        for episode, words in games
        if learner.answers.topic(episode.answer)
    ]
    return right.count(False) <= (max(2, len(right) // 2) if pattern.trusted else len(right) // 6)


def link_all(learner: Learner, pattern: Pattern) -> None:
    for episode, words in games_of(learner, pattern.shape):
        analysis = Analysis(pattern, words)
        if learner.inventory.unlinked(analysis) and learner.is_right(
            analysis.value(episode.scene), episode
        ):
            learner.inventory.link(analysis)


def read(
    learner: Learner, shape: Shape, eager: bool, rival: Pattern | None = None
) -> Pattern | None:
    """Intention reading. Unless `eager`, a single game gets only a program that names nothing.

    To displace a `rival`, a program must name no more than it does, and make no mistake.
    """
    games = list(islice(games_of(learner, shape), EVIDENCE))
    if not games:
        return None
    episodes, rows = [episode for episode, _ in games], [words for _, words in games]
    goal = learner.goal(episodes, shape, rows)
    if goal.targets.count(ANY) == len(games) == len({episode.answer for episode in episodes}):
        return None
    most = 2 if len(games) > 2 else 1 if eager or len(games) > 1 else 0
    most = len(constants(rival.program)) if rival else most
    tolerances = dict.fromkeys([0, 0 if rival else len(games) // 6])
    attempt, failed = (tuple(games), tuple(goal.targets), most, rival), episodes[0].notes
    if failed.get(shape) == attempt:
        return None
    failed[shape] = attempt
    learner.unread[shape] += 1
    if (tries := learner.unread[shape]) > PATIENCE and isqrt(tries) ** 2 != tries:
        return None
    # Naming an entity more is dearer than to put up with a wrong answer in six.
    for binds in range(most + 1):
        for tolerance in tolerances:
            for found in learner.composer.compose(
                replace(goal, max_binds=binds, tolerance=tolerance)
            ):
                if (guessed := _answer_words(learner, episodes, found)) is not None:
                    del failed[shape]
                    return _adopt(learner, shape, episodes, found, guessed)
    return None


def _answer_words(
    learner: Learner, episodes: list[Episode], found: Composition
) -> dict[str, str] | None:
    """What the unknown answer words must mean if the program is right, unless that is absurd."""
    answers, guessed = learner.answers, dict[str, str]()
    for episode, value in zip(episodes, found.values, strict=True):
        if answers.topic(episode.answer) is None and value is not None:
            topic = learner.world.spell(value)
            if guessed.setdefault(episode.answer, topic) != topic:
                return None
    taken = {answers.topic(word) for word in answers.heard()}
    topics = set(guessed.values())
    if len(topics) < len(guessed) or any(t in taken or answers.is_given(t) for t in topics):
        return None
    return None if guessed and len({episode.answer for episode in episodes}) < 2 else guessed


def _adopt(
    learner: Learner,
    shape: Shape,
    episodes: list[Episode],
    found: Composition,
    guessed: dict[str, str],
) -> Pattern | None:
    answers = learner.answers
    evidence = sum(
        answers.surprise(episode.answer)
        * (1 if episode.answer in guessed or learner.is_right(value, episode) else -1)
        for episode, value in zip(episodes, found.values, strict=True)
    ) - sum(map(answers.surprise, guessed))
    if guessed and evidence < price(found.tree):
        return None
    for word, topic in guessed.items():
        answers.learn(word, topic)
    repair = "lexical->item-based" if slots_of(shape) else "holophrase"
    pattern = learner.inventory.add_pattern(shape, found.tree, repair, episodes[0].scene)
    pattern.evidence = evidence
    link_all(learner, pattern)
    return pattern


def is_redundant(learner: Learner, pattern: Pattern) -> bool:
    """Whether trusted patterns, with more slots if it is trusted itself, explain its games."""

    def is_better(other: Pattern) -> bool:
        more_general = len(other.places) > len(pattern.places)
        return other is not pattern and other.trusted and (more_general or not pattern.trusted)

    covered = [
        any(is_better(analysis.pattern) for analysis in explanations(learner, episode))
        for episode, _ in islice(games_of(learner, pattern.shape), EVIDENCE)
    ]
    return bool(covered) and covered.count(False) <= len(covered) // 6
