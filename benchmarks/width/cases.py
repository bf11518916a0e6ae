"""What a row of the table is made of."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A child's peak memory starts from its parent's, so the command is started from a small process.
MEASURE = """
import resource, subprocess, sys
command = [sys.executable, "-m", "workbench", *sys.argv[1:]]
status = subprocess.call(command, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass
class Case:
    size: str
    python: Callable[[], Any] | None = None
    command: Sequence[Any] = ()
    stdin: Sequence[str] = ()  # the command's lines
    repl: Sequence[Any] = ()  # the grammar, then what is typed
    cached: Path | None = None  # a grammar that is in the cache already
    editing: Callable[[], Any] | None = None  # runs `fcg lsp`, in place of a command


Feature = Callable[[Path, int], Case]  # from a folder to work in, and the scale: 1 or 10
FEATURES: dict[str, Feature] = {}


def feature(case: Feature) -> Feature:
    FEATURES[case.__name__.replace("_", "-")] = case
    return case


def run_fcg(arguments: Sequence[Any], stdin: Sequence[str] = ()) -> tuple[float, int]:
    """CPU seconds, and peak megabytes."""
    command = [sys.executable, "-c", MEASURE, *map(str, arguments)]
    done = subprocess.run(command, input="\n".join(stdin), capture_output=True, text=True)
    status, seconds, kilobytes = done.stdout.split()
    assert int(status) < 2 and "Traceback" not in done.stderr, done.stderr
    return float(seconds), int(kilobytes) >> 10


def written(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path
