"""Where the CPU time goes: the attempts of each construction, over a number of inputs.

>>> import dsl
>>> profile = Profile(dsl.load("demo"), Direction.COMPREHENSION)
>>> profile.run("the dog sees a cat").status
'ok'
>>> profile.costs["noun-phrase-cxn"].used, profile.charted
(2, 1)

The engine has no counters, so that it pays nothing for them. A profile runs it with subclasses that
time the three places where work is done for one construction: its finder, its application to a
structure, and its application to the chart's signatures.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from time import thread_time
from typing import Any, Literal, TypeVar

from fcg.chart.automaton import Automaton, State
from fcg.chart.combiner import Application
from fcg.compiler.anchors import Anchors
from fcg.compiler.application import Outcome
from fcg.compiler.family import Family, Proposal, Rule, Trigger
from fcg.compiler.index import Index
from fcg.compiler.shape import Card
from fcg.compiler.stopwatch import compiling
from fcg.construction import Construction, Direction
from fcg.errors import Runaway
from fcg.grammar import Grammar
from fcg.logic import PYTHON, Term
from fcg.patterns import Context
from fcg.processing import Options, Processing
from fcg.result import Result
from fcg.search.budget import LimitReached
from fcg.solving import obstacles

Value = TypeVar("Value")
_Place = Literal["finder", "structure", "chart"]


@dataclass
class Cost:
    """Of one definition, with all its variants."""

    seconds: float = 0
    used: int = 0  # applications that are part of a solution
    useless: int = 0  # attempts that failed, or that made something which no solution has


class Profile:
    """`most` is the number of solutions to find for each input, or None for all."""

    def __init__(self, grammar: Grammar, direction: Direction, most: int | None = 1) -> None:
        self.direction = direction
        self.costs: dict[str, Cost] = defaultdict(Cost)  # by the names that were written
        self.times: list[tuple[float, Any]] = []  # of each input, without compiling
        self.statuses: Counter[str] = Counter()
        self.compiling = 0.0
        self.charted = 0  # inputs to which the chart applies
        self.obstacles: Counter[str] = Counter()  # each with how many inputs it kept out
        self._grammar, self._most = grammar, most
        self._clock = _Clock()
        self._timed = _TimedGrammar(grammar, direction, self._clock)

    def run(self, given: Any, options: Options | None = None) -> Result:
        """The first solution, or the report that there is none. Repairs are not tried."""
        options = {**(options or {}), "repairs": False}
        clock, start, compiled = self._clock, thread_time(), compiling.cpu_seconds
        clock.seconds.clear()
        clock.attempts.clear()
        processing = Processing(self._timed, self.direction, given, options)
        results = list(islice(processing.results(), self._most))
        compiled = compiling.cpu_seconds - compiled
        self.times.append((thread_time() - start - compiled, given))
        self.compiling += compiled
        summary = processing.summary()
        self.statuses[summary.status] += 1

        # Solutions share the start of their paths, and a node that they share was made once.
        nodes = {id(node): node for result in results if result.node for node in result.node.path}
        used = Counter([n.construction.written_name for n in nodes.values() if n.construction])
        for name, seconds in clock.seconds.items():
            cost, places = self.costs[name], ("structure", "chart")
            cost.seconds += seconds
            cost.used += used[name]
            cost.useless += sum([max(0, clock.attempts[name, at] - used[name]) for at in places])
        with suppress(LimitReached, Runaway):
            found = obstacles(Processing(self._grammar, self.direction, given, options).problem())
            self.obstacles.update(found)
            self.charted += not found
        return results[0] if results else summary

    def flaws(self) -> list[tuple[Construction, str]]:
        """Each definition that the chart cannot use, with the reason."""
        surveys, found = self._grammar.index(self.direction).surveys, {}
        for card in self._grammar.cards:
            if card.shape in surveys and (flaw := surveys[card.shape].flaw):
                found[card.cxn.written_name, flaw] = card.cxn, flaw
        return list(found.values())


class _Clock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.attempts: Counter[tuple[str, str]] = Counter()
        self._running = False

    def time(self, card: Card, place: _Place, work: Callable[..., Value], *given: Any) -> Value:
        """An application in the chart is one attempt, whatever it applies on its way."""
        if self._running:
            return work(*given)
        name, self._running = card.cxn.written_name, True
        self.attempts[name, place] += 1
        start = thread_time() - compiling.cpu_seconds
        try:
            return work(*given)
        finally:
            self.seconds[name] += thread_time() - compiling.cpu_seconds - start
            self._running = False


class _TimedGrammar(Grammar):
    def __init__(self, grammar: Grammar, direction: Direction, clock: _Clock) -> None:
        self.__setstate__(grammar.__getstate__())
        index = self._indexes[direction] = _TimedIndex(self, direction, clock)
        floor, whole = self.settings.weak_links, self.categories
        for network in [whole] if floor is None else [whole, whole.strong(floor)]:
            index.automata[PYTHON, network.floor] = _TimedAutomaton(index, network, None)


class _TimedIndex(Index):
    def __init__(self, grammar: Grammar, direction: Direction, clock: _Clock) -> None:
        super().__init__(direction, grammar.settings, grammar.cards)
        self.clock = clock
        self._anchors = _TimedAnchors(self, self._cards.values())

    def rule(self, card: Card) -> Rule:
        if card not in self._rules:
            plain = super().rule(card)
            self._rules[card] = timed = _TimedRule(plain.plan, card, plain.rank)
            timed.outline, timed.clock = plain.outline, self.clock
        return self._rules[card]


class _TimedRule(Rule):
    clock: _Clock

    def apply(self, *given: Any) -> list[Outcome]:
        return self.clock.time(self.card, "structure", super().apply, *given)


class _TimedAnchors(Anchors):
    _index: _TimedIndex

    def _compile(self, card: Card, anchors: frozenset[Term]) -> Family:
        family = super()._compile(card, anchors)
        for trigger in family.triggers if len(family.rules) == 1 else ():
            _time_finder(trigger, card, self._index.clock)
        return family


def _time_finder(trigger: Trigger, card: Card, clock: _Clock) -> None:
    """Synonyms share a finder, and its time goes to the first of them."""
    finder = trigger.find

    def timed(*given: Any) -> Iterable[Proposal]:
        nonlocal finder
        found: Sequence[Proposal] = clock.time(card, "finder", lambda: list(finder(*given)))
        if trigger.find is not timed:  # it has just been compiled
            finder, trigger.find = trigger.find, timed
        return found

    trigger.find = timed


class _TimedAutomaton(Automaton):
    index: _TimedIndex

    def apply(self, card: Card, *given: Any) -> list[Application]:
        return self.index.clock.time(card, "chart", super().apply, card, *given)

    def applications(self, state: State, context: Context) -> list[Application]:
        """They are not kept in the state, so that each input's attempts are seen."""
        return [x for card in state.finished for x in self.apply(card, state.fillers, context)]
