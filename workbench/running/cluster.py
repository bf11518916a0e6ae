"""A Dask cluster as an executor that does not wait for ever.

Dask's own executor waits in silence on a cluster that has no workers, and on a scheduler that has
stopped answering. So a thread watches the cluster, and fails the work that is waiting.
"""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic
from typing import Any

import click

from fcg import FcgError

TIMEOUT = 10  # seconds, to connect
POLL = 0.5
WAIT_VARIABLE, WAIT = "FCG_CLUSTER_WAIT", "60"  # seconds, for a worker or a busy scheduler


class ClusterError(FcgError):
    """The cluster can do no more work. Whoever catches this adds what was done."""


@contextmanager
def open_cluster(address: str) -> Iterator[Executor]:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise FcgError(
            '--cluster needs Dask: run pip install ".[cluster]" in Holophrase\'s folder'
        ) from None
    if not (wait := os.environ.get(WAIT_VARIABLE, WAIT)).isdecimal():
        raise FcgError(f"{WAIT_VARIABLE} must be a whole number of seconds, not {wait}")
    # Dask warns of large arguments, in case they are sent again and again. Ours are sent once.
    unlimited = {"distributed.admin.large-graph-warning-threshold": "1TB"}
    with _without_logs(), dask.config.set(unlimited):
        try:
            client = Client(address, timeout=TIMEOUT)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach a Dask scheduler at {address} ({error})") from None
        with client, Cluster(client, address, int(wait)) as executor:
            yield executor


@contextmanager
def _without_logs() -> Iterator[None]:
    """Dask and Tornado log a traceback for each attempt to reach a scheduler that is gone."""
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


class Cluster(Executor):
    def __init__(self, client: Any, address: str, wait: int) -> None:
        self._client, self._address, self._wait = client, address, wait
        self._dask = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with self._connected():
            theirs = self._dask.submit(fn, *args, **kwargs)
        ours: Future[Any] = Future()
        self._pending.add(ours)
        theirs.add_done_callback(partial(self._relay, ours))
        return ours

    def share(self, data: bytes) -> Any:
        """What stands for the data as an argument of `submit`. Each worker fetches it once.

        It is the result of a task, and not scattered, so that it outlives the workers that hold it.
        """
        with self._connected():
            return self._client.submit(bytes, data, pure=False)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            if self._client.status == "running":
                raise
            raise self._lost() from None

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Closing the client cancels what is left."""
        self._closed.set()

    def _lost(self) -> ClusterError:
        return ClusterError(f"the Dask scheduler at {self._address} has stopped answering")

    def _relay(self, ours: Future[Any], theirs: Future[Any]) -> None:
        from distributed import KilledWorker

        self._pending.discard(ours)
        # Dask cancels every future when it loses the scheduler.
        error = self._lost() if theirs.cancelled() else theirs.exception()
        if isinstance(error, KilledWorker):
            error = BrokenExecutor(error)
        elif error and isinstance(cause := error.__cause__ or error, ImportError):
            error = ClusterError(f"the cluster at {self._address} lacks a module ({cause})")
        with suppress(InvalidStateError):  # the watching thread has failed it already
            if error:
                ours.set_exception(error)
            else:
                ours.set_result(theirs.result())

    def _watch(self) -> None:
        empty_since, patience = None, max(self._wait, TIMEOUT)
        while not self._closed.wait(POLL):
            try:
                # A cluster that scales by itself has workers only once it has work.
                starved = self._pending and not self._client.nthreads(callback_timeout=patience)
            except Exception:  # Dask has many kinds for a connection that is closed or closing
                self._fail(self._lost())
                continue
            empty = f"the cluster at {self._address} has no workers"
            if not starved:
                empty_since = None
            elif empty_since is None:
                empty_since = monotonic()
                click.echo(f"note: {empty}; waiting {self._wait} s for one", err=True)
            elif monotonic() - empty_since > self._wait:
                self._fail(ClusterError(f"{empty} (to wait longer, set {WAIT_VARIABLE})"))

    def _fail(self, error: ClusterError) -> None:
        for future in self._pending.copy():
            with suppress(InvalidStateError):  # its result has just come
                future.set_exception(error)
