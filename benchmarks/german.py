"""The CPU time for each of the German grammar's declared sentences: python -m benchmarks.german"""

from __future__ import annotations

import gc
from statistics import median

import dsl
from benchmarks.timing import percentile, table, timed
from fcg import Direction, Grammar

LIMIT = 20  # milliseconds


def one_pass(grammar: Grammar) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"accept": [], "reject": [], "round trip": []}
    for example in grammar.examples:
        if example.kind in ("rejects", "round-trip"):
            ms, result = timed(grammar.comprehend, example.utterance)
            assert bool(result) == (example.kind == "round-trip")
            times["accept" if result else "reject"].append(ms)
            if result:
                back, said = timed(grammar.formulate, result.meaning)
                assert said
                times["round trip"].append(ms + back)
    return times


def main() -> None:
    gc.set_threshold(50_000)  # as the command does
    grammar = dsl.load("german")
    for direction in Direction:
        grammar.index(direction)
    first, *later = (one_pass(grammar) for _ in range(4))
    medians = {task: [*map(median, zip(*[x[task] for x in later], strict=True))] for task in first}
    passes = {"first": first, "later": medians}
    table(
        ["Pass", "Task", "Sentences", "Median ms", "Slowest ms", f"Within {LIMIT} ms"],
        [
            [name, task, len(ms), percentile(ms, 0.5), max(ms), sum(x <= LIMIT for x in ms)]
            for name, times in passes.items()
            for task, ms in times.items()
        ],
    )


if __name__ == "__main__":
    main()
