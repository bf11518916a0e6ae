"""The ways in which phrases cover an utterance, which are its solutions if they meet the goal.

A connected structure is one phrase over all of it. Otherwise several may stand side by side, as
long as no construction could still join or extend them:

    [the dog] [a cat]    is a solution
    [the] [dog] [a cat]  is none, since `noun-phrase-cxn` still applies

To check that, a cover carries the states of the rows that have begun in its last phrases. After
[the], the row of `noun-phrase-cxn` is open. [dog] would finish it, so the cover stops there.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, TypeAlias

from fcg.chart.automaton import Automaton, State, Symbol
from fcg.chart.combiner import Application
from fcg.chart.forest import Edge, Forest
from fcg.chart.labels import EdgeLabel
from fcg.chart.signatures import Signature
from fcg.chart.spans import Span, Spans
from fcg.compiler.application import Link
from fcg.root import CharacterRoot, TextRoot, bits
from fcg.search.problem import Problem

# A vertex of the forest: a span, or the cover of all before a place, as (open rows, -1, place).
Cover: TypeAlias = Span | tuple[tuple[State, ...], int, int]

TOP: Cover = ((), -1, -1)
_SKIPPED: Final = "skipped"


class Demands:
    """The goal, in the chart's terms."""

    def __init__(self, problem: Problem) -> None:
        root, goal = problem.start.structure.root, problem.goal
        self.connected, self.exhaustive = goal.connected, goal.exhaustive
        # The places that must be consumed. On characters, white space need not be.
        self.required = goal.required(root, problem.index.direction)
        if isinstance(root, TextRoot) and not isinstance(root, CharacterRoot):
            self.required = (1 << root.length) - 1
        self._goal = goal

    def top_links(self, signature: Signature) -> tuple[Link, ...] | None:
        """The links through which a unit is what the top must be, or None if it is not."""
        return self._goal.top.links(signature.unit(0, "first", "last")[1]) if self._goal.top else ()

    @property
    def leading(self) -> int:
        """The places up to the first required one, where a phrase over all the input can start."""
        return self.required ^ self.required - 1

    @property
    def free(self) -> int:
        """The places where a phrase at the top can start."""
        return self.leading if self.connected else -1


def solutions(
    problem: Problem,
    automaton: Automaton,
    root: TextRoot,
    spans: Spans,
    demands: Demands,
    gapped: bool = False,
) -> Forest[Cover]:
    """With `gapped`, the covers that are one phrase with a hole in it."""
    context, required = problem.context, demands.required
    starting: list[list[tuple[Signature, int]]] = [[] for _ in range(root.length)]
    whole = demands.connected or gapped
    leading = demands.leading if whole else -1
    for end in range(required.bit_length() if whole else 0, root.length + 1):
        for signature, starts in spans.columns[end].phrases.items():
            for start in bits(starts & leading) if signature.gapped == gapped else ():
                starting[start].append((signature, end))
    blanks = [t for t in root.tokens if t.end == t.start + 1 and not required >> t.start & 1]

    def advance(states: tuple[State, ...], symbols: list[Symbol]) -> tuple[State, ...] | None:
        """The rows that go on, or None if one of them ends in an application."""
        if gapped or not demands.exhaustive:
            return ()
        after = {
            state: None
            for before in (*states, automaton.start)
            for symbol in symbols
            for state, _ in automaton.steps(before, symbol, context)
        }
        if any(automaton.applications(state, context) for state in after):
            return None
        return tuple([state for state in after if state.wants or state.words])

    spaces: dict[int, list[Symbol]] = {}
    for token in blanks:
        spaces.setdefault(token.start, []).append(token.content)
    covers: list[dict[tuple[State, ...], list[Edge[Cover]]]] = [{} for _ in range(root.length + 1)]
    covers[0][()] = [(None, None, None)]
    for place in range(root.length):
        for states in covers[place]:
            problem.budget.check_time()
            cover = (states, -1, place)
            if (
                not required >> place & 1
                and (after := advance(states, spaces.get(place, []))) is not None
            ):
                covers[place + 1].setdefault(after, []).append((None, cover, None))
            advanced: dict[Symbol, tuple[State, ...] | None] = {}
            for signature, end in starting[place]:
                if signature not in advanced:
                    advanced[signature] = advance(states, [signature])
                after, links = advanced[signature], demands.top_links(signature)
                if after is not None and links is not None:
                    covers[end].setdefault(after, []).append(
                        (links, cover, (signature, place, end))
                    )

    def expand(vertex: Cover) -> Sequence[Edge[Cover]]:
        if not isinstance(vertex[0], tuple):
            return spans.expand(vertex)
        if vertex == TOP:
            return [(None, (states, -1, root.length), None) for states in covers[-1]]
        return covers[vertex[2]][vertex[0]]

    return Forest(TOP, expand, problem.budget.check_time)


def partial(problem: Problem, root: TextRoot, spans: Spans) -> Forest[Cover]:
    """Every way to cover an utterance with phrases and skipped places, each phrase derived once."""

    def expand(vertex: Cover) -> Sequence[Edge[Cover]]:
        if not isinstance(vertex[0], tuple):
            return spans.expand(vertex)[:1]
        if not (end := vertex[2]):
            return [(None, None, None)]
        edges: list[Edge[Cover]] = [
            ((), ((), -1, start), (signature, start, end))
            for signature, starts in spans.columns[end].phrases.items()
            for start in bits(starts)
        ]
        blank = isinstance(root, CharacterRoot) and root.text[end - 1].isspace()
        return [*edges, (None if blank else _SKIPPED, ((), -1, end - 1), None)]

    return Forest(((), -1, root.length), expand, problem.budget.check_time)


class Fewest:
    """Ranks partial covers: by the places skipped, then the phrases, then the most applications."""

    zero = 0.0

    def cost(self, label: EdgeLabel, left: float, right: float) -> float:
        if type(label) is Application:
            return left + right - 1e-6
        is_phrase = label == ()  # `partial` gives this label to each phrase of a cover
        return left + right + (1e6 if label is _SKIPPED else is_phrase)
