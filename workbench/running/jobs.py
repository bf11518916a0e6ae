"""A job is what a command does with each of its inputs. It gives a record for each."""

from __future__ import annotations

from typing import Any, Protocol

from workbench.console import BadLine

Record = dict[str, Any]


class Job(Protocol):
    """It is pickled once, to go to the workers."""

    def __call__(self, item: Any) -> Record:
        """A record with a `status` and, for a failure, a `reason`."""

    def failed(self, item: Any, reason: str) -> Record:
        """The record of an input that could not be processed at all."""


def record_of(job: Job, item: Any) -> Record:
    return job.failed(item, item.reason) if isinstance(item, BadLine) else job(item)
