"""Starting SWI-Prolog, and calling it safely from any thread.

Every call is one fixed query that runs to its end and takes its arguments as data. No query is
left open, so lazy searches can interleave, and janus attaches an engine to whichever thread calls.
"""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from threading import RLock
from typing import Any

from fcg.errors import FcgError
from fcg.logic.terms import too_deep

MISSING = (
    "this needs SWI-Prolog 9.1.12 or later and janus-swi: install SWI-Prolog"
    " (conda install -c conda-forge swi-prolog) and then, with swipl on the PATH,"
    ' run pip install ".[prolog]" in Holophrase\'s folder'
)

# A process can hold only one Prolog, so there is one record of what has been loaded into it.
_loading = RLock()
_loaded: set[Path] = set()
_RUNTIME = Path(__file__).with_suffix(".pl")


class PrologError(FcgError):
    """A Prolog goal raised an exception."""


def start(*files: Path) -> Any:
    """The janus module, with these Prolog modules loaded."""
    with _loading:
        try:
            janus = import_module("janus_swi")
        except (ImportError, RuntimeError):
            raise FcgError(MISSING) from None
        if not _loaded:
            janus.heartbeat()  # without it, Ctrl-C waits for the query to end
        for file in (_RUNTIME, *files):
            if file not in _loaded:
                janus.query_once("use_module(File, [])", {"File": str(file)})
                _loaded.add(file)
        return janus


class Service:
    """One of our Prolog modules. It is loaded on first use."""

    def __init__(self, module: str, file: Path) -> None:
        self._module = module
        self._file = file
        self._janus: Any = None

    def start(self) -> None:
        self._janus = start(self._file)

    def call(self, predicate: str, *arguments: Any) -> Any:
        """The last argument of the predicate's first solution, or None if it fails."""
        if self._janus is None:
            self.start()
        status, value = self._janus.query_once(
            "holophrase_runtime:run(Goal, Reply)",
            {"Goal": (self._module, predicate, list(arguments))},
        )["Reply"]
        if status == "ok":
            return value
        if status == "interrupt":
            raise KeyboardInterrupt
        if status == "too_deep":
            raise too_deep()
        raise value if isinstance(value, BaseException) else PrologError(str(value))
