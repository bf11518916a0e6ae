"""Noticing that a word has changed its meaning.

    "red" as red:    right  right  right  ...  right  wrong  right  wrong  wrong  wrong
    "red" as blue:                                    right  right  right  right  right

A long record of success would outweigh these failures for hundreds of games. So the learner also
weighs an account in which the word got another entity at some game. That costs the bits to name
the entity and the game, and saves those of the answers since.
"""

from __future__ import annotations

from collections.abc import Hashable
from heapq import nlargest
from math import log2
from typing import Any, NamedTuple

from games.learning.analyses import Analysis
from games.learning.evidence import MISS, SYMBOL, Example
from games.learning.hypotheses import Hypothesis
from games.learning.memory import Memory, used

LATEST = 12  # uses of a word that are looked at


class Change(NamedTuple):
    gain: float  # in bits
    word: Hypothesis
    entity: Hashable
    since: int  # the number of the first example with the new meaning


def likeliest_change(example: Example, memory: Memory) -> Change | None:
    """Of the words in a question that was answered wrongly, if a change of one saves bits."""
    first = memory.examples[example].first
    words = [node.hypothesis for node in first.nodes() if node.hypothesis.is_word] if first else []
    changes = [_change(word, example, memory) for word in words if len(word.wrong) > 1]
    return max(filter(None, changes), key=lambda change: change.gain, default=None)


def _change(word: Hypothesis, example: Example, memory: Memory) -> Change | None:
    def is_right(example: Example, value: Any) -> bool:
        first = memory.examples[example].first
        assert first is not None
        return memory.answers.is_right(_value(first, example.scene, word, value), example)

    entities = memory.hypotheses.ontology.entities_of(word.type)
    if not (rivals := [entity for entity in entities if is_right(example, entity.value)]):
        return None
    users = [user for user in word.users if word in used(memory.examples[user].first)]
    latest = nlargest(LATEST, users, key=lambda user: user.number)
    best = None
    for rival in rivals:
        gain = -(SYMBOL + log2(len(entities)) + log2(len(users)) + MISS)
        for user in latest:
            better = is_right(user, rival.value) - (user in word.right)
            gain += better * (memory.answers.worth(user) + MISS)
            if gain > (best.gain if best else 0):
                best = Change(gain, word, rival.id, user.number)
    return best


def _value(analysis: Analysis, scene: Any, word: Hypothesis, value: Any) -> Any:
    """What an analysis denotes if the word has another value."""
    if analysis.hypothesis is word:
        return value
    parts = [_value(part, scene, word, value) for part in analysis.parts]
    return analysis.hypothesis.evaluate(scene, parts)[0]
