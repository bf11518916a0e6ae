"""Playing runs, here or on workers, which play in stints and send the run back as a pickle.

Loading a pickle runs code, so one is never kept in a file. A run's seed is enough to play it again.
"""

from __future__ import annotations

import csv
import gc
import io
import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from math import inf
from time import monotonic, process_time
from typing import Any

import cloudpickle

import dsl
from games.framework import Game, Row

WINDOW = 1_000  # the last games, over which a run's success is reported
FIRST_STINT, LONGEST_STINT = 2.0, 15.0  # seconds


@dataclass
class Log:
    """The rows of a run, and the processor time that they took."""

    columns: dict[str, list[Any]] = field(default_factory=dict)
    games: int = 0
    seconds: float = 0.0

    def add(self, row: Row) -> None:
        for name in [name for name in row if name not in self.columns]:
            self.columns[name] = [""] * self.games
        for name, column in self.columns.items():
            column.append(row.get(name, ""))
        self.games += 1

    def csv(self) -> str:
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(self.columns)
        writer.writerows(zip(*[map(cell, column) for column in self.columns.values()], strict=True))
        return text.getvalue()


def cell(value: Any) -> Any:
    """A value for a CSV file, in which text must not become a formula or a new row."""
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").replace("\r", "\n")  # csv leaves a lone CR unquoted
        return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\n")) else text
    return int(value) if isinstance(value, bool) else value


@dataclass
class Run:
    """A run that is under way. `make` is dropped once it has made the game."""

    seed: int
    games: int
    make: Callable[[int], Game] | None
    game: Game | None = None
    log: Log = field(default_factory=Log)
    stints: int = 0


@dataclass(frozen=True)
class Progress:
    """After a stint: either the `state` to go on from, or the finished run's summary and files."""

    played: int
    state: bytes | None = None
    summary: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)


def pack(run: Run) -> bytes:
    packed: bytes = cloudpickle.dumps(run)  # worlds are made of functions, which pickle cannot hold
    return packed


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """A run keeps a large heap and makes few cycles, so the usual thresholds only cost time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@collecting_rarely()
def _play(run: Run, seconds: float = inf, tick: Callable[[int], None] | None = None) -> Progress:
    deadline = monotonic() + seconds
    log, start = run.log, process_time()
    run.stints += 1
    if run.make:
        run.game, run.make = run.make(run.seed), None
    game = run.game
    assert game is not None
    while log.games < run.games:
        log.add(game.play())
        if tick and log.games % 20 == 0:
            tick(log.games)
        if monotonic() > deadline:
            break
    log.seconds += process_time() - start
    if log.games < run.games:
        return Progress(log.games, pack(run))
    latest = log.columns["success"][-WINDOW:]
    summary = {
        "seed": run.seed,
        "games": log.games,
        "seconds": round(log.seconds, 3),
        "success": sum(latest) / len(latest),
        "constructions": len(game.grammar),
        **game.evaluate(),
    }
    files = {"grammar.cxn": dsl.dumps(game.grammar), "games.csv": log.csv(), **game.files()}
    return Progress(log.games, None, summary, files)


def _work(state: bytes) -> Progress:
    run = pickle.loads(state)
    return _play(run, min(LONGEST_STINT, FIRST_STINT * 2 ** min(run.stints, 9)))


def play_runs(
    runs: Mapping[int, Callable[[], bytes]],
    executor: Executor | None = None,
    width: int = 1,
    tick: Callable[[int, int], None] | None = None,
) -> Iterator[tuple[int, Progress]]:
    """Plays packed runs to their end, `width` at a time. Workers also report after each stint."""
    if executor is None:
        for key, packed in runs.items():
            yield key, _play(pickle.loads(packed()), tick=tick and partial(tick, key))
        return
    waiting, futures = list(runs)[::-1], dict[Future[Progress], int]()
    while waiting or futures:
        while waiting and len(futures) < width:
            futures[executor.submit(_work, runs[waiting[-1]]())] = waiting[-1]
            waiting.pop()
        for future in wait(futures, return_when=FIRST_COMPLETED).done:
            key, progress = futures.pop(future), future.result()
            if progress.state:
                futures[executor.submit(_work, progress.state)] = key
            yield key, progress
