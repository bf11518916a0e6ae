"""Choosing where work runs: in processes on this machine, or on a Dask cluster."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

from fcg import FcgError


@contextmanager
def open_executor(jobs: int, cluster: str | None = None) -> Iterator[Executor]:
    if cluster is None:
        # Forking is unsafe once numpy or Prolog has started threads. The parent handles Ctrl-C.
        pool = ProcessPoolExecutor(
            jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
        )
        try:
            yield pool
        except BaseException:
            for process in list(pool._processes.values()):  # Python 3.14 has terminate_workers
                process.terminate()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise FcgError(
            '--cluster needs Dask: run pip install ".[cluster]" in Holophrase\'s folder'
        ) from None
    try:
        client = Client(cluster, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise FcgError(f"cannot reach a Dask scheduler at {cluster}: {error}") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
