"""Grammars written for Babel, loaded unedited and compared with the results that Babel gave.

A recording is a JSON file that names a grammar's `files` in the checkout and lists its `checks`.
"""

from __future__ import annotations

import json
import re
import warnings
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, permutations, product
from pathlib import Path
from statistics import median
from typing import Any

import dsl
from benchmarks import babel
from benchmarks.timing import table, timed
from dsl.language.configuration import read_configuration
from fcg import Direction, Grammar, GrammarError, Node
from fcg.form import Unwritable, render
from fcg.form.render import arrange
from fcg.form.scope import unscoped
from fcg.logic import Term, Text, equivalent, show
from fcg.processing import Processing
from fcg.search.budget import LimitReached
from fcg.search.forecast import Forecast, Unforeseeable

STRATEGY = ("strategy", "sets")  # all that a recording's overrides may change
Check = dict[str, Any]


def load(checkout: Path, recording: dict[str, Any]) -> Grammar:
    files = [checkout / file for file in recording["files"]]
    try:
        grammar = dsl.load(files, name=recording["grammar_number_in_file"])
    except GrammarError as error:
        if "--encoding" not in error.message:
            raise
        grammar = dsl.load(files, "latin-1", recording["grammar_number_in_file"])
    overrides = read_configuration(dsl.read(recording["config_overrides"] or "()")[0], print)
    chosen = {key: value for key, value in overrides.items() if key in STRATEGY}
    grammar.settings = replace(grammar.settings, **chosen)
    for note in recording["load_notes"]:
        if dropped := re.fullmatch(r"dropped \((.*)\)", note):
            for name in dropped[1].split():
                grammar.remove(name)
    return grammar


def given(check: Check) -> tuple[Direction, Any]:
    if check["direction"] == "comprehend":
        return Direction.COMPREHENSION, check["input"]
    return Direction.FORMULATION, dsl.read_meaning(check["input"])


def allows(grammar: Grammar, node: Node, utterance: Sequence[str]) -> bool:
    """Whether an utterance has a solution's words, in an order that its constraints allow."""
    form = unscoped(node.form, node.structure, grammar.settings.scoping)
    names: set[Term] = set()
    for i, p in enumerate(form):  # several strings of one unit come in any order
        form[i] = (p[0], f"{p[1]} {i}", p[2]) if p[0] == "string" and p[1] in names else p
        names.update(p[1:2] if p[0] == "string" else ())
    try:
        rendered = render(form)
    except Unwritable:
        return False
    if sorted(rendered[0]) != sorted(utterance):
        return False
    if rendered[0] == list(utterance):
        return True
    words = list(dict.fromkeys(utterance))
    named = [[p[1] for p in form if p[0] == "string" and p[2] == Text(word)] for word in words]
    for choice in product(*map(permutations, named)) if rendered[1] else ():
        left = {word: iter(order) for word, order in zip(words, choice, strict=True)}
        chain = [next(left[word]) for word in utterance]
        if arrange([*form, *(("meets", *pair) for pair in pairwise(chain))]):
            return True
    return False


def miss(grammar: Grammar, direction: Direction, item: Any, expected: Any) -> str | None:
    """None if Babel's meaning, or its list of words, is among the solutions."""
    processing, count = Processing(grammar, direction, item, {}), 0
    for node in processing.nodes():
        count += 1
        if (
            equivalent(node.meaning, expected)
            if direction is Direction.COMPREHENSION
            else allows(grammar, node, expected)
        ):
            return None
    limit = processing.summary().limit
    return f"{count} other solutions" + f", then the limit on {limit}" * bool(limit)


def difference(grammar: Grammar, check: Check) -> str | None:
    result = check["result"]
    expected = dsl.read_meaning(result) if check["direction"] == "comprehend" else result
    return miss(grammar, *given(check), expected)


def has_forecast(grammar: Grammar, check: Check) -> bool:
    """Without a forecast, a complete search is the plain, exponential one."""
    processing = Processing(grammar, *given(check), {})
    try:
        Forecast(processing.problem())
    except (Unforeseeable, LimitReached):
        return False
    return True


def first_ms(grammar: Grammar, direction: Direction, item: Any) -> float:
    """The time to the first result, once the constructions are compiled."""
    process = grammar.comprehend if direction is Direction.COMPREHENSION else grammar.formulate
    first, _ = timed(process, item)
    return median([timed(process, item)[0] for _ in range(9)]) if first < 100 else first


def babel_ms(
    command: str, checkout: Path, recording: dict[str, Any], grammar: Grammar, checks: list[Check]
) -> dict[int, float]:
    """Babel's times where it succeeds, under the file's own settings and the overrides."""
    entries: Term = dsl.read(recording["config_overrides"] or "()")[0]
    text = (checkout / recording["files"][-1]).read_text("latin-1")
    text = re.sub(r";.*", "", text)
    opening = text[text.index("(def-fcg-constructions") :].partition("(def-fcg-cxn")[0]
    opening = re.sub(r":cxn-inventory \S+", "", opening)
    opening += ")" * (opening.count("(") - opening.count(")"))
    lisp = "\n".join(["(in-package :fcg)", opening, *map(dsl.show_construction, grammar)])
    settings = {f":{entry.items[0]}": f":{show(entry.tail)}" for entry in entries}
    times = {}
    for direction in Direction:
        places = [i for i, check in enumerate(checks) if given(check)[0] is direction]
        inputs = [given(checks[i])[1] for i in places]
        inputs = [item.split() if isinstance(item, str) else item for item in inputs]
        found = babel.run(command, lisp, direction, inputs, settings) if inputs else []
        times.update({i: t.ms for i, t in zip(places, found, strict=True) if t.status == "ok"})
    return times


def rows(options: Any, differences: list[str]) -> Iterator[list[Any]]:
    for path in sorted(options.recorded.glob(f"{options.only}.json")):
        recording = json.loads(path.read_text("utf-8"))
        grammar = load(options.checkout, recording)
        checks = [check for check in recording["checks"] if check["succeeded"]]
        found = [(check, difference(grammar, check)) for check in checks]
        differences += [f"{path.stem}: {c['input']} -> {c['result']}: {d}" for c, d in found if d]
        ours = [first_ms(grammar, *given(check)) for check in checks]
        plain = sum(not has_forecast(grammar, check) for check in recording["checks"])
        theirs, source = {i: check["cpu_ms"] for i, check in enumerate(checks)}, "recorded"
        if options.babel and len(grammar) > 20:
            theirs = babel_ms(options.babel, options.checkout, recording, grammar, checks)
            source = f"side by side on {len(theirs)}"
        ratio = median(ms / max(ours[i], 1e-3) for i, ms in theirs.items())
        agreed = f"{sum(not d for _, d in found)} of {len(checks)}"
        yield [
            path.stem,
            len(grammar),
            agreed,
            plain,
            median(theirs.values()),
            median(ours[i] for i in theirs),
            ratio,
            source,
        ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of Babel")
    parser.add_argument("recorded", type=Path, help="a folder of recordings")
    parser.add_argument("--babel", help="a command that starts Babel, to time the larger grammars")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="which recordings")
    warnings.simplefilter("ignore")
    differences: list[str] = []
    header = ["Grammar", "Constructions", "Returned", "No forecast", "Babel ms", "Ours ms", "Ratio"]
    table([*header, "Babel's time"], rows(parser.parse_args(), differences))
    print("", *differences, sep="\n")


if __name__ == "__main__":
    main()
