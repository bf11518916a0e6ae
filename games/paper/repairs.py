"""The learning mechanisms of Nevens, Doumen, Van Eecke and Beuls (2022), one repair each.

They read an intention from the games in which this very question was asked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from games.framework import repairs
from games.paper import generalisation
from games.paper.constructions import Analysis, SentenceForm, SentencePattern, Word, slot
from games.paper.generalisation import HOLE, Difference, Holophrase
from games.paper.learner import INCOMPLETE, WRONG, Episode, Failure, Learner, Strategy
from irl import ANY
from irl.trees import Tree, replaced

Spared: TypeAlias = list[Word | SentencePattern] | None


def _evidence(learner: Learner, episode: Episode) -> list[Episode]:
    return list(learner.episodes[episode.tokens])


def _read(
    learner: Learner, episode: Episode, shape: SentenceForm = (), words: Sequence[Word] = ()
) -> Tree:
    """The simplest program that takes the words' entities, and gives the answers."""
    if (key := tuple(words)) not in episode.readings:
        episodes = _evidence(learner, episode)
        # If no program fits them all, something has changed or erred, and the latest game counts.
        for evidence in [episodes, [episode]][: len(episodes)]:
            goal = learner.goal(evidence, shape, [words] * len(evidence))
            found = None if ANY in goal.targets else next(learner.composer.compose(goal), None)
            episode.readings[key] = found and found.tree
            if found or words:
                break
    return episode.readings[key]


def _best_first(learner: Learner, analyses: Iterable[Analysis]) -> list[Analysis]:
    """Those with the most constructions, and then those with the highest scores."""
    score = learner.inventory.score
    return sorted(analyses, key=lambda a: (-len(a.parts), -sum(map(score, a.parts))))


def _adopt(learner: Learner, analysis: Analysis) -> Spared:
    learner.inventory.link(analysis)
    return analysis.parts


@repairs(INCOMPLETE, WRONG)
def add_links(learner: Learner, failure: Failure) -> Spared:
    """Known constructions give the answer, though the game was lost for want of their links."""
    episode = failure.episode
    for analysis in _best_first(learner, learner.inventory.analyses(episode.tokens)):
        if learner.is_right(analysis.value(episode.scene), episode):
            learner.confirm(analysis, episode.tokens)
            return analysis.parts
        failure.suspects.extend(analysis.parts)
    return None


@repairs(INCOMPLETE)
def item_based_to_lexical(learner: Learner, failure: Failure) -> Spared:
    """A pattern, perhaps with words, covers all but one token, which must fill the last slot."""
    inventory, episode = learner.inventory, failure.episode
    unknown = [i for i, token in enumerate(episode.tokens) if token not in inventory.words]
    partial = (a for i in unknown for a in inventory.analyses(episode.tokens, i))
    episodes = _evidence(learner, episode)
    for pattern, words in _best_first(learner, partial):
        place = pattern.places[words.index(None)]
        candidates = learner.world.ontology.entities_of(pattern.shape[place][0])
        learner.random.shuffle(candidates)  # several may fit, and none is to be favoured
        for entity in candidates:
            entities = [word.entity if word else entity.id for word in words]
            if all(learner.is_right(pattern.value(e.scene, entities), e) for e in episodes):
                new = inventory.add_word(episode.tokens[place], entity.id, "item-based->lexical")
                return _adopt(learner, Analysis(pattern, tuple([word or new for word in words])))
        failure.suspects.extend(Analysis(pattern, words).parts)
    return None


@repairs(INCOMPLETE)
def lexical_to_item_based(learner: Learner, failure: Failure) -> Spared:
    """Words are known, and the rest of the question becomes a pattern with a slot for each."""
    inventory, episode = learner.inventory, failure.episode
    known = [
        max(inventory.words.get(t, ()), key=inventory.score, default=None) for t in episode.tokens
    ]
    words = tuple(filter(None, known))
    shape = tuple([(w.role,) if w else t for w, t in zip(known, episode.tokens, strict=True)])
    if not words or (program := _read(learner, episode, shape, words)) is None:
        failure.suspects.extend(words)
        return None
    pattern = inventory.add_pattern(shape, program, "lexical->item-based", episode.scene)
    return _adopt(learner, Analysis(pattern, words))


def _generalise(
    learner: Learner,
    failure: Failure,
    name: str,
    compare: Callable[[Holophrase, Holophrase], Difference | None],
) -> Spared:
    """Compares the question and its reading with each holophrase, until they differ minimally."""
    inventory, episode = learner.inventory, failure.episode
    if (program := _read(learner, episode)) is None:
        return None
    new = Holophrase(episode.tokens, program)
    holophrases = (
        Holophrase(p.shape, p.program) for p in inventory.patterns.values() if not p.places
    )
    found = next(filter(None, (compare(new, old) for old in holophrases)), None)
    if found is None or len(roles := {inventory.role(e) for e in found.words.values()}) > 1:
        return None
    shape = (*found.shape[: found.place], (roles.pop(),), *found.shape[found.place + 1 :])
    pattern = inventory.add_pattern(
        shape, replaced(found.program, HOLE, slot(0)), name, episode.scene
    )
    words = [inventory.add_word(form, entity, name) for form, entity in found.words.items()]
    for word in words:
        inventory.link(Analysis(pattern, (word,)))
    if name == "deletion":  # the pattern is the longer one's, so this question is not yet covered
        return [inventory.add_pattern(episode.tokens, program, name, episode.scene)]
    return [pattern, words[0]]


@repairs(INCOMPLETE, WRONG)
def substitution(learner: Learner, failure: Failure) -> Spared:
    ontology = learner.world.ontology
    return _generalise(
        learner, failure, "substitution", lambda a, b: generalisation.substitution(a, b, ontology)
    )


@repairs(INCOMPLETE, WRONG)
def addition(learner: Learner, failure: Failure) -> Spared:
    ontology = learner.world.ontology
    return _generalise(
        learner, failure, "addition", lambda new, old: generalisation.extension(new, old, ontology)
    )


@repairs(INCOMPLETE, WRONG)
def deletion(learner: Learner, failure: Failure) -> Spared:
    ontology = learner.world.ontology
    return _generalise(
        learner, failure, "deletion", lambda new, old: generalisation.extension(old, new, ontology)
    )


@repairs(INCOMPLETE, WRONG)
def holophrase(learner: Learner, failure: Failure) -> Spared:
    episode = failure.episode
    if (program := _read(learner, episode)) is None:
        return None
    return [learner.inventory.add_pattern(episode.tokens, program, "holophrase", episode.scene)]


PAPER = Strategy(
    repairs=(
        add_links,
        item_based_to_lexical,
        lexical_to_item_based,
        substitution,
        addition,
        deletion,
        holophrase,
    )
)
