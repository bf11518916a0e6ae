"""Choosing where work runs: in processes on this machine, or on a Dask cluster."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from multiprocessing import get_context, parent_process

from workbench.running.cluster import open_cluster


def open_executor(jobs: int, cluster: str | None = None) -> AbstractContextManager[Executor]:
    """Either kind raises `BrokenExecutor` for work that a worker died on."""
    return _open_pool(jobs) if cluster is None else open_cluster(cluster)


@contextmanager
def _open_pool(jobs: int) -> Iterator[Executor]:
    # Forking is unsafe once numpy or Prolog has started threads.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker)
    try:
        yield pool
    except BaseException:
        for process in list(pool._processes.values()):  # Python 3.14 has terminate_workers
            process.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, so each of them watches for its end."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
