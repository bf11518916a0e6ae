"""A grammar: constructions, a categorial network and settings, for both directions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

from fcg.categories import CategorialNetwork
from fcg.compiler.index import Index
from fcg.compiler.plan import validate
from fcg.construction import Construction, Direction
from fcg.errors import InputError
from fcg.example import Example
from fcg.logic import Network, Term
from fcg.processing import Options, Processing
from fcg.result import Result, Solutions
from fcg.search.node import Node
from fcg.settings import Extensions, Settings, Units

Utterance = str | Sequence[str] | Units
Meaning = str | Iterable[Term] | Units


class Grammar:
    """Searches only read a grammar. Do not change it while one is under way."""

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
        self._constructions: dict[str, Construction] = {}
        self.settings = settings or Settings()
        for cxn in constructions:
            self.add(cxn)

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        constructions, self._constructions = self._constructions, {}
        self._settings = settings
        self._indexes = {direction: Index(direction, settings) for direction in Direction}
        self._added = 0
        for cxn in constructions.values():
            self.add(cxn)

    def index(self, direction: Direction) -> Index:
        return self._indexes[direction]

    def __len__(self) -> int:
        return len(self._constructions)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Construction]:
        return iter(self._constructions.values())

    def __contains__(self, name: object) -> bool:
        return name in self._constructions

    def __getitem__(self, name: str) -> Construction:
        return self._constructions[name]

    def __repr__(self) -> str:
        return f"<Grammar {self.name}: {len(self)} constructions>"

    def __eq__(self, other: object) -> bool:
        def contents(grammar: Grammar) -> Any:
            return (
                grammar.name,
                list(grammar),
                grammar.settings,
                grammar.categories,
                grammar.networks,
                grammar.entities,
                grammar.examples,
            )

        return isinstance(other, Grammar) and contents(self) == contents(other)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_indexes"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.settings = self._settings

    def add(self, cxn: Construction) -> None:
        """Adds a construction, in place of any of the same name."""
        validate(cxn, self._indexes[Direction.COMPREHENSION].types)
        if cxn.name in self._constructions:
            self.remove(cxn.name)
        self._constructions[cxn.name] = cxn
        self._added += 1
        for index in self._indexes.values():
            index.add(cxn, self._added)

    def remove(self, name: str) -> Construction:
        for index in self._indexes.values():
            index.remove(name)
        return self._constructions.pop(name)

    def rescore(self, name: str, score: float) -> None:
        if (old := self._constructions[name]).score == score:
            return
        self._constructions[name] = cxn = replace(old, score=score)
        for index in self._indexes.values():
            index.rescore(cxn)

    def meaning(self, text: str) -> Network:
        """The network of this name or, if the grammar came from `dsl`, the text read as one."""
        if (name := text.strip().lower()) in self.networks:
            return self.networks[name]
        if self.extensions.read_meaning is None:
            raise InputError("this grammar cannot read text: pass dsl.read_meaning(text) instead")
        return Network(self.extensions.read_meaning(text))

    def comprehend(self, utterance: Utterance, **options: Unpack[Options]) -> Result:
        """The best meaning of a text, a list of tokens, or an initial structure."""
        processing = Processing(self, Direction.COMPREHENSION, utterance, options)
        return next(processing.results(), None) or processing.summary()

    def formulate(self, meaning: Meaning, **options: Unpack[Options]) -> Result:
        """The best utterance for a meaning, given as predicates or as text."""
        processing = Processing(self, Direction.FORMULATION, meaning, options)
        return next(processing.results(), None) or processing.summary()

    def comprehend_all(self, utterance: Utterance, **options: Unpack[Options]) -> Solutions:
        processing = Processing(self, Direction.COMPREHENSION, utterance, options)
        return Solutions(processing.results(), processing.summary)

    def formulate_all(self, meaning: Meaning, **options: Unpack[Options]) -> Solutions:
        processing = Processing(self, Direction.FORMULATION, meaning, options)
        return Solutions(processing.results(), processing.summary)

    def partial_analyses(
        self,
        given: Utterance | Meaning,
        direction: Direction = Direction.COMPREHENSION,
        **options: Unpack[Options],
    ) -> Iterator[Node]:
        """The maximal analyses, lazily and best first: the nodes to which nothing more applies."""
        options["goals"] = ["no-applicable-cxns"]
        return Processing(self, direction, given, options).distinct_nodes()
