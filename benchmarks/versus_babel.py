"""Holophrase beside Babel, on the same grammars and inputs.

    python -m benchmarks.versus_babel "sbcl --core babel.core --noinform"

Babel gets the grammar as `fcg convert` writes it (with hash attributes and our limits), our
tokens, and whichever of several search settings is fastest on a pilot sample. An input counts only
if Babel succeeds in time with a result that we also find. Neither side caches results.
"""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from random import Random
from typing import Any

import dsl
from benchmarks import babel
from benchmarks.timing import NP_PP, clevr_questions, np_pp_sentence, percentile, table, timed
from fcg import Direction, Grammar
from fcg.logic import equivalent, rename, variables

SETTINGS = [
    {":heuristics": heuristics, ":shuffle-cxns-before-application": shuffle}
    for heuristics in (
        "(:nr-of-applied-cxns :cxn-score)",
        "(:nr-of-applied-cxns :cxn-score :nr-of-units-matched)",
        "(:nr-of-applied-cxns :nr-of-units-matched)",
    )
    for shuffle in ("nil", "t")
]
REJECTED = "the old man sees the big dog in park the"


def agrees(grammar: Grammar, direction: Direction, given: Any, found: babel.Timing) -> bool:
    if found.status != "ok":
        return False
    if direction is Direction.COMPREHENSION:
        return any(equivalent(r.meaning, found.result) for r in grammar.comprehend_all(given))
    heard = grammar.comprehend([word.value for word in found.result]).meaning
    names = {x: dsl.read(f"?{x}")[0] for p in given for x in p[1:] if x.startswith("x-")}
    return heard is not None and equivalent(
        heard, [tuple(names.get(x, x) for x in p) for p in given]
    )


def compare(
    options: Any, name: str, grammar: Grammar, direction: Direction, inputs: Sequence[Any]
) -> list[Any]:
    lisp, pilot = dsl.dumps_lisp(grammar), inputs[: options.pilot]

    def pilot_time(settings: dict[str, str]) -> float:
        found = babel.run(options.babel, lisp, direction, pilot, settings, options.seconds / 2, 1)
        return percentile([t.ms if t.status == "ok" else float("inf") for t in found], 0.5)

    best = min(SETTINGS, key=pilot_time)
    theirs = babel.run(options.babel, lisp, direction, inputs, best, options.seconds)
    process = grammar.comprehend if direction is Direction.COMPREHENSION else grammar.formulate
    pairs = [
        (found.ms, timed(process, given)[0])
        for given, found in zip(inputs, theirs, strict=True)
        if agrees(grammar, direction, given, found)
    ]
    columns = [[b for b, _ in pairs], [h for _, h in pairs], [b / h for b, h in pairs]]
    figures = [percentile(column, share) for column in columns for share in (0.5, 0.95)]
    chosen = " ".join(best.values())
    return [name, f"{len(pairs)} of {len(inputs)}", *figures, percentile(columns[2], 0.05), chosen]


def _reject() -> float:
    grammar = dsl.load(NP_PP)
    return timed(lambda: grammar.comprehend(REJECTED.split()).node)[0]


def first_rejection() -> float:
    """The median of nine new processes, with the partial analysis that Babel also returns."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return percentile([pool.submit(_reject).result() for _ in range(9)], 0.5)


def rows(options: Any) -> Iterator[list[Any]]:
    clevr, np_pp, random = dsl.load("clevr"), dsl.load(NP_PP), Random(0)
    questions = clevr_questions(options.inputs + 300)
    for question in questions[options.inputs :]:  # other questions compile the constructions
        clevr.formulate(clevr.comprehend(question.text).meaning or ())
    results = [clevr.comprehend(question.text) for question in questions[: options.inputs]]
    tokens = [result.tokens for result in results]
    yield compare(options, "CLEVR, comprehension", clevr, Direction.COMPREHENSION, tokens)
    meanings = [
        rename(r.meaning, {v: f"x-{i}" for i, v in enumerate(variables(r.meaning))})
        for r in results
    ]
    yield compare(options, "CLEVR, formulation", clevr, Direction.FORMULATION, meanings)
    sentences = [
        np_pp_sentence(random, random.randint(5, 20)).split() for _ in range(options.inputs + 50)
    ]
    for sentence in sentences[options.inputs :]:
        np_pp.comprehend(sentence)
    accepted = sentences[: options.inputs]
    yield compare(options, "np-pp, 5-20 words", np_pp, Direction.COMPREHENSION, accepted)

    lisp, words = dsl.dumps_lisp(np_pp), REJECTED.split()
    (theirs,) = babel.run(
        options.babel, lisp, Direction.COMPREHENSION, [words], SETTINGS[0], 300, 0
    )
    assert (theirs.status, np_pp.comprehend(words).status) == ("failed", "no-solution")
    ours = first_rejection()
    yield ["np-pp, rejected", "1 of 1", theirs.ms, "", ours, "", theirs.ms / ours, "", "", ""]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("babel", help="a command that starts SBCL with Babel's FCG loaded")
    parser.add_argument("--inputs", type=int, default=100)
    parser.add_argument("--pilot", type=int, default=7, help="inputs on which to choose settings")
    parser.add_argument("--seconds", type=float, default=3, help="Babel's time for each input")
    header = ["Input", "Agree", "Babel ms", "p95", "Ours ms", "p95", "Ratio", "p95", "p5"]
    table([*header, "Babel's heuristics, shuffling"], rows(parser.parse_args()))


if __name__ == "__main__":
    main()
