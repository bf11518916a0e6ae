"""The units that finders join over. Each new or changed unit is joined only with those before."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from fcg.compiler.finder import ANY, Key, Proposal, nested
from fcg.compiler.index import Triggers, watch
from fcg.logic import Term, Var, substitute
from fcg.root import LOOSE, Tables
from fcg.structure import Features, Structure

if TYPE_CHECKING:
    from fcg.search.problem import Problem


class Unit:
    """What a unit certainly holds (`born`) and what it may hold (`features`).

    The two differ only in the chart. There, `companions` lists for a later feature those that
    always come with it; `past` and `held` are the events and resources that making the unit
    takes; and `origin` is the bit of the event that makes it.
    """

    __slots__ = ("born", "companions", "features", "held", "name", "origin", "past", "position")
    companions: dict[str, frozenset[str]]
    origin: int
    past: int
    held: int

    def __init__(self, name: Term, born: Features, features: Features, position: int) -> None:
        self.name = name
        self.born = born
        self.features = features
        self.position = position


class Memory:
    __slots__ = ("_first", "_problem", "_watched", "gone", "linked", "named", "pools", "tables")

    def __init__(self, problem: Problem, structure: Structure) -> None:
        index, root = problem.index, structure.root
        self._problem = problem
        self.linked = problem.context.linked
        self.tables = Tables(root.facts, self.linked)
        self.gone = root.everything ^ structure.present
        self.pools: dict[Key, dict[Unit, None]] = {}
        self.named: dict[Term, list[Unit]] = {}
        triggers: Triggers = {}
        self._first = []
        for family in problem.families(root):
            if family.plan.searched:
                watch(triggers, family)
            else:
                self._first.append(family)
        self._first += index.unconditional
        self._watched = [*index.triggers.items(), *triggers.items()]

    def start(self, structure: Structure) -> list[Proposal]:
        """Everything that may apply to a structure."""
        found: list[Proposal] = []
        for family in self._first:
            found += family.triggers[0].find(self, None)
        for position, (name, stored) in enumerate(structure.units.items()):
            features = {f: substitute(v, structure.bindings) for f, v in stored.items()}
            unit = Unit(name, features, features.copy(), position)
            unit.origin = unit.past = unit.held = 0
            unit.companions = {}
            if name == "root":  # its input shrinks, so none of it is certain
                unit.features.update(dict.fromkeys(structure.root.facts, ANY))
            self.named[name] = [unit]
            found += self.notice(unit)
        return found

    def called(self, name: Term) -> Sequence[Unit]:
        if type(name) in LOOSE:
            return [unit for units in self.named.values() for unit in units]
        return self.named.get(name, ())

    def notice(self, unit: Unit) -> list[Proposal]:
        """Files a unit that is new or has changed, and returns what may apply to it."""
        found: list[Proposal] = []
        features, pools = unit.features, self.pools
        for path, table in self._watched:
            atoms: Iterable[Term]
            if not path:
                atoms = (None,)
            elif (value := features.get(path[0])) is None:
                continue
            elif len(path) > 1 or self.linked or type(value) is Var:
                atoms = self._atoms(value, path, table)
            else:
                atoms = (value,)
            for atom in atoms:
                if atom in table:
                    key = path, atom
                    if key in pools:
                        pools[key][unit] = None
                    else:
                        pools[key] = {unit: None}
                    for trigger in table[atom]:
                        if trigger.partner in pools:
                            found += trigger.find(self, unit)
        return found

    def _atoms(self, value: Term, path: tuple[str, ...], table: Iterable[Term]) -> Iterable[Term]:
        values = [value]
        for name in path[1:]:
            values = [inner for outer in values for inner in nested(outer, name, self.linked)]
        if Var in map(type, values):
            return table
        if self.linked:
            linking, categories = self._problem.settings.linking, self._problem.categories
            values += [other for value in values for other in categories.matches(linking, value)]
        return dict.fromkeys(values)
