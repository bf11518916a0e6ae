"""The time that a thread has spent compiling, which never counts against a search's limit."""

from __future__ import annotations

import threading
from time import monotonic, thread_time


class _Stopwatch(threading.local):
    seconds = 0.0
    cpu_seconds = 0.0  # for a profile, which other processes must not disturb
    _depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._started = monotonic(), thread_time()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += monotonic() - self._started[0]
            self.cpu_seconds += thread_time() - self._started[1]


compiling = _Stopwatch()
