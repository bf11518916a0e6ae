"""Writing Python for a construction.

Nothing from a grammar goes into the source text: constants are passed in as arguments. That keeps
users' text out of the code, and lets constructions of one shape share one compilation.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

from fcg.errors import Runaway


class Source:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._constants: list[object] = []
        self._count = 0

    def constant(self, value: object) -> str:
        self._constants.append(value)
        return f"k{len(self._constants) - 1}"

    def local(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def function(self, parameters: str, helpers: Mapping[str, object]) -> Any:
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


class NestedLoops(Source):
    """A function that loops and tests its way to a number of results."""

    MAX_LOOPS = 18  # Python allows 20 nested blocks
    MAX_UNTIMED = 3  # loops in a row

    def __init__(self) -> None:
        super().__init__()
        self.context = "context"  # the expression for the search's `Context`
        self._clauses: list[tuple[str, str, str]] = []
        self._untimed = 0

    def search(self, expression: str, target: str = "", scan: bool = False) -> str:
        """A loop that may have many turns. Nested ones can take very long, so they check the time.

        A check in each would slow every search, so only every few get one. A `scan` gets one sooner
        than a look-up, which seldom has more than one turn.
        """
        if self._untimed >= (self.MAX_UNTIMED - 1 if scan else self.MAX_UNTIMED):
            self.lines += ["turns = 0"] * ("turns = 0" not in self.lines)
            self.test(f"(turns := turns + 1) & 15 or not {self.context}.check_time()")
            self._untimed = 0
        self._untimed += 1
        return self.each(expression, target)

    def each(self, expression: str, target: str = "") -> str:
        self._clauses.append(("for", target := target or self.local(), expression))
        return target

    def let(self, expression: str, target: str = "") -> str:
        self._clauses.append(("let", target := target or self.local(), expression))
        return target

    def test(self, condition: str) -> None:
        self._clauses.append(("if", "", condition))

    def generate(self, result: str) -> None:
        """Ends the body by returning a generator of the results."""
        forms = {"for": "for {} in {}", "let": "for {} in ({},)", "if": "if {}({})"}
        clauses = " ".join(forms[kind].format(*rest) for kind, *rest in self._clauses)
        self.lines.append(f"return ({result} for _ in (0,) {clauses})")

    def collect(self, result: str) -> None:
        """Ends the body by returning the results, through statements if they nest little enough."""
        if sum(kind == "for" for kind, _, _ in self._clauses) > self.MAX_LOOPS:
            return self.generate(result)
        self.lines.append("found = []")
        indent = ""
        for kind, target, expression in self._clauses:
            if kind == "for":
                self.lines.append(f"{indent}for {target} in {expression}:")
                indent += " "
            elif kind == "let":
                self.lines.append(f"{indent}{target} = {expression}")
            else:
                leave = "continue" if indent else "return found"
                self.lines.append(f"{indent}if not ({expression}): {leave}")
        runaway = f"if len(found) > {Runaway.MAX_SIZE}: raise {self.constant(Runaway)}"
        self.lines += [f"{indent}found.append({result})", indent + runaway, "return found"]
