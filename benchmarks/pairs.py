"""Learns from each corpus of pairs with the default setting, and tests the saved grammar.

python -m benchmarks.pairs [scan] [cogs] [geoquery] [clevr] [growth] [--said N]
"""

from __future__ import annotations

import gc
import resource
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from random import Random
from statistics import median
from typing import Any

import dsl
import games
from benchmarks import pair_corpora
from benchmarks.pair_corpora import Task
from benchmarks.timing import table, timed
from dsl import Pair

SCAN = ("simple", "add_jump", "add_turn_left", "around_right", "length", "mcd1", "mcd2", "mcd3")
STRUCTURAL = ("cp_recursion", "pp_recursion", "obj_pp_to_subj_pp")
HEADER = (
    "Corpus", "Pairs", "Learning (s)", "Constructions", "Tests", "Exact match", "Without repairs",
    "Median (ms)", "Formulated", "Peak (MB)",
)  # fmt: skip
Row = list[Any]
Judge = Callable[[str, Pair], bool]  # whether a text has the meaning of a pair


def share(marks: list[bool]) -> str:
    return f"{sum(marks) / len(marks):.2%}"


def measure(
    name: str, task: Task, judge: Judge, said: int, apart: tuple[str, ...] = ()
) -> Iterator[Row]:
    """A row for the task, and one for each group of test pairs that is named in `apart`.

    `said` test meanings are formulated, and a tenth as many of each group.
    """
    train, test = task
    ms, learned = timed(lambda: games.learn(train, held_out=0))
    grammar, rows = learned.grammar, []
    for pair in test.pairs:
        took, result = timed(grammar.comprehend, pair.utterance)
        right = result.meaning is not None and test.notation.same(result.meaning, pair.meaning)
        rows.append((pair, right, right and not result.repairs, took))
    groups = {name: rows} | {f"… {x}": [r for r in rows if r[0].rest == (x,)] for x in apart}
    for title, some in groups.items():
        pairs, right, routine, times = map(list, zip(*some, strict=True))
        sample = Random(0).sample(pairs, min(len(pairs), said if title == name else said // 10))
        spoken = [judge(grammar.formulate(p.meaning).text or "", p) for p in sample]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        yield [
            title, len(train.pairs), ms / 1e3, len(grammar), len(some), share(right),
            share(routine), median(times), f"{share(spoken)} of {len(spoken)}", peak,
        ]  # fmt: skip


def own_sentences(*corpora: list[Pair]) -> Judge:
    """The text must be a sentence of the corpus that has this meaning, case and spacing aside."""

    def key(text: str) -> str:
        return "".join(text.lower().split()).rstrip(".?")

    known = {(key(pair.utterance), pair.written) for pairs in corpora for pair in pairs}
    return lambda text, pair: (key(text), pair.written) in known


def scan(said: int) -> Iterator[Row]:
    judge = own_sentences(*(part.pairs for part in pair_corpora.scan("simple")))
    for split in SCAN:
        yield from measure(f"SCAN, {split}", pair_corpora.scan(split), judge, said)


def cogs(said: int) -> Iterator[Row]:
    for part, apart in (("test", ()), ("gen", STRUCTURAL)):
        task = pair_corpora.cogs(part)
        yield from measure(f"COGS, {part}", task, own_sentences(task.test.pairs), said, apart)


def geoquery(said: int) -> Iterator[Row]:
    runs = [("standard", language) for language in ("en", "de", "th", "zh")]
    for split, language in [*runs, *((f"nqg_{x}", "en") for x in ("template", "length", "tmcd"))]:
        task = pair_corpora.geoquery(split, language)
        judge = own_sentences(task.train.pairs, task.test.pairs)
        yield from measure(f"GeoQuery, {split}, {language}", task, judge, said)


def clevr(said: int) -> Iterator[Row]:
    tutor = dsl.load("clevr")

    def judge(text: str, pair: Pair) -> bool:
        heard = tutor.comprehend(text).meaning
        return heard is not None and dsl.Notation().same(heard, pair.meaning)

    yield from measure("CLEVR", pair_corpora.clevr(2000), judge, said)


def growth() -> Iterator[Row]:
    train = pair_corpora.cogs("dev").train
    for size in (1500, 3000, 6000, 12_000, 24_000):
        part = train._replace(pairs=Random(0).sample(train.pairs, size))
        yield [size, games.learn(part, held_out=0, loose=False).seconds]


def main() -> None:
    corpora = {function.__name__: function for function in (scan, cogs, geoquery, clevr)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*corpora, "growth"])
    parser.add_argument("--said", type=int, default=300, help="test meanings to formulate")
    given = parser.parse_args()
    gc.set_threshold(50_000)  # as the command does
    table(HEADER, (row for x in given.names if x != "growth" for row in corpora[x](given.said)))
    if "growth" in given.names:
        table(["Pairs of COGS", "Learning (s)"], growth())


if __name__ == "__main__":
    main()
