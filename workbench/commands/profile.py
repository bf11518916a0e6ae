"""`fcg profile`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import click

from fcg import Direction, FcgError, Grammar, InputError
from fcg.logic import show
from fcg.profiling import Profile
from workbench.commands import options
from workbench.console import BadLine, echo_json, stdin_lines, warn
from workbench.extensions import load_grammar
from workbench.meanings import read_meaning
from workbench.wording import quantity


@click.command()
@click.argument("grammar")
@click.option("--meanings", is_flag=True, help="The inputs are meanings, to be formulated.")
@click.option("--all", "every", is_flag=True, help="Find every solution, not just the first.")
@click.option(
    "--rows", type=click.IntRange(1), default=10, metavar="N", help="The length of a list."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each direction.")
@options.limits
@options.extensions
@options.encoding
def profile(
    grammar: str,
    meanings: bool,
    every: bool,
    rows: int,
    as_json: bool,
    encoding: str,
    extensions: str | None,
    **limits: Any,
) -> None:
    """Show each construction's time and useless attempts, and what keeps inputs off the chart.

    The inputs are the lines of standard input or, if there are none, the declared tests.
    An utterance is comprehended, and its meaning is then formulated.
    """
    loaded = load_grammar(grammar, encoding, extensions)
    lines = [] if sys.stdin.isatty() else list(stdin_lines())
    if not (inputs := lines or _declared(loaded, meanings)):
        raise InputError(f"{grammar} declares no such tests: give the inputs on standard input")
    chosen = options.given(limits)
    forward, back = (Profile(loaded, direction, None if every else 1) for direction in Direction)
    refused = False
    for line in inputs:
        try:
            if isinstance(line, BadLine):
                raise InputError(line.reason)
            meaning = read_meaning(loaded, line) if meanings else forward.run(line, chosen).meaning
            if meaning:
                back.run(meaning, chosen)
        except FcgError as error:
            refused = True
            warn(f"{_brief(line)} is left out: {error.message}")
    records = [_record(each) for each in (forward, back) if each.times]
    if as_json:
        for record in records:
            echo_json(record)
    else:
        click.echo("\n\n".join(["\n".join(_report(record, rows)) for record in records]))
    sys.exit(1 if refused else 0)


def _declared(grammar: Grammar, meanings: bool) -> list[str]:
    if meanings:
        return list(dict.fromkeys([show(x.meaning) for x in grammar.examples if x.meaning]))
    return list(dict.fromkeys([example.utterance for example in grammar.examples]))


def _brief(text: str) -> str:
    return text if len(text) <= 70 else text[:67] + "..."


def _record(profile: Profile) -> dict[str, Any]:
    seconds, slowest = max(profile.times, key=lambda pair: pair[0])
    costs = sorted(profile.costs.items(), key=lambda item: -item[1].seconds)
    return {
        "direction": profile.direction.name.lower(),
        "inputs": len(profile.times),
        "statuses": profile.statuses,
        "ms": round(sum([seconds for seconds, _ in profile.times]) * 1e3, 3),
        "compiling_ms": round(profile.compiling * 1e3, 3),
        "slowest": {
            "input": slowest if isinstance(slowest, str) else show(slowest),
            "ms": round(seconds * 1e3, 3),
        },
        "constructions": [
            {"name": name, "ms": round(c.seconds * 1e3, 3), "used": c.used, "useless": c.useless}
            for name, c in costs
        ],
        "charted": profile.charted,
        "obstacles": dict(profile.obstacles.most_common()),
        "not_phrases": [
            {"name": cxn.written_name, "position": cxn.position and str(cxn.position), "why": why}
            for cxn, why in profile.flaws()
        ],
    }


def _report(record: dict[str, Any], rows: int) -> Iterator[str]:
    inputs, costs, slowest = record["inputs"], record["constructions"], record["slowest"]
    statuses = ", ".join([f"{count} {status}" for status, count in record["statuses"].items()])
    yield (
        f"{record['direction'].capitalize()} of {quantity(inputs, 'input')} ({statuses}):"
        f" {record['ms']:.1f} ms, and {record['compiling_ms']:.1f} ms of compiling"
    )
    yield f"The slowest took {slowest['ms']:.1f} ms: {_brief(slowest['input'])}"
    listed = [(c["ms"], c["used"], c["useless"], show(c["name"])) for c in costs]
    if rest := listed[rows:]:
        ms, used, useless = map(sum, zip(*[row[:3] for row in rest], strict=True))
        listed[rows:] = [(ms, used, useless, f"{len(rest)} others")]
    listed.append((record["ms"] - sum([row[0] for row in listed]), "", "", "the engine's own work"))
    yield f"{'ms':>9} {'used':>7} {'useless':>8}"
    yield from (f"{ms:9.1f} {used:>7} {useless:>8}  {name}" for ms, used, useless, name in listed)
    yield f"The chart applies to {record['charted']} of {inputs}."
    causes = [f"  {count} kept out: {cause}" for cause, count in record["obstacles"].items()]
    yield from _cut(causes, rows)
    if flaws := record["not_phrases"]:
        yield f"It cannot use {quantity(len(flaws), 'construction')}:"
        places = [f"{flaw['position']}: " if flaw["position"] else "" for flaw in flaws]
        lines = [
            f"  {at}{show(x['name'])}: {x['why']}" for at, x in zip(places, flaws, strict=True)
        ]
        yield from _cut(lines, rows)


def _cut(lines: list[str], rows: int) -> list[str]:
    if len(lines) <= rows:
        return lines
    return [*lines[:rows], f"  and {len(lines) - rows} more; --rows shows them"]
