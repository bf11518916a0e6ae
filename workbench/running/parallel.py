"""Running a job on workers, in input order, in constant memory, and without losing an input."""

from __future__ import annotations

import os
import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import islice
from typing import Any

from fcg import FcgError
from workbench.running.batch import Job, Record, process
from workbench.running.cluster import ClusterError
from workbench.running.executors import open_executor

CHUNK = 64
CHUNKS_IN_FLIGHT_ON_A_CLUSTER = 256
DEATHS_IN_A_ROW = 30

_jobs: dict[bytes, Job] = {}  # in a worker: the jobs that it has been sent


def _work(key: bytes, pickled: bytes | None, chunk: list[Any]) -> list[Record] | None:
    """None asks for the job. A grammar can be large, so it is sent only to workers that lack it."""
    if (job := _jobs.get(key)) is None:
        if pickled is None:
            return None
        if len(_jobs) > 3:
            _jobs.clear()
        job = _jobs[key] = pickle.loads(pickled)
    return [process(job, item) for item in chunk]


def in_parallel(job: Job, items: Iterable[Any], jobs: int, cluster: str | None) -> Iterator[Record]:
    key, pickled, source = os.urandom(16), pickle.dumps(job), iter(items)
    width = CHUNKS_IN_FLIGHT_ON_A_CLUSTER if cluster else 4 * jobs
    chunks: deque[list[Any]] = deque()  # read, and not yet given back
    suspects = deaths = 0  # after a death, these many chunks at the front run with no company
    done = 0

    def stream(executor: Executor) -> Iterator[Record]:
        nonlocal suspects, deaths, done
        futures: deque[Future[list[Record] | None]] = deque()
        cold = jobs
        while True:
            while len(futures) < (1 if suspects else width):
                if len(futures) == len(chunks):
                    if not (chunk := list(islice(source, CHUNK))):
                        break
                    chunks.append(chunk)
                cold -= 1
                futures.append(
                    executor.submit(
                        _work, key, pickled if cold >= 0 else None, chunks[len(futures)]
                    )
                )
            if not futures:
                return
            records = futures.popleft().result()
            if records is None:
                records, cold = executor.submit(_work, key, pickled, chunks[0]).result(), jobs
            done += len(chunks.popleft())
            suspects, deaths = max(0, suspects - 1), 0
            yield from records or ()

    while True:
        try:
            with open_executor(jobs, cluster) as executor:
                yield from stream(executor)
            return
        except ClusterError as error:
            raise _stopped(str(error), done) from None
        except BrokenExecutor:
            deaths += 1
        if deaths > DEATHS_IN_A_ROW:
            raise _stopped("the workers keep dying (try without --jobs or --cluster)", done)
        if not suspects:
            suspects = len(chunks)
        elif len(culprit := chunks.popleft()) > 1:
            chunks.extendleft([item] for item in reversed(culprit))
            suspects += len(culprit) - 1
        else:
            suspects, done = suspects - 1, done + 1
            yield job.failed(culprit[0], "this input kills the worker that is given it")


def _stopped(reason: str, done: int) -> FcgError:
    printed = f"the output covers the inputs up to number {done:,}" if done else "no input was done"
    return FcgError(f"{reason}; {printed}")
