"""Running a job on workers, in input order, in constant memory, and without losing an input.

Inputs go out in chunks, a few at a time. When a worker dies, it is not known which input killed it,
so the search narrows. Say that chunks A, B and C were out, and that the input B2 is fatal:

    A B C      out together: a worker dies, so all three are suspects
    A          alone: it comes back
    B          alone: a worker dies, so B is split into single inputs
    B1         alone: it comes back
    B2         alone: a worker dies, so B2 is reported as an error
    B3 ... C   each alone, and then chunks go out together again
"""

from __future__ import annotations

import os
import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import islice
from typing import Any

from fcg import FcgError
from workbench.running.cluster import Cluster, ClusterError
from workbench.running.executors import open_executor
from workbench.running.jobs import Job, Record, record_of

CHUNKS_FOR_A_PROCESS, CHUNKS_FOR_A_CLUSTER = 4, 256  # that are out at one time
MAX_DEATHS_IN_A_ROW = 30
MAX_JOBS_KEPT = 4  # by a worker, which on a cluster serves many commands

_jobs: dict[bytes, Job] = {}  # in a worker: the jobs that it has been sent


def _work(key: bytes, pickled: bytes | None, chunk: list[Any]) -> list[Record] | None:
    """Runs in a worker. It returns None if it lacks the job, and has not been sent it."""
    if (job := _jobs.get(key)) is None:
        if pickled is None:
            return None
        if len(_jobs) >= MAX_JOBS_KEPT:
            _jobs.clear()
        job = _jobs[key] = pickle.loads(pickled)
    return [record_of(job, item) for item in chunk]


class _Stream:
    """The inputs that are under way. It outlives an executor whose worker has died."""

    def __init__(self, job: Job, items: Iterable[Any], chunk: int) -> None:
        self._job, self._items, self._size = job, iter(items), chunk
        self._key, self._pickled = os.urandom(16), pickle.dumps(job)
        self._chunks: deque[list[Any]] = deque()  # read, and not yet given back
        self._suspects = 0  # this many of the first chunks go out alone
        self.deaths = 0  # since a chunk last came back
        self.done = 0

    def through(self, executor: Executor, jobs: int) -> Iterator[Record]:
        # A job holds a grammar, which can be large. Dask hands it to each worker once. In a pool it
        # goes with the first chunks, and with the next ones if a worker turns out to lack it.
        shared = executor.share(self._pickled) if isinstance(executor, Cluster) else None
        width = CHUNKS_FOR_A_CLUSTER if shared else CHUNKS_FOR_A_PROCESS * jobs
        lacking = jobs
        futures: deque[Future[list[Record] | None]] = deque()
        while True:
            while len(futures) < (1 if self._suspects else width) and self._has(len(futures)):
                job = shared or (self._pickled if lacking > 0 else None)
                futures.append(executor.submit(_work, self._key, job, self._chunks[len(futures)]))
                lacking -= 1
            if not futures:
                return
            if (records := futures.popleft().result()) is None:
                futures.appendleft(
                    executor.submit(_work, self._key, self._pickled, self._chunks[0])
                )
                lacking = jobs
                continue
            self.done += len(self._chunks.popleft())
            self._suspects, self.deaths = max(0, self._suspects - 1), 0
            yield from records

    def _has(self, place: int) -> bool:
        """Whether there is a chunk at this place. It reads one more if that is needed."""
        if place == len(self._chunks) and (chunk := list(islice(self._items, self._size))):
            self._chunks.append(chunk)
        return place < len(self._chunks)

    def narrow(self) -> Iterator[Record]:
        """Takes the next step after a death. It yields the fatal input's record, if found."""
        self.deaths += 1
        if not self._suspects:
            self._suspects = len(self._chunks)
        elif len(culprit := self._chunks.popleft()) > 1:
            self._chunks.extendleft([item] for item in reversed(culprit))
            self._suspects += len(culprit) - 1
        else:
            self._suspects -= 1
            self.done += 1
            yield self._job.failed(culprit[0], "this input kills the worker that is given it")


def in_parallel(
    job: Job, items: Iterable[Any], jobs: int, cluster: str | None, chunk: int
) -> Iterator[Record]:
    stream = _Stream(job, items, chunk)
    while stream.deaths <= MAX_DEATHS_IN_A_ROW:
        try:
            with open_executor(jobs, cluster) as executor:
                yield from stream.through(executor, jobs)
            return
        except ClusterError as error:
            raise _stopped(str(error), stream.done) from None
        except BrokenExecutor:
            yield from stream.narrow()
    raise _stopped("the workers keep dying (try without --jobs or --cluster)", stream.done)


def _stopped(reason: str, done: int) -> FcgError:
    printed = f"the output covers the inputs up to number {done:,}" if done else "no input was done"
    return FcgError(f"{reason}; {printed}")
