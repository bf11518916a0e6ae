"""A grammar: an inventory of constructions, and the ways to process an input with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

from fcg.chart.phrases import Chart, Hook
from fcg.construction import Direction
from fcg.extensions import Units
from fcg.inventory import ConstructionInventory
from fcg.logic import Predicate
from fcg.node import Node
from fcg.processing import Options, Processing
from fcg.result import Result, Solutions

Utterance = str | Sequence[str] | Units
Meaning = str | Iterable[Predicate] | Units


class Grammar(ConstructionInventory):
    """Searches only read a grammar. Do not change it while one is under way."""

    def comprehend(self, utterance: Utterance, **options: Unpack[Options]) -> Result:
        """The first meaning of a text, a list of tokens, or an initial structure."""
        return Processing(self, Direction.COMPREHENSION, utterance, options).first()

    def formulate(self, meaning: Meaning, **options: Unpack[Options]) -> Result:
        """The first utterance for a meaning, given as predicates or as text."""
        return Processing(self, Direction.FORMULATION, meaning, options).first()

    def comprehend_all(self, utterance: Utterance, **options: Unpack[Options]) -> Solutions:
        processing = Processing(self, Direction.COMPREHENSION, utterance, options)
        return Solutions(processing.results(), processing.summary, processing.count)

    def formulate_all(self, meaning: Meaning, **options: Unpack[Options]) -> Solutions:
        processing = Processing(self, Direction.FORMULATION, meaning, options)
        return Solutions(processing.results(), processing.summary, processing.count)

    def chart(
        self, utterance: str | Sequence[str], hook: Hook | None = None, **options: Unpack[Options]
    ) -> Chart:
        """The phrases in an utterance. `hook` gives what one denotes, or None to drop it."""
        return Processing(self, Direction.COMPREHENSION, utterance, options).chart(hook)

    def partial_analyses(
        self,
        given: Utterance | Meaning,
        direction: Direction = Direction.COMPREHENSION,
        **options: Unpack[Options],
    ) -> Iterator[Node]:
        """The maximal analyses, lazily: the nodes to which nothing more applies."""
        options["goals"] = ["no-applicable-cxns"]
        return Processing(self, direction, given, options, whole=False).distinct_nodes()
