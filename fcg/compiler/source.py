"""Writing Python for a construction.

Nothing from a grammar goes into the source text: constants are passed in as arguments. That keeps
users' text out of the code, and lets constructions of one shape share one compilation.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from types import CodeType
from typing import Any


class Source:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._constants: list[Any] = []
        self._count = 0

    def constant(self, value: Any) -> str:
        self._constants.append(value)
        return f"k{len(self._constants) - 1}"

    def local(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def function(self, parameters: str, helpers: Mapping[str, Any]) -> Any:
        """The function whose body is `lines`, with `helpers` as its globals."""
        constants = ", ".join(f"k{i}" for i in range(len(self._constants)))
        body = "".join(f"  {line}\n" for line in self.lines)
        text = f"def make({constants}):\n def run({parameters}):\n{body} return run\n"
        made: dict[str, Any] = {}
        exec(_compiled(text), helpers if type(helpers) is dict else dict(helpers), made)
        return made["make"](*self._constants)


@lru_cache(maxsize=4096)
def _compiled(text: str) -> CodeType:
    return compile(text, "<construction>", "exec")


def display(items: list[str]) -> str:
    """A tuple display."""
    return "(" + "".join(f"{item}, " for item in items) + ")"
