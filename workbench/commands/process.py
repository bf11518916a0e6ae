"""`fcg comprehend` and `fcg formulate`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any

import click

import dsl
from dsl.treebanks.units import TreeUnits, reads_trees
from fcg import Direction, FcgError, Grammar, Options, Result
from fcg.logic import show
from fcg.result import SOLVED
from workbench.commands import options
from workbench.explaining import failures
from workbench.extensions import load_grammar
from workbench.meanings import read_meaning, written_meaning
from workbench.running import batch
from workbench.running.batch import Record
from workbench.views.frames import frames_of


@dataclass
class Processor:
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
        if forward:
            record["tokens"] = list((results[0] if results else summary).tokens)
        else:
            record["texts"] = [result.text for result in results]
        if forward and grammar.settings.notation:
            record["written"] = [
                written_meaning(grammar, result.meaning or ()) for result in results
            ]
        if isinstance(item, TreeUnits) and results:
            record["frames"] = frames_of(results[0])
        if self.counts:
            record["count"] = count
        if grammar.settings.ranking == "weights":
            record["weights"] = [result.weight for result in results]
        if summary.repairs:
            record["repairs"] = [repair.to_json() for repair in summary.repairs]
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

    def show(self, record: Record) -> list[str]:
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
            lines = [
                *(lines if self.most != 1 else ()),
                f"{count} analys{'e' if count > 1 else 'i'}s",
            ]
        return [*lines, *record.get("why_not", ())]


def _command(direction: Direction, name: str, argument: str, help: str) -> click.Command:
    @click.command(name, help=help)
    @click.argument("grammar")
    @click.argument("words", nargs=-1, metavar=f"[{argument}]")
    @click.option("--all", "every", is_flag=True, help="Give every solution, not just the first.")
    @click.option("--best", type=click.IntRange(1), metavar="N", help="Give N solutions at most.")
    @click.option("--count", is_flag=True, help="Count the analyses, without listing them.")
    @options.as_json
    @click.option("--penman", is_flag=True, help="Write meanings in PENMAN. It is always read.")
    @click.option("--tree", is_flag=True, help="Show the constituents, also of a partial analysis.")
    @click.option("--why-not", multiple=True, metavar="CONSTRUCTION", help="Give its closest miss.")
    @click.option("--trace", type=Path, metavar="FILE.html", help="Write the analysis as a page.")
    @click.option(
        "--backend",
        type=click.Choice(["python", "prolog"], case_sensitive=False),
        default="python",
        help="What does the unification.",
    )
    @click.option("--seed", type=int, metavar="N", help="Break ties at random, for variety.")
    @options.trees(direction is Direction.COMPREHENSION)
    @options.repairs
    @options.limits
    @options.parallel
    @options.extensions
    @options.encoding
    def command(
        grammar: str,
        words: tuple[str, ...],
        every: bool,
        best: int | None,
        count: bool,
        as_json: bool,
        jobs: int,
        cluster: str | None,
        encoding: str,
        extensions: str | None,
        penman: bool,
        tree: bool,
        why_not: tuple[str, ...],
        trace: Path | None,
        backend: str,
        **given: Any,
    ) -> None:
        source = {key: value for key in options.TREES if (value := given.pop(key, None))}
        chosen: Any = {key: value for key, value in given.items() if value is not None}
        loaded = load_grammar(grammar, encoding, extensions)
        names = [failures.construction(loaded, name).name for name in why_not]
        job = Processor(
            loaded,
            direction,
            best or (None if every else 1),
            chosen,
            backend,
            penman,
            names,
            trace,
            count,
            tree,
            None if as_json else batch.terminal_width() or (batch.USUAL_WIDTH if tree else None),
        )
        if not cluster:
            job.search_options()  # a missing back end fails the call, not each input
        items: Iterable[Any] = [" ".join(words)] if words else batch.stdin_lines()
        work: batch.Job = job
        if source or (direction is Direction.COMPREHENSION and reads_trees(loaded)):
            from workbench.frames.comprehending import on_trees

            if words and source.keys() & {"conllu", "text"}:
                raise click.UsageError("give an UTTERANCE or a file, not both")
            work, items = on_trees(job, items, **source)
        if trace:
            from workbench.pages.trace import check_name

            check_name(trace)
            if len(items := list(islice(items, 2))) != 1:
                raise click.UsageError(
                    f"--trace takes one {argument}" + "; --sentence picks one" * bool(source)
                )
        batch.run(work, items, as_json, jobs, cluster, not words and not trace)

    return command


comprehend = _command(
    Direction.COMPREHENSION,
    "comprehend",
    "UTTERANCE",
    "Find the meaning of an utterance, or of each line of standard input.",
)
formulate = _command(
    Direction.FORMULATION,
    "formulate",
    "MEANING",
    "Find the words for a meaning or named network, or for each line of standard input.",
)
