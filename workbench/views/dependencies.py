"""A transient structure over a dependency tree, drawn as the constituents of others are."""

from __future__ import annotations

from dsl.treebanks.units import reads_trees
from fcg import Grammar, Node
from fcg.logic import Term
from workbench.views.constituents import Analysis, Constituent, Word


class Dependencies(Analysis):
    """Each word is a unit over itself and its dependents, with the constructions that it got."""

    def __init__(self, grammar: Grammar, node: Node) -> None:
        self._grammar, self._node = grammar, node
        start = {name: x for name, x in node.path[0].structure.units.items() if name != "root"}
        self.words = [
            Word(str(x.get("text") or x.get("lemma") or name), name, False)
            for name, x in start.items()
        ]
        units = {
            name: Constituent(name, str(features.get("relation", "")), [], [place])
            for place, (name, features) in enumerate(start.items())
        }
        for step in node.path:
            before = step.parent.structure.units if step.parent else start
            words = [name for name in step.touched if name in units]
            changed = [name for name in words if step.structure.units[name] != before[name]]
            # One that gives roles starts from the predicate, and is shown at the fillers.
            for name in [name for name in changed if name != words[0]] or changed:
                units[name].constructions += [step.construction] if step.construction else []
        self.tops, self.units = self._nested(units)

    def _value(self, name: Term, feature: str) -> tuple[Term, ...]:
        """This is only asked for a unit's children."""
        return tuple(
            [x for x, unit in self._node.structure.units.items() if unit.get("head") == name]
        )


def analysis_of(grammar: Grammar, node: Node) -> Analysis:
    return (Dependencies if reads_trees(grammar) else Analysis)(grammar, node)
