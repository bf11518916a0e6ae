"""The chart of an utterance: which signatures and states span which stretches.

It is filled from left to right, as Earley's (1970) is. At each place, a state or signature has one
integer whose bits are the places where it can start. At the end of "a big dog":

    noun          110    from place 2, "dog", and from place 1, "big dog"
    noun-phrase   001    from place 0

All those starts are extended in one operation (as in Graham, Harrison and Ruzzo 1980). That takes
quadratic time. The cubic number of edges is only spelled out for the forest, and only where a
solution uses them.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from fcg.chart.automaton import ALL_KEYS, Automaton, State, Symbol
from fcg.chart.combiner import Application
from fcg.chart.forest import Edge
from fcg.chart.labels import Hole
from fcg.chart.signatures import HOLE, Signature
from fcg.compiler.application import Link
from fcg.compiler.rows import ANY_TEXT, word_key
from fcg.root import TextRoot, Token, bits
from fcg.search.problem import Problem

Span: TypeAlias = tuple[Signature | State, int, int]  # a phrase or part of a row, start, end
# From one state to the next on a symbol: the starts for which that holds, and the link it takes.
_Move: TypeAlias = tuple[State, int, State | None, tuple[Link] | None]


class _Column:
    """All that ends at one place."""

    __slots__ = ("arrivals", "moves", "phrases", "sources", "waiting", "wanted")

    def __init__(self) -> None:
        self.phrases: dict[Signature, int] = {}  # each with its starts
        # How each phrase was made, and how each state was reached. `expand` reads these.
        self.sources: dict[Signature, list[tuple[Application, State, int]]] = {}
        self.arrivals: dict[State, list[tuple[int, Signature | Token, _Move]]] = {}
        self.waiting: list[tuple[State, int]] = []  # the rows that go on, with their starts
        self.wanted = ALL_KEYS  # the keys that a phrase which starts here must lead to
        self.moves: dict[Symbol, list[_Move]] = {}  # from here, whatever the symbol's end


class Spans:
    """A phrase that starts at none of the `free` places is only built if something wants it.

    With `holes`, a phrase may also lack one constituent.
    """

    def __init__(
        self,
        problem: Problem,
        automaton: Automaton,
        root: TextRoot,
        free: int = -1,
        holes: bool = False,
    ) -> None:
        self.columns = [_Column() for _ in range(root.length + 1)]
        self._automaton = automaton
        self._context = problem.context
        self._holes = holes
        ending: list[list[Token]] = [[] for _ in self.columns]
        starting: list[list[Token]] = [[] for _ in self.columns]
        for token in root.tokens:
            ending[token.end].append(token)
            starting[token.start].append(token)
        for end in range(1, root.length + 1):
            # Four arrivals in the last column took about as long as one step elsewhere.
            problem.budget.check_time(sum(map(len, self.columns[end - 1].arrivals.values())) // 4)
            column = self.columns[end]
            self._fill(column, end, ending[end], starting[end])
            if not free >> end & 1:
                column.wanted = 0
                for state, _ in column.waiting:
                    column.wanted |= state.wants

    def _fill(self, column: _Column, end: int, tokens: list[Token], upcoming: list[Token]) -> None:
        """Finds all that ends at a place. The `upcoming` tokens rule out hopeless rows."""
        automaton, context = self._automaton, self._context
        columns, holes = self.columns, self._holes
        phrases, arrivals, sources = column.phrases, column.arrivals, column.sources
        next_words = {ANY_TEXT, *[word_key(token.content) for token in upcoming]}
        next_keys = 0
        for token in upcoming:
            for state, _ in automaton.steps(automaton.start, token.content, context):
                next_keys |= automaton.begins(state.place)

        states: dict[State, int] = {}
        useful: dict[State, bool] = {}  # whether it can go on with what comes next
        agenda: list[tuple[Signature | Token, int]] = [(t, 1 << t.start) for t in tokens[::-1]]
        agenda += [(HOLE, (1 << end) - 1)] * holes
        while agenda:
            part, places = agenda.pop()
            symbol = part.content if type(part) is Token else part
            for middle in bits(places):
                if (moves := columns[middle].moves.get(symbol)) is None:
                    moves = self._moves(middle, symbol)
                for move in moves:
                    state = move[0]
                    if (goes_on := useful.get(state)) is None:
                        goes_on = useful[state] = bool(
                            state.wants & (ALL_KEYS if holes and not state.gapped else next_keys)
                            or not state.words.keys().isdisjoint(next_words)
                        )
                    if not (goes_on or state.finished):
                        continue
                    if state in states:
                        arrivals[state].append((middle, part, move))
                        if not (new := move[1] & ~states[state]):
                            continue
                        states[state] |= new
                    else:
                        arrivals[state] = [(middle, part, move)]
                        states[state] = new = move[1]
                    if (applications := state.applications) is None:
                        applications = automaton.applications(state, context)
                        context.check_time()
                    for application in applications:
                        signature = application.signature
                        sources.setdefault(signature, []).append((application, state, new))
                        if unseen := new & ~phrases.get(signature, 0):
                            phrases[signature] = phrases.get(signature, 0) | unseen
                            agenda.append((signature, unseen))
        column.waiting = [pair for pair in states.items() if useful[pair[0]]]

    def _moves(self, place: int, symbol: Symbol) -> list[_Move]:
        automaton, context, column = self._automaton, self._context, self.columns[place]
        moves: list[_Move] = []
        if type(symbol) is Signature:
            keys = automaton.held_by(symbol, context)
            waiting = [pair for pair in column.waiting if pair[0].wants & keys]
        else:
            waiting = [pair for pair in column.waiting if pair[0].words]
        for before, starts in waiting:
            for state, link in automaton.steps(before, symbol, context):
                moves.append((state, starts, before, link and (link,)))
        for state, link in automaton.steps(automaton.start, symbol, context):
            if column.wanted == ALL_KEYS or automaton.begins(state.place) & column.wanted:
                moves.append((state, 1 << place, None, link and (link,)))
        column.moves[symbol] = moves
        return moves

    def phrases(self) -> Iterator[Span]:
        """Each signature with a start and an end, in the order of the ends."""
        for end, column in enumerate(self.columns):
            for signature, starts in column.phrases.items():
                yield from ((signature, start, end) for start in bits(starts))

    def expand(self, vertex: Span) -> list[Edge[Span]]:
        """The edges of a signature or state over a span, in the order in which they were found."""
        what, start, end = vertex
        column, bit = self.columns[end], 1 << start
        if type(what) is Signature:
            sources = column.sources[what]
            return [(made, (state, start, end), None) for made, state, new in sources if new & bit]
        edges: list[Edge[Span]] = []
        for middle, part, (_, starts, before, links) in column.arrivals[what]:
            if starts & bit:
                left = None if before is None else (before, start, middle)
                if type(part) is Token:
                    edges.append((part, left, None))
                elif part is HOLE:
                    edges.append((Hole(middle, end, what.place.atom), left, None))
                else:
                    edges.append((links, left, (part, middle, end)))
        return edges
