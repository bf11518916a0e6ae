"""The solutions of one input, as a person reads them on a terminal."""

from __future__ import annotations

from dsl.treebanks.units import TreeUnits
from fcg import Grammar, Result
from fcg.logic import rename, show
from workbench.views.dependencies import analysis_of
from workbench.views.frames import frame_lines, frames_of
from workbench.views.outline import laid_out
from workbench.views.variables import Names


class Display:
    def __init__(self, grammar: Grammar, width: int | None) -> None:
        self._grammar, self._width = grammar, width
        self._names = Names(grammar)

    def solution(self, result: Result, label: str = "") -> str:
        """Its text or its meaning, in which a variable has the name that it had in the others."""
        text = show(result.meaning or ()) if result.text is None else result.text
        if isinstance(result.input, TreeUnits):
            text = "\n".join(frame_lines(frames_of(result)))
        elif result.meaning is not None and result.node and self._width:
            held, names = self._names.meaning(result.node)
            held.sort(key=lambda one: one.place)
            meaning = [rename(one.predicate, names) for one in held]
            text = laid_out(meaning, self._width - len(label))
        return label + text.replace("\n", "\n" + " " * len(label))

    def tree(self, result: Result) -> str:
        """The constituents of a solution, or of a failure's best partial analysis."""
        return "\n".join(analysis_of(self._grammar, result.node).lines()) if result.node else ""


def remarks(result: Result, weighed: bool = False) -> str:
    """A comment with a solution's weight and repairs."""
    text = f"  ; weight {result.weight}" * (weighed and result.weight is not None)
    return text + f"  ; repaired: {', '.join(map(str, result.repairs))}" * bool(result.repairs)
