"""The limits of a search on nodes, time and work."""

from __future__ import annotations

from math import inf
from time import monotonic

from fcg.compiler.stopwatch import compiling
from fcg.errors import FcgError
from fcg.settings import Settings


class LimitReached(FcgError):
    """The search must stop altogether."""


class Budget:
    """Counts nodes and time. `reached` names the limit that cut something off, if one has.

    Every inner loop of the engine looks at the clock, and each look counts as a step of work.
    Unlike the time, the number of steps does not depend on the machine or its load.
    """

    def __init__(self, settings: Settings, max_work: float = inf) -> None:
        self.settings = settings
        self._max_work = max_work
        self.nodes = 0
        self.reached: str | None = None
        self.restart_clock()

    def restart_clock(self) -> None:
        self.deadline = monotonic() + self.settings.max_seconds
        self._compiled = compiling.seconds
        self._work = 0

    def check(self) -> None:
        if self.nodes >= self.settings.max_nodes:
            self.reached = "nodes"
            raise LimitReached(f"the search has made {self.nodes:,} nodes")
        self.check_time()

    def check_time(self, work: int = 1) -> None:
        self._work += work
        if self._work > self._max_work:
            self.reached = "work"
            raise LimitReached(f"the search has taken {self._max_work:,} steps")
        if (
            monotonic() > self.deadline
            and monotonic() > self.deadline + compiling.seconds - self._compiled
        ):
            self.reached = "time"
            raise LimitReached(f"matching takes more than {self.settings.max_seconds:g} s")
