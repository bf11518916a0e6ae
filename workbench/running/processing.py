"""The job of `fcg comprehend` and `fcg formulate`. docs/command.md describes its records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any

import dsl
from dsl.treebanks.units import TreeUnits
from fcg import Direction, FcgError, Grammar, Options, Result
from fcg.logic import show
from fcg.result import SOLVED
from workbench.explaining import failures
from workbench.meanings import read_meaning, written_meaning
from workbench.running.jobs import Record
from workbench.views.frames import frames_of


@dataclass
class ProcessJob:
    grammar: Grammar
    direction: Direction
    most: int | None  # solutions; None for all
    options: Options
    backend: str = "python"
    penman: bool = False
    why_not: Sequence[str] = ()
    trace: Path | None = None
    counts: bool = False
    trees: bool = False
    width: int | None = None  # to which meanings are laid out, if a person is to read them

    def search_options(self) -> Options:
        """A back end does not pickle, so each worker gets its own."""
        if self.backend == "python":
            return self.options
        from fcg.logic import prolog

        return {**self.options, "backend": prolog.backend()}

    def __call__(self, item: Any) -> Record:
        grammar, forward = self.grammar, self.direction is Direction.COMPREHENSION
        try:
            given = item if forward else read_meaning(grammar, item)
            chosen = self.search_options()
            if self.trace:
                from workbench.pages.trace import Trace

                chosen = {**chosen, "observer": (trace := Trace(chosen))}
            grammar.index(self.direction)  # the rest of loading, which is not timed
            start = perf_counter()
            search = (
                grammar.comprehend_all(item, **chosen)
                if forward
                else grammar.formulate_all(given, **chosen)
            )
            results = list(islice(search, self.most))
            count = search.count() if self.counts else 0
            elapsed = perf_counter() - start
            solutions = [self._written(result) for result in results]
        except FcgError as error:
            return self.failed(item, str(error))
        summary = search.summary
        complete = len(results) == self.most and count is not None
        status = results[0].status if complete else summary.status
        record = {
            "input": item,
            "status": status,
            "solutions": solutions,
            "ms": round(elapsed * 1e3, 3),
        }
        record |= self._particulars(results, summary)
        if self.counts:
            record["count"] = count
        if status not in SOLVED:
            record["reason"] = failures.reason(summary, grammar)
        if self.trees or self.width:
            record |= self._displayed(results, summary)
        if self.why_not and (ends := (results[0] if results else summary).analyses):
            accounts = (failures.why_not(grammar, grammar[name], ends) for name in self.why_not)
            record["why_not"] = [line for account in accounts for line in account]
        if self.trace:
            whole = len(results) != self.most
            dsl.save(self.trace, trace.page(grammar, given, results, summary, whole))
        return record

    def _particulars(self, results: Sequence[Result], summary: Result) -> Record:
        """The keys that depend on the direction, and on the kind of grammar."""
        grammar, record = self.grammar, Record()
        if self.direction is Direction.FORMULATION:
            record["texts"] = [result.text for result in results]
        else:
            record["tokens"] = list((results[0] if results else summary).tokens)
            if grammar.settings.notation:
                record["written"] = [written_meaning(grammar, r.meaning or ()) for r in results]
        if results and isinstance(results[0].input, TreeUnits):
            record["frames"] = frames_of(results[0])
        if grammar.settings.ranking == "weights":
            record["weights"] = [result.weight for result in results]
        if summary.repairs:
            record["repairs"] = [repair.to_json() for repair in summary.repairs]
        return record

    def _displayed(self, results: Sequence[Result], summary: Result) -> Record:
        from workbench.views.solutions import Display

        display, record = Display(self.grammar, self.width), {}
        if self.trees:
            record["trees"] = [display.tree(result) for result in results or [summary]]
        if self.width and self.direction is Direction.COMPREHENSION and not self.penman:
            record["laid_out"] = [
                display.solution(result, f"{i}. " * (len(results) > 1))
                for i, result in enumerate(results, 1)
            ]
        return record

    def _written(self, result: Result) -> str | list[str] | None:
        if result.meaning is None:
            return result.utterance
        return dsl.to_penman(result.meaning, False) if self.penman else show(result.meaning)

    def failed(self, item: str, reason: str) -> Record:
        extra = "tokens" if self.direction is Direction.COMPREHENSION else "texts"
        return {
            "input": item,
            "status": "error",
            "solutions": [],
            "ms": 0.0,
            extra: [],
            **({"count": None} if self.counts else {}),
            "reason": reason,
        }

    def lines(self, record: Record) -> list[str]:
        lines = record.get("laid_out") or record["texts" if "texts" in record else "solutions"]
        if "written" in record and not self.penman:
            lines = [text or line for text, line in zip(record["written"], lines, strict=True)]
        if self.most != 1 and "weights" in record:
            lines = [
                f"{line}  ; weight {w}" for line, w in zip(lines, record["weights"], strict=True)
            ]
        if trees := record.get("trees"):
            lines = [f"{tree}\n{line}" for tree, line in zip(trees, lines, strict=False)] or trees
        if count := record.get("count"):
            counted = "1 analysis" if count == 1 else f"{count} analyses"
            lines = [counted] if self.most == 1 else [*lines, counted]
        return [*lines, *record.get("why_not", ())]
