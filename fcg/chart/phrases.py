"""An utterance's chart as an object, for learners and others who want more than its solutions.

>>> import dsl
>>> chart = dsl.load("demo").chart("the dog sees a wug")
>>> [(p.start, p.end, p.construction.name) for p in chart.phrases(start=0)]
[(0, 1, 'the-cxn'), (0, 2, 'noun-phrase-cxn')]
>>> [(hole.start, hole.end, hole.category) for hole in chart.holes()]
[(4, 5, 'noun'), (3, 5, 'noun-phrase'), (1, 5, 'noun')]
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from fcg.chart import covers
from fcg.chart.automaton import Automaton, State
from fcg.chart.combiner import Application
from fcg.chart.forest import Derivation, Edge, Forest, Vertex
from fcg.chart.labels import EdgeLabel, Hole
from fcg.chart.packing import Packed, Packing, packing
from fcg.chart.rankings import ranking
from fcg.chart.replay import Replay, trees
from fcg.chart.signatures import Signature
from fcg.chart.spans import Spans
from fcg.construction import Construction
from fcg.errors import InputError
from fcg.logic import Network, Term
from fcg.node import Node
from fcg.root import TextRoot, Token
from fcg.search.problem import Problem


class Phrase:
    """A construction applied to a stretch of tokens or, on character form, of characters."""

    def __init__(
        self, problem: Problem, application: Application, parts: Sequence[Phrase | Token | Hole]
    ) -> None:
        self.start: int = parts[0].start
        self.end: int = parts[-1].end
        self.value: Any = None  # what the hook has returned for it
        self._problem = problem
        self._application = application
        self._parts = parts

    def __repr__(self) -> str:
        return f"<Phrase {self._application.card.name} {self.start}-{self.end}>"

    @property
    def construction(self) -> Construction:
        return self._application.card.cxn

    @property
    def constituents(self) -> list[Phrase | Hole]:
        """What fills its slots, from left to right."""
        return [part for part in self._parts if not isinstance(part, Token)]

    @property
    def has_hole(self) -> bool:
        return self._application.signature.gapped

    @cached_property
    def node(self) -> Node:
        """The transient structure in which this phrase, and nothing else, has been built."""
        if self.has_hole:
            raise InputError("a phrase with a hole in it has no structure")
        labels: Derivation = []
        stack: list[Phrase | Token | Hole] = [self]
        while stack:
            part = stack.pop()
            labels.append(part._application if isinstance(part, Phrase) else part)
            stack += part._parts if isinstance(part, Phrase) else ()
        nodes = self._problem.budget.nodes
        node = Replay(self._problem)(trees(labels[::-1]))
        self._problem.budget.nodes = nodes
        return node

    @property
    def meaning(self) -> Network:
        return self.node.meaning

    @property
    def features(self) -> dict[str, Term]:
        outline = self._problem.index.rule(self._application.card).outline
        assert outline is not None
        return self.node.structure.unit(self.node.touched[outline.unit])


# Gives what a phrase denotes, or None to drop it. Only those of equal value are packed.
Hook: TypeAlias = Callable[[Phrase], Hashable]


class Chart:
    """Each method may raise `LimitReached`, if it takes longer than the grammar's time limit."""

    def __init__(self, problem: Problem, hook: Hook | None) -> None:
        root = problem.start.structure.root
        assert isinstance(root, TextRoot)
        self.tokens = root.words()
        self._problem, self._root, self._hook = problem, root, hook
        self._automaton = Automaton.of(problem)
        self._demands = covers.Demands(problem)
        self._values: dict[Hashable, Hashable] = {}

    def phrases(self, start: int | None = None, end: int | None = None) -> list[Phrase]:
        """The best derivation of each phrase, of those that locks or the hook can tell apart."""
        self._problem.budget.restart_clock()
        edges: list[Edge[covers.Cover]] = [
            (None, vertex, None)
            for vertex in self._spans.phrases()
            if start in (None, vertex[1]) and end in (None, vertex[2])
        ]

        def expand(vertex: covers.Cover) -> Sequence[Edge[covers.Cover]]:
            return edges if isinstance(vertex[0], tuple) else self._spans.expand(vertex)

        forest = Forest(covers.TOP, expand, self._problem.budget.check_time)
        found = self._hooked(forest).best_below(ranking(self._problem), 1 + bool(self._hook))
        return [self._tops(derivation)[0] for derivation in found]

    def analyses(self) -> Iterator[list[Phrase]]:
        """The derivations that pass the built-in structural goal tests, in the grammar's order.

        Each is given as the phrases at its top, of which a connected structure has one.
        """
        self._problem.budget.restart_clock()
        return map(self._tops, self._whole.ranked(ranking(self._problem)))

    def count(self) -> int:
        """The number of `analyses`."""
        self._problem.budget.restart_clock()
        return self._whole.count()

    def holes(self) -> list[Hole]:
        """Each stretch and category around which the rest would be one phrase, shortest first."""
        self._problem.budget.restart_clock()
        labels = (edge[0] for edges in self._gapped.graph.edges for edge in edges)
        found = {label: None for label in labels if type(label) is Hole}
        return sorted(found, key=lambda hole: (hole.end - hole.start, hole.start))

    def around(self, hole: Hole) -> Iterator[Phrase]:
        """The analyses of the whole utterance that have this hole, in the grammar's order."""
        self._problem.budget.restart_clock()
        forest = self._gapped.without(lambda label: type(label) is Hole and label != hole)
        return (self._tops(derivation)[0] for derivation in forest.ranked(ranking(self._problem)))

    def packed(self, holes: bool = False) -> Packing:
        """The analyses that are one phrase or, with `holes`, those that have a hole in it."""
        self._problem.budget.restart_clock()
        spans, end = self._predicted(holes), self._root.length
        tops = [
            (signature, 0, end)
            for signature, starts in spans.columns[end].phrases.items()
            if starts & 1 and signature.gapped == holes
        ]
        return packing(spans, [x for x in tops if self._demands.top_links(x[0]) is not None])

    def packed_phrases(self) -> list[Packed]:
        """Every phrase, whether or not an analysis has it, each after its constituents."""
        self._problem.budget.restart_clock()
        return packing(self._spans, self._spans.phrases()).phrases

    @cached_property
    def _spans(self) -> Spans:
        return Spans(self._problem, self._automaton, self._root)

    def _predicted(self, holes: bool) -> Spans:
        """Only the phrases that something wants, as one phrase over the whole utterance would."""
        return Spans(self._problem, self._automaton, self._root, self._demands.leading, holes)

    @cached_property
    def _whole(self) -> Forest[Any]:
        return self._hooked(
            covers.solutions(self._problem, self._automaton, self._root, self._spans, self._demands)
        )

    @cached_property
    def _gapped(self) -> Forest[Any]:
        problem, automaton, root = self._problem, self._automaton, self._root
        spans = self._predicted(holes=True)
        return self._hooked(covers.solutions(problem, automaton, root, spans, self._demands, True))

    def _hooked(self, forest: Forest[covers.Cover]) -> Forest[Any]:
        """The forest with its vertices split by what the hook says that they denote.

        A phrase is split by the first `Phrase` that had its span, signature and denotation, and a
        state by the parts of its row so far.
        """
        if self._hook is None:
            return forest
        first: dict[Hashable, Phrase] = {}

        def value(vertex: Vertex, label: EdgeLabel, left: Any, right: Any) -> Hashable:
            if type(vertex[0]) is State:
                return (
                    () if vertex[0].gapped else (*(left or ()), label if right is None else right)
                )
            if type(vertex[0]) is not Signature or vertex[0].gapped:
                return ()
            assert type(label) is Application
            phrase = self._phrase(label, left)
            return phrase and first.setdefault((vertex, phrase.value), phrase)

        return forest.refined(value)

    def _phrase(
        self, application: Application, parts: Sequence[Phrase | Token | Hole]
    ) -> Phrase | None:
        """The hook is asked once for a construction on constituents of given values."""
        if self._hook is None or application.signature.gapped:
            return Phrase(self._problem, application, parts)
        seen = [
            (x.start, x.end, x._application.signature, x.value) if isinstance(x, Phrase) else x
            for x in parts
        ]
        phrase = Phrase(self._problem, application, parts)
        if (key := (application, *seen)) not in self._values:
            self._values[key] = self._hook(phrase)
        phrase.value = self._values[key]
        return None if phrase.value is None else phrase

    def _tops(self, derivation: Derivation) -> list[Phrase]:
        stack: list[Any] = []
        for label in derivation:
            if type(label) in (Token, Hole):
                stack.append(label)
            elif type(label) is Application:
                stack[-label.size :] = [self._phrase(label, stack[-label.size :])]
        return stack
