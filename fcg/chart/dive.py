"""The first path through an utterance: always take the best application, and never go back.

It makes the choices of `fcg.search.dive`, on signatures in place of structures. Most utterances
that have a solution are solved here, before there is any chart.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import TypeAlias

from fcg.chart.automaton import Automaton, State, Symbol
from fcg.chart.covers import Demands
from fcg.chart.replay import DerivationTree
from fcg.chart.signatures import Signature
from fcg.compiler.shape import Card
from fcg.root import TextRoot, Token
from fcg.search.problem import Problem


class _Item:
    """A token, or a unit that has no parent yet."""

    __slots__ = ("content", "end", "free", "start", "symbol")

    def __init__(
        self, start: int, end: int, symbol: Symbol, content: DerivationTree | Token
    ) -> None:
        self.start = start
        self.end = end
        self.symbol = symbol
        self.content = content
        self.free = True


_Partial: TypeAlias = tuple[State, tuple[_Item, ...]]
# The eight numbers by which applications are ordered, and then the application.
_Offer: TypeAlias = tuple[
    float, float, int, float, int, int, int, int, Card, State, tuple[_Item, ...]
]


class _Dive:
    def __init__(self, problem: Problem, automaton: Automaton, root: TextRoot) -> None:
        self.problem = problem
        self.automaton = automaton
        self.agenda: list[_Offer] = []
        self._starting: list[list[_Item]] = [[] for _ in range(root.length + 1)]
        self._waiting: list[list[_Partial]] = [[] for _ in range(root.length + 1)]
        self._count = 0
        self._varied = bool(root.unusual)

    def add(self, item: _Item) -> None:
        """Finds the rows that an item completes, together with the items before it."""
        automaton, context = self.automaton, self.problem.context
        self._starting[item.start].append(item)
        stack: list[tuple[State, tuple[_Item, ...], _Item]] = [(automaton.start, (), item)]
        for state, parts in self._waiting[item.start]:
            if parts[-1].free:
                stack.append((state, parts, item))
        while stack:
            state, parts, item = stack.pop()
            if (steps := state.steps.get(item.symbol)) is None:
                steps = automaton.step(state, item.symbol, context)
            for state, _ in steps:
                longer = (*parts, item)
                if state.finished:
                    self._offer(state, longer)
                if state.wants or state.words:
                    self._waiting[item.end].append((state, longer))
                    for following in self._starting[item.end]:
                        if following.free:
                            stack.append((state, longer, following))

    def _offer(self, state: State, parts: tuple[_Item, ...]) -> None:
        problem = self.problem
        unusual = self._varied and sum(
            type(x.content) is Token and not x.content.usual for x in parts
        )
        for card in state.finished:
            gain, score, size = problem.index.rank(card)
            tie = problem.random.random() if problem.random else size
            self._count += 1
            place = -parts[-1].end, card.order, parts[0].start, self._count
            heappush(self.agenda, (gain, score, unusual, tie, *place, card, state, parts))
        if not self._count & 255:
            problem.budget.check_time()


def first_path(
    problem: Problem, automaton: Automaton, root: TextRoot, demands: Demands
) -> list[DerivationTree] | None:
    """The applications in their order, if they lead to the goal."""
    search = _Dive(problem, automaton, root)
    for token in root.tokens:
        search.add(_Item(token.start, token.end, token.content, token))
    done: list[DerivationTree] = []
    tops: dict[_Item, Signature] = {}
    used = 0

    def passes() -> bool:
        if demands.required & ~used or (demands.connected and len(tops) != 1):
            return False
        return demands.top_links(next(iter(tops.values()))) is not None

    while search.agenda and len(done) + 1 < problem.settings.max_depth:
        if not demands.exhaustive and passes():
            return done
        card, state, parts = heappop(search.agenda)[-3:]
        taken = 0
        for part in parts:
            if not part.free:
                break
            if type(part.content) is Token:
                taken |= (1 << part.end) - (1 << part.start)
        else:
            if taken & used or not (found := automaton.apply(card, state.fillers, problem.context)):
                continue
            used |= taken
            for part in parts:
                part.free = False
                tops.pop(part, None)
            done.append(tree := DerivationTree(found[0], [part.content for part in parts]))
            signature = found[0].signature
            tops[item := _Item(parts[0].start, parts[-1].end, signature, tree)] = signature
            search.add(item)
    if (not search.agenda or not demands.exhaustive) and passes():
        return done
    problem.budget.nodes += len(done)  # a path that succeeds is counted when it is replayed
    return None
