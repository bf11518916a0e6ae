"""The time that a thread has spent compiling, which never counts against a search's limit."""

from __future__ import annotations

import threading
from time import monotonic


class _Stopwatch(threading.local):
    seconds = 0.0
    _depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._started = monotonic()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += monotonic() - self._started


compiling = _Stopwatch()
