"""The solutions of one input, as a person reads them on a terminal."""

from __future__ import annotations

import shutil
import sys

from fcg import Grammar, Result
from fcg.logic import rename, show
from workbench.constituents import Analysis
from workbench.names import Names
from workbench.outline import laid_out

USUAL_WIDTH = 100


def terminal_width() -> int | None:
    """None where output goes to a file or a program, which gets each solution on one line."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


class Display:
    def __init__(self, grammar: Grammar, width: int | None) -> None:
        self._grammar, self._width = grammar, width
        self._names = Names(grammar)

    def solution(self, result: Result, label: str = "", weighed: bool = False) -> str:
        """Its text or its meaning, in which a variable has the name that it had in the others."""
        text = show(result.meaning or ()) if result.text is None else result.text
        if result.meaning is not None and result.node and self._width:
            held, names = self._names.meaning(result.node)
            held.sort(key=lambda one: one.place)
            meaning = [rename(one.predicate, names) for one in held]
            text = laid_out(meaning, self._width - len(label))
        if weighed and result.weight is not None:
            text += f"  ; weight {result.weight}"
        if result.repairs:
            text += f"  ; repaired: {', '.join(map(str, result.repairs))}"
        return label + text.replace("\n", "\n" + " " * len(label))

    def tree(self, result: Result) -> list[str]:
        """The constituents of a solution, or of a failure's best partial analysis."""
        return [*Analysis(self._grammar, result.node).lines()] if result.node else []
