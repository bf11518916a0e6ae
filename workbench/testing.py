"""Running the sentences that a grammar declares."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from fcg import Direction, Example, FcgError, Grammar, Result, Solutions
from fcg.form import sameness
from fcg.logic import Network, Predicate, Term, Text, Var, equivalent, show, variables
from workbench import failures

MAX_SOLUTIONS = 2_000


class TestRun:
    __test__ = False

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._used: set[str] = set()
        self.failed = 0

    def report(self) -> Iterator[str]:
        """A line for each failure, then the count and the constructions that no test used."""
        grammar = self._grammar
        for example in grammar.examples:
            if fault := self.fault(example):
                self.failed += 1
                where = f"{example.position}: " if example.position else ""
                yield f"{where}{example.kind} {show(Text(example.utterance))}: {fault}"
        yield f"{len(grammar.examples) - self.failed} passed, {self.failed} failed"
        if unused := [show(cxn.name) for cxn in grammar if cxn.name not in self._used]:
            yield f"{len(unused)} of {len(grammar)} constructions unused: {' '.join(unused)}"

    def fault(self, example: Example) -> str | None:
        """Why a test fails, if it does."""
        try:
            return self._run(example)
        except FcgError as error:
            return error.message

    def _run(self, example: Example) -> str | None:
        grammar, kind, meaning = self._grammar, example.kind, example.meaning or Network()
        if kind == "says":
            return self._says(meaning, example.utterance)
        readings = grammar.comprehend_all(example.utterance, repairs=False)
        if kind == "means":
            return self._among(
                readings, lambda r: same_meaning(r.meaning or (), meaning), "it means"
            )
        result = next(readings, None) or readings.summary
        if kind == "rejects":
            if result.limit:  # a search that was cut off has shown nothing
                return failures.reason(result, grammar)
            return f"it is understood as {result.meaning}" if result else None
        if result.meaning is None:
            return failures.reason(result, grammar)
        self._used.update(result.applied)
        return self._says(result.meaning, example.utterance) if kind == "round-trip" else None

    def _says(self, meaning: Network, utterance: str) -> str | None:
        grammar = self._grammar
        lexicon = grammar.index(Direction.COMPREHENSION).vocabulary.lexicon
        wanted = sameness(utterance, lexicon)
        return self._among(
            grammar.formulate_all(meaning),
            lambda result: not wanted.isdisjoint(sameness(result.text or "", lexicon)),
            "it says",
        )

    def _among(self, solutions: Solutions, fits: Callable[[Result], bool], verb: str) -> str | None:
        others = []
        for result in islice(solutions, MAX_SOLUTIONS):
            if fits(result):
                self._used.update(result.applied)
                return None
            others.append(
                show((result.meaning or ()) if result.text is None else Text(result.text))
            )
        if not others or solutions.summary.limit:
            return failures.reason(solutions.summary, self._grammar)
        return f"{verb} {others[0]}" + f", or {len(others) - 1} other things" * (len(others) > 1)


def same_meaning(found: Sequence[Predicate], declared: Sequence[Predicate]) -> bool:
    """A declared meaning without variables names its referents by constants."""
    known = {item for predicate in found for item in predicate}
    constants = [] if variables(tuple(declared)) else [x for p in declared for x in p[1:]]
    referents: dict[Term, Term] = {
        x: Var(x) for x in constants if type(x) is str and x not in known
    }
    return equivalent(found, [(p[0], *(referents.get(x, x) for x in p[1:])) for p in declared])
