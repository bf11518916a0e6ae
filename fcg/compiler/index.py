"""A grammar's constructions in one direction, and all that is worked out from them.

Nothing is worked out before an input needs it, and adding, removing or rescoring a construction
touches only its own entries.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias, TypeVar

from fcg.compiler.anchors import Anchors
from fcg.compiler.family import Rule
from fcg.compiler.plan import Plan
from fcg.compiler.rows import Rows
from fcg.compiler.shape import Card, Shape
from fcg.compiler.stopwatch import compiling
from fcg.compiler.survey import Survey
from fcg.compiler.vocabulary import Vocabulary
from fcg.construction import Direction
from fcg.settings import Settings

Value = TypeVar("Value")
_Counted = TypeVar("_Counted")
# Lower goes first: by the heuristics, then the score, then the size of the matched lock.
Rank: TypeAlias = tuple[float, float, int]


class Index:
    def __init__(self, direction: Direction, settings: Settings, cards: Iterable[Card]) -> None:
        self.direction = direction
        self.settings = settings
        self.types = settings.types
        self.vocabulary = Vocabulary(settings)
        self.rows = Rows(direction)
        self.surveys: dict[Shape, Survey] = {}
        self.scores: Counter[float] = Counter()
        self.stages: Counter[tuple[int, ...]] = Counter()
        self.automata: dict[Hashable, object] = {}  # of the chart, which keeps them up to date
        self.version = object()  # a new one whenever a construction comes or goes
        self._cards: dict[str, Card] = {}
        self._shapes: Counter[Shape] = Counter()
        self._rules: dict[Card, Rule] = {}
        self._ranks: dict[Card, Rank] = {}
        self._anchors: Anchors | None = None
        self._derived: dict[str, tuple[object, Any]] = {}
        self._lock = threading.Lock()
        forward = direction is Direction.COMPREHENSION
        order = settings.comprehension_order if forward else settings.formulation_order
        self._order = order  # it may list a set twice, as in lex morph lex
        with compiling:
            self.add(cards)

    def add(self, cards: Iterable[Card]) -> None:
        by_shape: dict[Shape, list[Card]] = {}
        added = [card for card in cards if self.stages_of(card)]
        for card in added:
            self._cards[card.name] = card
            by_shape.setdefault(card.shape, []).append(card)
        self.scores.update([card.score for card in added])
        self.stages.update(map(self.stages_of, added))
        output_was_read = self.direction.output in self.vocabulary.features
        for shape, alike in by_shape.items():
            if shape not in self.surveys:
                survey = Survey(shape, self.direction, self.types, self.settings.hierarchy_features)
                self.surveys[shape] = survey
                self.vocabulary.count_shape(survey, 1)
            self._shapes[shape] += len(alike)
            self.vocabulary.add(self.surveys[shape], alike)
            self.rows.add(self.surveys[shape], alike)
        if not output_was_read and self.direction.output in self.vocabulary.features:
            self._anchors = None  # the output now matters, so families break up
        for card in added if self._anchors else ():
            self.anchors.add(card)
        self.version = object()

    def remove(self, card: Card) -> None:
        if self._cards.pop(card.name, None) is None:
            return
        survey = self.surveys[card.shape]
        if self._anchors:
            self._anchors.remove(card)
        self._rules.pop(card, None)
        self._ranks.pop(card, None)
        self.rows.remove(survey, card)
        if not _lessen(self._shapes, card.shape):
            self.vocabulary.count_shape(self.surveys.pop(card.shape), -1)
        self.vocabulary.remove(survey, card)
        _lessen(self.scores, card.score)
        _lessen(self.stages, self.stages_of(card))
        self.version = object()

    def rescore(self, card: Card, old: float) -> None:
        self._ranks.pop(card, None)
        if card.name in self._cards:
            _lessen(self.scores, old)
            self.scores[card.score] += 1
        if rule := self._rules.get(card):
            rule.plan.cxn, rule.rank = card.cxn, self.rank(card)
            if rule.family:
                rule.family.sort()

    @property
    def cards(self) -> Iterable[Card]:
        return self._cards.values()

    def stages_of(self, card: Card) -> tuple[int, ...]:
        """The places of a construction's sets in the grammar's order."""
        if self.settings.sets == "ignored":
            return () if self.direction.barred_set in card.sets else (0,)
        return tuple([i for i, name in enumerate(self._order) if name in card.sets])

    def rank(self, card: Card) -> Rank:
        return self._ranks.get(card) or self._ranks.setdefault(card, self._rank(card))

    def _rank(self, card: Card) -> Rank:
        plan, gain = self.surveys[card.shape].plan, 0.0
        for name in self.settings.heuristics:
            if name == "nr-of-applied-cxns":
                gain += 1
            elif name == "nr-of-units-matched":
                gain += len(plan.cxn.conditional) / 10
            elif name == "cxn-score":
                gain += card.score
        return -gain, -card.score, -len(plan.searched) - len(plan.facts)

    def rule(self, card: Card) -> Rule:
        if (rule := self._rules.get(card)) is None:
            with compiling:
                rule = Rule(Plan(card.cxn, self.direction, self.types), card, self.rank(card))
                rule.outline = self.surveys[card.shape].outline
            rule = self._rules.setdefault(card, rule)
        return rule

    def derived(self, compute: Callable[[], Value], key: str, also: object = None) -> Value:
        """A computed value, kept until a construction comes or goes, or `also` differs."""
        version, kept = (self.version, also), self._derived.get(key)
        if kept is None or kept[0] != version:
            with compiling:
                kept = self._derived[key] = version, compute()
        value: Value = kept[1]
        return value

    @property
    def anchors(self) -> Anchors:
        if self._anchors is None:
            with self._lock, compiling:
                self._anchors = self._anchors or Anchors(self, self._cards.values())
        return self._anchors


def _lessen(counter: Counter[_Counted], key: _Counted) -> int:
    counter[key] -= 1
    if not counter[key]:
        del counter[key]
    return counter[key]
