"""The limits of a search on nodes and time."""

from __future__ import annotations

from time import monotonic

from fcg.compiler.stopwatch import compiling
from fcg.errors import FcgError
from fcg.settings import Settings


class LimitReached(FcgError):
    """The search must stop altogether."""


class Budget:
    """Counts nodes and time. `reached` names the limit that cut something off, if one has."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.nodes = 0
        self.reached: str | None = None
        self.restart_clock()

    def restart_clock(self) -> None:
        self.deadline = monotonic() + self.settings.max_seconds
        self._compiled = compiling.seconds

    def check(self) -> None:
        if self.nodes >= self.settings.max_nodes:
            self.reached = "nodes"
            raise LimitReached(f"the search has made {self.nodes:,} nodes")
        self.check_time()

    def check_time(self) -> None:
        if (
            monotonic() > self.deadline
            and monotonic() > self.deadline + compiling.seconds - self._compiled
        ):
            self.reached = "time"
            raise LimitReached(f"matching takes more than {self.settings.max_seconds:g} s")
