"""A grammar that is loaded in Babel, exported as docs/from-babel.md says, and run in both systems.

    python -m benchmarks.live_grammar "sbcl --core my-grammar.core --noinform" sentences.txt

The command starts a Babel in which `*fcg-constructions*` is the grammar. Each line of the file is
comprehended, and each meaning that Babel finds is formulated, with constants for its variables.
"""

from __future__ import annotations

import warnings
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import babel
from benchmarks.existing_grammars import first_ms, miss
from benchmarks.timing import table
from dsl.babel.writer import EXPORTER
from fcg import Direction, Grammar
from fcg.logic import Text, equivalent, rename, show, variables
from workbench.extensions import load_grammar

# Babel compares some symbols by identity, so a meaning is read in the package of the grammar.
READ = "(let ((*package* (symbol-package (name *fcg-constructions*)))) (read-from-string {}))"
FIRST, LATER, MISSED, MORE, NEITHER = VERDICTS = (
    "Babel's result is our first",
    "It is a later one",
    "It is not found",
    "Only we succeed",
    "Both fail",
)


def exported(command: str, extensions: str | None) -> Grammar:
    with TemporaryDirectory() as folder:
        file = str(Path(folder, "grammar.lisp"))
        call = f"(holophrase:export-grammar *fcg-constructions* {show(Text(file))})"
        babel.evaluate(command, [EXPORTER.read_text("utf-8"), call], 0)
        return load_grammar(file, extensions=extensions)


def compared(
    grammar: Grammar, direction: Direction, inputs: Sequence[Any], theirs: Sequence[babel.Timing]
) -> tuple[list[Any], list[str]]:
    """A row of the table, and a line for each difference."""
    forward = direction is Direction.COMPREHENSION
    verdicts, times, differences = Counter[str](), [], []
    for given, their in zip(inputs, theirs, strict=True):
        result = (grammar.comprehend if forward else grammar.formulate)(given)
        if their.status != "ok":
            verdict, cause = (MORE, f"Babel: {their.status}") if result else (NEITHER, None)
        else:
            expected: Any = their.result
            expected = expected if forward else [word.value for word in expected]
            empty = not forward and not expected  # its word order is contradictory
            cause = "Babel: no words" if empty else miss(grammar, direction, given, expected)
            first = result and (
                equivalent(result.meaning, expected) if forward else result.utterance == expected
            )
            verdict = MISSED if cause else FIRST if first else LATER
            times += [(their.ms, first_ms(grammar, direction, given))] if result else []
        verdicts[verdict] += 1
        if cause:
            said = given if forward else result.text
            shown = f" -> {show(their.result)}" * (verdict == MISSED)
            differences.append(f"{direction.name.lower()}, {cause}: {said}{shown}")
    figures = [(slow, quick, slow / max(quick, 1e-3)) for slow, quick in times]
    counts = [verdicts[verdict] for verdict in VERDICTS]
    row = [direction.name.lower(), len(inputs), *counts, *map(median, zip(*figures, strict=True))]
    return row, differences


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("babel", help="a command that starts Babel with the grammar loaded")
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--extensions", metavar="FILE.py")
    parser.add_argument("--function", default="comprehend", help="what comprehends in Babel")
    parser.add_argument("--seconds", type=float, default=10, help="Babel's time for each input")
    parser.add_argument("--meanings", type=int, metavar="N", help="formulate only the first N")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    grammar = exported(options.babel, options.extensions)
    # Our limit is on wall time, which a busy machine uses up.
    grammar.settings = replace(grammar.settings, max_seconds=10 * options.seconds)
    sentences = [*dict.fromkeys(filter(None, options.sentences.read_text("utf-8").splitlines()))]

    def in_babel(function: str, inputs: list[str]) -> list[babel.Timing]:
        return babel.time_calls(options.babel, "", function, inputs, options.seconds)

    heard = in_babel(options.function, [show(Text(sentence)) for sentence in sentences])
    meanings = [
        rename(t.result, {v: f"thing-{i}" for i, v in enumerate(variables(t.result))})
        for t in heard
        if t.status == "ok"
    ][: options.meanings]
    said = in_babel("formulate", [READ.format(show(Text(show(m)))) for m in meanings])
    results = [
        compared(grammar, Direction.COMPREHENSION, sentences, heard),
        compared(grammar, Direction.FORMULATION, meanings, said),
    ]
    header = [repr(grammar), "Inputs", *VERDICTS, "Babel ms", "Ours ms", "Ratio"]
    table(header, [row for row, _ in results])
    print("", *(line for _, lines in results for line in lines), sep="\n")


if __name__ == "__main__":
    main()
