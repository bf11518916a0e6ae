"""Running a grammar's test sentences in a process of its own, which the next edit ends.

A sentence may take seconds, and a search cannot be stopped from outside. The process is given the
unsaved texts as one line of JSON, and answers with a line for each sentence.
"""

from __future__ import annotations

import asyncio
import json
import os
import sys
import threading
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from dsl.editing.incremental import IncrementalLoader
from fcg import Example
from workbench.authoring.testing import TestRun
from workbench.lsp.snapshot import Snapshot

MAX_MESSAGE = 2_000


async def results(snapshot: Snapshot) -> AsyncGenerator[tuple[Example, str | None], None]:
    """Each sentence as soon as it has run, with its fault if it has one."""
    # Without -P, a Python file of the user's in the current folder could be imported.
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        *("-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    assert process.stdin and process.stdout
    try:
        job = [[*map(str, snapshot.paths)], snapshot.unsaved, snapshot.encoding]
        process.stdin.write(json.dumps(job).encode() + b"\n")
        for example in snapshot.grammar.examples:
            line = await process.stdout.readline()
            yield example, json.loads(line) if line else "the process that runs the tests has died"
            if not line:
                return
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        process.stdin.close()
        await process.wait()


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    paths, unsaved, encoding = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    grammar = IncrementalLoader([*map(Path, paths)], unsaved, encoding).grammar
    run = TestRun(grammar)
    for example in grammar.examples:
        fault = run.fault(example)
        print(json.dumps(fault and fault[:MAX_MESSAGE]), flush=True)


if __name__ == "__main__":
    _main()
