"""Measures the rows, and prints them."""

from __future__ import annotations

import argparse
import gc
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import dsl
from benchmarks.timing import table, timed
from benchmarks.width import grammars, learning  # noqa: F401  (they fill FEATURES)
from benchmarks.width.cases import (
    FEATURES,
    Feature,
    run_fcg,
)


def measure(make: Feature, folder: Path, scale: int) -> list[Any]:
    def start_afresh(cached: Path | None = None) -> None:
        os.environ["XDG_CACHE_HOME"] = mkdtemp(dir=folder)
        if cached:
            dsl.load(cached)
        gc.collect()
        gc.freeze()  # or a row would pay for collecting among what earlier rows have kept

    start_afresh()
    case, python, command, repl, peak = make(folder, scale), "", "", "", ""
    if case.python:
        start_afresh()
        python = timed(case.python)[0] / 1e3
    if case.command:
        start_afresh(case.cached)
        command, peak = run_fcg(case.command, case.stdin)
    if case.editing:
        before = sum(os.times()[2:4])  # of children
        case.editing()
        command = sum(os.times()[2:4]) - before
    if case.repl:
        start_afresh(case.cached)
        repl, _ = run_fcg(["repl", case.repl[0]], case.repl[1:])
    if (summary := folder / "played" / "summary.json").exists():
        python = float(json.loads(summary.read_text())["seconds"])
    return [case.size, python, command, repl, peak]


def rows(names: Sequence[str], scales: Sequence[int]) -> Iterator[list[Any]]:
    for name in names:
        for scale in scales:
            with TemporaryDirectory() as folder:
                yield [f"`{name}`", *measure(FEATURES[name], Path(folder), scale)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.width")
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--scale", type=int, choices=(1, 10), help="only this size")
    chosen = parser.parse_args()
    if unknown := set(chosen.features) - set(FEATURES):
        parser.error(f"there is no feature {min(unknown)}")
    header = ["Feature", "Size", "Python", "Command", "REPL", "Command's peak MB"]
    table(header, rows(chosen.features or [*FEATURES], [chosen.scale] if chosen.scale else [1, 10]))
