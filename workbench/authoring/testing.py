"""Running the sentences that a grammar declares.

>>> import dsl
>>> grammar = dsl.loads('''
...     (def-phrase hello-cxn :meaning ((greet ?x)) :form ("hello"))
...     (def-tests (means "hello" ((greet ?x))) (rejects "hello"))''')
>>> print(*TestRun(grammar).report(), sep="\\n")  # doctest: +ELLIPSIS
<...>:3:...: rejects "hello": comprehension gives ((greet ?x-1))
1 passed, 1 failed
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from fcg import Direction, Example, FcgError, Grammar, Result, Solutions
from fcg.form import sameness
from fcg.logic import Network, Predicate, Term, Text, Var, equivalent, show, variables
from workbench.explaining import failures

MAX_SOLUTIONS = 2_000
MAX_SHOWN = 3

# Where the expected result must stand among all results. "" is anywhere.
_Demand = Literal["", "first", "only", "never"]
_DEMANDS: tuple[_Demand, ...] = ("first", "only", "never")


class _Expected(NamedTuple):
    """An utterance or a meaning that a test names, and how to know it among the results."""

    shown: str
    fits: Callable[[Result], bool]


class TestRun:
    """With `first`, `means` and `says` are taken as `means-first` and `says-first`."""

    __test__ = False  # pytest would take the class for a test

    def __init__(self, grammar: Grammar, first: bool = False) -> None:
        self._grammar = grammar
        self._first = first
        self._used: set[str] = set()
        self._late: list[str] = []  # the first results that came before a declared one
        self.failed = 0

    def report(self) -> Iterator[str]:
        """A line for each failure, then the count and the constructions that no test used."""
        grammar, doubts = self._grammar, []
        for example in grammar.examples:
            self._late.clear()
            where = f"{example.position}: " if example.position else ""
            test = f"{where}{example.kind} {show(Text(example.utterance))}"
            if fault := self.fault(example):
                self.failed += 1
                yield f"{test}: {fault}"
            elif self._late and example.kind in ("means", "says"):
                doubts.append(f"{test}: {self._late[0]}")
        yield f"{len(grammar.examples) - self.failed} passed, {self.failed} failed"
        if doubts:
            late = f"{len(doubts)} passed on a later result, and would fail with --first"
            yield f"{late}{', such as' if doubts[1:] else ':'} {doubts[0]}"
        names = dict.fromkeys([cxn.written_name for cxn in grammar])
        if unused := [show(name) for name in names if name not in self._used]:
            yield f"{len(unused)} of {len(names)} constructions unused: {' '.join(unused)}"

    def fault(self, example: Example) -> str | None:
        """Why a test fails, if it does."""
        try:
            return self._run(example)
        except FcgError as error:
            return error.message

    def _run(self, example: Example) -> str | None:
        kind, texts = example.kind, (example.utterance, *example.other_utterances)
        meanings = (example.meaning or Network(), *example.other_meanings)
        usual: _Demand = "first" if self._first else ""
        how = next((word for word in _DEMANDS if word in kind), usual)  # as in `says-only`
        if "says" in kind:
            return self._says(meanings[0], texts, how)
        readings = self._grammar.comprehend_all(example.utterance, repairs=False)
        if "means" in kind:
            return self._judge("comprehension", readings, [*map(_meaning, meanings)], how)
        if kind == "rejects":
            return self._judge("comprehension", readings, [_Expected("", bool)], "never")
        if kind == "readings":
            return self._count(readings, example.readings or 0)
        if (result := next(readings, None)) is None:
            return self._none("comprehension", readings)
        self._use(result)
        if kind == "accepts":
            return None
        fault = self._says(
            result.meaning or Network(), texts, "only" if kind == "paraphrases" else ""
        )
        if fault and kind == "paraphrases":  # another reading may have these paraphrases
            for other in islice(readings, MAX_SOLUTIONS):
                if not self._says(other.meaning or Network(), texts, "only"):
                    return None
        return fault and f"it is understood as {_shown(result)}, but {fault}"

    def _says(self, meaning: Network, utterances: Sequence[str], how: _Demand) -> str | None:
        lexicon = self._grammar.index(Direction.COMPREHENSION).vocabulary.lexicon

        def expected(utterance: str) -> _Expected:
            wanted = sameness(utterance, lexicon)
            return _Expected(
                show(Text(utterance)),
                lambda result: not wanted.isdisjoint(sameness(result.text or "", lexicon)),
            )

        solutions = self._grammar.formulate_all(meaning)
        return self._judge("formulation", solutions, [*map(expected, utterances)], how)

    def _judge(
        self, direction: str, solutions: Solutions, expected: list[_Expected], how: _Demand
    ) -> str | None:
        """Why the solutions do not meet the demand, if they do not."""
        missing, others = list(expected), list[Result]()
        for result in islice(solutions, MAX_SOLUTIONS):
            if not any(one.fits(result) for one in expected):
                others.append(result)
                if how == "first":
                    return f"{direction} gives {_shown(result)} first"
                if how == "only" and len(others) > MAX_SHOWN:
                    break
                continue
            if how == "never":
                return f"{direction} gives {_shown(result)}"
            self._use(result)
            missing = [one for one in missing if not one.fits(result)]
            if how != "only":
                self._late += [f"{direction} gives {_shown(r)} first" for r in others[:1]]
                return None
        if how == "only" and others:
            return f"{direction} {'also ' * (missing != expected)}gives {_listed(others)}"
        if cut := self._cut_off(direction, solutions, len(others)):
            return cut
        if how == "never" or not missing:
            return None
        if others:
            return f"{direction} gives only {_listed(others)}"
        if missing == expected:
            return self._none(direction, solutions)
        return f"{direction} does not give {', '.join([one.shown for one in missing])}"

    def _count(self, readings: Solutions, wanted: int) -> str | None:
        found = list(islice(readings, min(wanted + MAX_SHOWN + 1, MAX_SOLUTIONS)))
        if len(found) <= wanted and (cut := self._cut_off("comprehension", readings, len(found))):
            return cut
        if len(found) != wanted and not found:
            return self._none("comprehension", readings)
        for result in found:
            self._use(result)
        count = f"{'at least ' * (len(found) > wanted + MAX_SHOWN)}{len(found)}"
        fault = f"comprehension gives {count}, not {wanted}: {_listed(found)}"
        return None if len(found) == wanted else fault

    def _cut_off(self, direction: str, solutions: Solutions, seen: int) -> str | None:
        """A search that was cut off has not shown that there is nothing more."""
        if solutions.summary.limit:
            return self._none(direction, solutions)
        full = f"{direction} gives {MAX_SOLUTIONS:,} results or more, which is too many to tell"
        return full if seen >= MAX_SOLUTIONS else None

    def _none(self, direction: str, solutions: Solutions) -> str:
        return f"{direction} fails: {failures.reason(solutions.summary, self._grammar)}"

    def _use(self, result: Result) -> None:
        self._used.update([cxn.written_name for cxn in result.node.applied] if result.node else ())


def _meaning(declared: Network) -> _Expected:
    return _Expected(show(declared), lambda result: same_meaning(result.meaning or (), declared))


def _shown(result: Result) -> str:
    return show((result.meaning or ()) if result.text is None else Text(result.text))


def _listed(results: Sequence[Result]) -> str:
    return ", ".join(map(_shown, results[:MAX_SHOWN])) + " and more" * (len(results) > MAX_SHOWN)


def same_meaning(found: Sequence[Predicate], declared: Sequence[Predicate]) -> bool:
    """A declared meaning may have constants for variables: (dog d) then fits (dog ?x)."""
    known = {item for predicate in found for item in predicate}
    constants = [] if variables(tuple(declared)) else [x for p in declared for x in p[1:]]
    referents: dict[Term, Term] = {
        x: Var(x) for x in constants if type(x) is str and x not in known
    }
    return equivalent(found, [(p[0], *(referents.get(x, x) for x in p[1:])) for p in declared])
