"""What a grammar holds: constructions, a categorial network and settings, for both directions."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any, Self

from fcg.categories import CategorialNetwork
from fcg.compiler.index import Index
from fcg.compiler.plan import validate, validate_top
from fcg.compiler.shape import Body, Card, Shape, split
from fcg.construction import Construction, Direction
from fcg.errors import InputError
from fcg.example import Example
from fcg.extensions import Extensions
from fcg.logic import Network
from fcg.settings import Settings


class ConstructionInventory:
    """All of a `Grammar` that the engine reads."""

    def __init__(
        self,
        name: str = "grammar",
        constructions: Iterable[Construction] = (),
        settings: Settings | None = None,
    ) -> None:
        self.name = name
        self.categories = CategorialNetwork()
        self.networks: dict[str, Network] = {}
        self.entities: dict[str, Any] = {}  # such as grounded concepts; the engine ignores them
        self.examples: list[Example] = []
        self.extensions = Extensions()
        self._cards: dict[str, Card] = {}
        self._shapes: dict[Body, Shape] = {}
        self._added = 0
        self._lock = threading.Lock()
        self.settings = settings or Settings()
        for cxn in constructions:
            self.add(cxn)

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        validate_top(settings)
        if self._cards and settings.types != self._settings.types:  # the shapes depend on them
            other = ConstructionInventory(self.name, self, settings)
            self._cards, self._shapes = other._cards, other._shapes
        self._settings: Settings = settings
        self._indexes: dict[Direction, Index] = {}

    def index(self, direction: Direction) -> Index:
        """The constructions as compiled for one direction."""
        if direction not in self._indexes:
            with self._lock:
                if direction not in self._indexes:
                    self._indexes[direction] = Index(direction, self._settings, self.cards)
        return self._indexes[direction]

    @property
    def cards(self) -> Iterable[Card]:
        return self._cards.values()

    def __len__(self) -> int:
        return len(self._cards)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Construction]:
        return (card.cxn for card in self._cards.values())

    def __contains__(self, name: object) -> bool:
        return name in self._cards

    def __getitem__(self, name: str) -> Construction:
        return self._cards[name].cxn

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {len(self)} constructions>"

    def __eq__(self, other: object) -> bool:
        def contents(grammar: ConstructionInventory) -> object:
            return (
                grammar.name,
                list(grammar),
                grammar.settings,
                grammar.categories,
                grammar.networks,
                grammar.entities,
                grammar.examples,
            )

        return isinstance(other, ConstructionInventory) and contents(self) == contents(other)

    def __getstate__(self) -> dict[str, object]:
        return {k: v for k, v in vars(self).items() if k not in ("_indexes", "_lock")}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _indexes={}, _lock=threading.Lock())

    def add(self, cxn: Construction) -> None:
        """Adds a construction, in place of any of the same name."""
        body, atoms, variables = split(cxn, self._settings.types)
        if (shape := self._shapes.get(body)) is None:
            validate(cxn, self._settings.types)
            shape = self._shapes[body] = Shape(body)
        self.add_cards([Card(cxn.name, shape, atoms, cxn.score, cxn.sets, cxn, variables)])

    def add_cards(self, cards: Sequence[Card]) -> None:
        """Adds constructions that have been checked, as those from a cache have."""
        for card in cards:
            if card.name in self._cards:
                self.remove(card.name)
            self._cards[card.name] = card
            self._added = card.order = self._added + 1
        for index in self._indexes.values():
            index.add(cards)

    def fork(self) -> Self:
        """A copy whose constructions can be added and removed. All else is shared."""
        other = copy(self)
        other._cards, other._shapes = dict(self._cards), dict(self._shapes)
        return other

    def remove(self, name: str) -> Construction:
        card = self._cards.pop(name)
        for index in self._indexes.values():
            index.remove(card)
        return card.cxn

    def rescore(self, name: str, score: float) -> None:
        card = self._cards[name]
        if (old := card.score) != score:
            card.rescore(score)
            for index in self._indexes.values():
                index.rescore(card, old)

    def meaning(self, text: str) -> Network:
        """The network of this name or, if the grammar came from `dsl`, the text read as one."""
        if (name := text.strip().lower()) in self.networks:
            return self.networks[name]
        if self.extensions.read_meaning is None:
            raise InputError("this grammar cannot read text: pass dsl.read_meaning(text) instead")
        meaning = self.extensions.read_meaning(text)
        return meaning if isinstance(meaning, Network) else Network(meaning)


class GrammarView:
    """A grammar with further constructions that come and go. What they share is compiled once."""

    def __init__(self, grammar: ConstructionInventory) -> None:
        self._grammar, self._view = grammar, grammar.fork()
        self._added: list[Construction] = []

    def having(self, added: list[Construction]) -> ConstructionInventory:
        """The grammar with just these. It changes at the next call."""
        if not added:
            return self._grammar
        if added != self._added:
            for name in dict.fromkeys(cxn.name for cxn in self._added):
                self._view.remove(name)
                if name in self._grammar:
                    self._view.add(self._grammar[name])
            for cxn in added:
                self._view.add(cxn)
            self._added = added
        return self._view
