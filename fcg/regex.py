"""Where a grammar's regular expression matches a text, within a time limit."""

from __future__ import annotations

import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import NoReturn

from fcg.errors import GrammarError, InputError
from fcg.logic import Term, show

# Each repeat of a group takes memory, even where it matches nothing.
MAX_REPEATS = 1_000_000


def matches(pattern: Term, text: str, seconds: float) -> list[re.Match[str]]:
    """At most one for each place where it may start. None is empty."""
    try:
        regex = re.compile(pattern.value)
    except (re.error, AttributeError, OverflowError, RecursionError) as error:
        raise GrammarError(f"{show(pattern)} is not a regular expression: {error}") from None
    if prod(map(int, re.findall(r"\)\{([1-9]\d*)", regex.pattern))) > MAX_REPEATS:
        raise GrammarError(f"{show(pattern)} repeats its groups more than {MAX_REPEATS:,} times")
    try:
        with _alarm(seconds):
            found = [regex.match(text, start) for start in range(len(text))]
    except TimeoutError:
        raise InputError(
            f"the regular expression {show(pattern)} takes more than {seconds:g} s on this input"
        ) from None
    return [match for match in found if match and match[0]]


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Only a signal interrupts `re`, and only the main thread gets signals."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGVTALRM, _ring)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, min(max(seconds, 0.01), 1e6))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler or signal.SIG_DFL)


def _ring(*_: object) -> NoReturn:
    raise TimeoutError
