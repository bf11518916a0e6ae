"""Goal tests. The structural ones are data, so that the search can see a failure coming."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from fcg.construction import Direction
from fcg.errors import GrammarError
from fcg.logic import Term, Var, connected, walk
from fcg.root import Root
from fcg.search.node import Node
from fcg.structure import Structure

_CONSUMPTION: dict[str, Callable[[Root, Direction], int]] = {
    "no-input-in-root": lambda root, direction: root.content(direction.input),
    "no-strings-in-root": lambda root, _: root.mask("form", "string"),
    "no-sequence-in-root": lambda root, _: root.characters(),
    "no-meaning-in-root": lambda root, _: root.mask("meaning"),
}
_OTHERS: dict[str, Callable[[Node], bool]] = {
    "at-least-one-cxn-applied": lambda node: node.depth > 0,
    "connected-semantic-network": lambda node: connected(node.meaning),
}
_STRUCTURAL = ("no-applicable-cxns", "connected-structure", "always-fail", *_CONSUMPTION)
GOAL_TESTS = (*_STRUCTURAL, *_OTHERS, "re-enter-produced-utterance")


class Goal:
    def __init__(
        self,
        names: Sequence[str],
        hierarchy: Sequence[str],
        supplied: Mapping[str, Callable[[Node], bool]],
    ) -> None:
        self.exhaustive = "no-applicable-cxns" in names
        self.connected = "connected-structure" in names
        self.impossible = "always-fail" in names
        self.hierarchy = hierarchy
        self._consumption = [_CONSUMPTION[name] for name in names if name in _CONSUMPTION]
        self.others = []
        for name in names:
            if test := supplied.get(name) or _OTHERS.get(name):
                self.others.append(test)
            elif name not in _STRUCTURAL:
                raise GrammarError(f"the goal test :{name} is not built in and was not supplied")

    def required(self, root: Root, direction: Direction) -> int:
        """The input that must leave root."""
        mask = 0
        for test in self._consumption:
            mask |= test(root, direction)
        return mask

    def structural(self, node: Node) -> bool:
        """The tests that do not look at the output, other than that nothing more applies."""
        structure = node.structure
        if self.impossible or structure.present & self.required(structure.root, node.direction):
            return False
        return not self.connected or len(top_units(structure, self.hierarchy)) == 1


def top_units(structure: Structure, hierarchy: Sequence[str]) -> list[Term]:
    """The units, root aside, that no hierarchy feature lists."""
    listed = {"root"}
    for feature in hierarchy:
        listed.update(structure.gather(feature))
    if Var in map(type, listed):
        listed = {walk(name, structure.bindings) for name in listed}
    return [name for name in structure.units if name not in listed]
