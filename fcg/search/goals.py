"""Goal tests. The structural ones are data, so that the search can see a failure coming."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from fcg.compiler.application import Link
from fcg.compiler.plan import read_features
from fcg.construction import Direction
from fcg.errors import GrammarError
from fcg.extensions import GoalTest
from fcg.logic import Bindings, Term, Var, connected, walk
from fcg.node import Node
from fcg.patterns import Context
from fcg.root import Root
from fcg.settings import Settings
from fcg.structure import Features, Structure

_CONSUMPTION: dict[str, Callable[[Root, Direction], int]] = {
    "no-input-in-root": lambda root, direction: root.content(direction.input),
    "no-strings-in-root": lambda root, _: 0 if root.characters() else root.content("form"),
    "no-sequence-in-root": lambda root, _: root.characters(),
    "no-meaning-in-root": lambda root, _: root.mask("meaning"),
}
_OTHERS: dict[str, GoalTest] = {
    "at-least-one-cxn-applied": lambda node: node.depth > 0,
    "connected-semantic-network": lambda node: connected(node.meaning),
}
_STRUCTURAL = ("no-applicable-cxns", "connected-structure", "always-fail", *_CONSUMPTION)
GOAL_TESTS = (*_STRUCTURAL, *_OTHERS, "re-enter-produced-utterance")


class Top:
    """What the top unit must be: features, which are matched as those of a lock are."""

    def __init__(self, settings: Settings, context: Context) -> None:
        self._entries = [entry for entry, _ in read_features(settings.top, settings.types)]
        self._context = context

    def links(self, features: Features | dict[str, Term]) -> tuple[Link, ...] | None:
        """The links between categories through which a unit fits, or None if it does not."""
        context = self._context
        found: list[Bindings] = [{}]
        stored = [(entry.value, features.get(entry.feature, ())) for entry in self._entries]
        for pattern, value in stored:
            found = [after for before in found for after in pattern.match(value, before, context)]
        return tuple([x for p, value in stored for x in p.links(value, context)]) if found else None


class GoalCheck:
    def __init__(
        self,
        tests: Sequence[str | GoalTest],
        settings: Settings,
        supplied: Mapping[str, GoalTest],
        context: Context,
    ) -> None:
        self.top = Top(settings, context) if settings.top else None
        self.exhaustive = "no-applicable-cxns" in tests
        self.connected = "connected-structure" in tests or bool(self.top)
        self.impossible = "always-fail" in tests
        self.hierarchy = settings.hierarchy_features
        self._consumption = []
        self.others = []
        for test in tests:
            if not isinstance(test, str):
                self.others.append(test)
                continue
            if test in _CONSUMPTION:
                self._consumption.append(_CONSUMPTION[test])
            if function := supplied.get(test) or _OTHERS.get(test):
                self.others.append(function)
            elif test not in _STRUCTURAL and not settings.skip_unknown_goals:
                raise GrammarError(f"the goal test :{test} is not built in and was not supplied")

    def required(self, root: Root, direction: Direction) -> int:
        """The input that must leave root."""
        mask = 0
        for test in self._consumption:
            mask |= test(root, direction)
        return mask

    def passes(self, node: Node) -> bool:
        """All the tests but that nothing more applies, which is for the caller to know."""
        return self.structural(node) and all(test(node) for test in self.others)

    def structural(self, node: Node) -> bool:
        """The tests on the input and the top unit."""
        structure = node.structure
        if self.impossible or structure.present & self.required(structure.root, node.direction):
            return False
        return self.top_links(structure) is not None

    def top_links(self, structure: Structure) -> tuple[Link, ...] | None:
        """None unless the top of a structure is as it must be, and else the links that it takes."""
        if not self.connected:
            return ()
        if len(tops := top_units(structure, self.hierarchy)) != 1:
            return None
        return self.top.links(structure.unit(tops[0])) if self.top else ()


def top_units(structure: Structure, hierarchy: Sequence[str]) -> list[Term]:
    """The units, root aside, that no hierarchy feature lists."""
    listed: set[Term] = {"root"}
    for feature in hierarchy:
        listed.update(structure.gather(feature))
    if Var in map(type, listed):
        listed = {walk(name, structure.bindings) for name in listed}
    return [name for name in structure.units if name not in listed]
