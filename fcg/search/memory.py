"""The working memory of a search: it files units in the pools, and runs the finders on them.

When a unit with `(cat noun)` appears, `notice` puts it in that pool, and runs the finder of each
construction that has a role for a noun, from that role. So a new or changed unit is joined only
with those before it, and no earlier match is looked for again. As in TREAT (Miranker 1987), and
unlike in Rete, partial matches are not kept.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from sys import maxsize
from typing import cast

from fcg.compiler.anchors import Triggers, watch
from fcg.compiler.family import Proposal, Trigger
from fcg.compiler.pools import Pools, Unit, nested
from fcg.errors import Runaway
from fcg.logic import Bindings, Term, Var, substitute
from fcg.patterns import ANY, Path
from fcg.search.problem import Problem
from fcg.structure import Structure

# Resolving a unit's variables costs about as much as trying this many constructions on it.
WORTH_RESOLVING = 4
# The name of a unit that stands for many. It differs even from itself, so that the unit can fill
# two roles of one construction.
UNNAMED = cast(Term, float("nan"))


class WorkingMemory(Pools):
    """The triggers of construction sets beyond the `horizon` are `deferred`, until `release`."""

    __slots__ = ("_first", "_problem", "_watched", "deferred", "horizon", "stage")

    def __init__(self, problem: Problem, structure: Structure, horizon: int = maxsize) -> None:
        index, root = problem.index, structure.root
        _, tables, families = problem.view(root)
        super().__init__(problem.context, tables, root.everything ^ structure.present)
        self.stage = 0  # the sets before it are past
        self.horizon = horizon
        self.deferred: dict[int, dict[tuple[Trigger, Unit], None]] = {}
        self._problem = problem
        triggers: Triggers = {}
        self._first = []
        for family in families:
            if family.plan.searched:
                watch(triggers, family)
            else:
                self._first.append(family)
        self._first += index.anchors.unconditional
        self._watched = [*index.anchors.triggers.items(), *triggers.items()]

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
                unit.possible.update(dict.fromkeys(structure.root.facts, ANY))
            self.named[name] = [unit]
            found += self.notice(unit)
            if len(found) > Runaway.MAX_SIZE:
                raise Runaway
        return found

    def notice(self, unit: Unit) -> list[Proposal]:
        """Files a unit that is new or has changed, and returns what may apply to it."""
        found: list[Proposal] = []
        features, pools = unit.possible, self.by_key
        for path, table in self._watched:
            atoms: Iterable[Term | None]
            if not path:
                atoms = (None,)
            elif (value := features.get(path[0])) is None:
                continue
            elif self.linked or type(value) is Var or len(path) > 2:
                atoms = self._atoms(value, path, table)
            elif len(path) == 1:
                atoms = (value,)
            elif Var in map(type, atoms := self.entries(value).get(path[1], ())):
                atoms = table
            for atom in atoms:
                if atom in table:
                    key = path, atom
                    if key in pools:
                        pools[key][unit] = None
                    else:
                        pools[key] = {unit: None}
                    for trigger in table[atom]:
                        if trigger.stage <= self.horizon:
                            if trigger.partner in pools and trigger.last >= self.stage:
                                found += trigger.find(self, unit)
                        elif not trigger.role:
                            # At its release the pools are full, so its first role finds everything.
                            self.deferred.setdefault(trigger.stage, {})[trigger, unit] = None
        return found

    def release(self, bindings: Bindings) -> list[Proposal]:
        """Opens the next construction set. The bindings made so far rule out many proposals."""
        self.horizon = min(self.deferred)
        waiting = self.deferred.pop(self.horizon)
        found: list[Proposal] = []
        read = self._problem.index.vocabulary.read
        crowds = Counter([unit for _, unit in waiting] if bindings else ())
        for unit in [unit for unit, count in crowds.items() if count > WORTH_RESOLVING]:
            known = {f: substitute(v, bindings) for f, v in unit.certain.items() if f in read}
            unit.possible = {**unit.possible, **known}
            unit.certain = {**unit.certain, **known}
        for trigger, unit in waiting:
            if trigger.partner in self.by_key:
                found += trigger.find(self, unit)
        return found

    def _atoms(
        self, value: Term, path: Path, table: Iterable[Term | None]
    ) -> Iterable[Term | None]:
        """The keys of a table that a value may match, through nesting, variables and links."""
        values = [value]
        for name in path[1:]:
            values = [inner for outer in values for inner in nested(outer, name, self.linked)]
        if Var in map(type, values):
            return table
        if self.linked:
            linking, categories = self._problem.settings.linking, self._problem.categories
            values += [other for value in values for other in categories.matches(linking, value)]
        return dict.fromkeys(values)
