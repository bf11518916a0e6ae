"""`fcg comprehend` and `fcg formulate`."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from time import perf_counter
from typing import Any

import click

import dsl
from fcg import Direction, FcgError, Grammar, Options
from fcg.logic import show
from workbench import batch, failures
from workbench.batch import Record
from workbench.commands import options


@dataclass
class Processor:
    grammar: Grammar
    direction: Direction
    every: bool
    options: Options

    def __call__(self, item: str) -> Record:
        grammar, forward = self.grammar, self.direction is Direction.COMPREHENSION
        try:
            given = item if forward else grammar.meaning(item)
            start = perf_counter()
            search = (grammar.comprehend_all if forward else grammar.formulate_all)(
                given, **self.options
            )
            found = [
                (r.meaning, r.utterance, r.text) for r in islice(search, None if self.every else 1)
            ]
            elapsed = perf_counter() - start
        except FcgError as error:
            return self.failed(item, str(error))
        summary = search.summary
        status = "ok" if found and not self.every else summary.status
        solutions = [show(meaning) if forward else utterance for meaning, utterance, _ in found]
        record = {
            "input": item,
            "status": status,
            "solutions": solutions,
            "ms": round(elapsed * 1e3, 3),
        }
        if forward:
            record["tokens"] = list(summary.tokens)
        else:
            record["texts"] = [text for _, _, text in found]
        if status != "ok":
            record["reason"] = failures.reason(summary)
        return record

    def failed(self, item: str, reason: str) -> Record:
        extra = "tokens" if self.direction is Direction.COMPREHENSION else "texts"
        return {
            "input": item,
            "status": "error",
            "solutions": [],
            "ms": 0.0,
            extra: [],
            "reason": reason,
        }

    def show(self, record: Record) -> list[str]:
        return list(record["texts" if "texts" in record else "solutions"])


def _command(direction: Direction, name: str, argument: str, help: str) -> click.Command:
    @click.command(name, help=help)
    @click.argument("grammar")
    @click.argument("words", nargs=-1, metavar=f"[{argument}]")
    @click.option("--all", "every", is_flag=True, help="Give every solution, not just the best.")
    @options.as_json
    @click.option("--seed", type=int, metavar="N", help="Break ties at random, for variety.")
    @click.option(
        "--max-nodes", type=click.IntRange(1), metavar="N", help="The limit on search nodes."
    )
    @click.option(
        "--max-depth", type=click.IntRange(1), metavar="N", help="The limit on search depth."
    )
    @click.option(
        "--max-seconds",
        type=click.FloatRange(0),
        metavar="S",
        help="The limit on time to a solution.",
    )
    @options.parallel
    @options.encoding
    def command(
        grammar: str,
        words: tuple[str, ...],
        every: bool,
        as_json: bool,
        jobs: int,
        cluster: str | None,
        encoding: str,
        **given: Any,
    ) -> None:
        chosen: Any = {key: value for key, value in given.items() if value is not None}
        job = Processor(dsl.load(grammar, encoding), direction, every, chosen)
        batch.run(
            job,
            [" ".join(words)] if words else batch.stdin_lines(),
            as_json,
            jobs,
            cluster,
            not words,
        )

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
