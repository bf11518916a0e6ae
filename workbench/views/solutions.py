"""The solutions of one input, as a person reads them on a terminal."""

from __future__ import annotations

from dsl.treebanks.units import TreeUnits
from fcg import Grammar, Result
from fcg.logic import rename, show
from workbench.views.dependencies import tree_of
from workbench.views.frames import frame_lines, frames_of
from workbench.views.outline import laid_out
from workbench.views.variables import VariableNames


class Display:
    def __init__(self, grammar: Grammar, width: int | None) -> None:
        self._grammar, self._width = grammar, width
        self._names = VariableNames(grammar)

    def solution(self, result: Result, label: str = "") -> str:
        """Its text or meaning. A variable keeps the name that it had in earlier solutions."""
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
        return "\n".join(tree_of(self._grammar, result.node).lines()) if result.node else ""


def remarks(result: Result, weighed: bool = False) -> str:
    """A comment with a solution's weight and repairs."""
    text = f"  ; weight {result.weight}" if weighed and result.weight is not None else ""
    if result.repairs:
        text += f"  ; repaired: {', '.join(map(str, result.repairs))}"
    return text
