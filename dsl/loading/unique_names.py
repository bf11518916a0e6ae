"""Giving each construction a name of its own, so that no entry silently replaces another.

With `(noun duck "duck")` and `(verb avoid "duck")`, two templates both make a `duck-cxn`. The
second becomes `duck-cxn-2`. Only a definition that is written out replaces an earlier one, as in
Babel.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fcg import Construction, GrammarWarning
from fcg.logic import show


@dataclass
class UniqueNames:
    _taken: dict[str, Construction] = field(default_factory=dict)
    _variants: dict[str, list[str]] = field(default_factory=dict)  # by the name of the first
    _renamed: set[Construction] = field(default_factory=set)  # as they were before renaming
    _numbers: dict[str, int] = field(default_factory=dict)

    def __copy__(self) -> UniqueNames:
        return UniqueNames(*(table.copy() for table in vars(self).values()))

    def assign(
        self, made: Sequence[Construction], written: bool
    ) -> tuple[list[Construction], list[str], list[GrammarWarning]]:
        """The constructions to add, the names of earlier ones that go, and warnings."""
        added, dropped, warnings = [], [], []
        if written and made and (old := self._taken.pop(name := made[0].name, None)):
            dropped = [x for x in self._variants.pop(name, ()) if self._taken.pop(x, None)]
            at, name = made[0].position, show(name)
            warnings = [
                GrammarWarning(
                    f"{name} is replaced by the one of the same name at {at}", old.position
                ),
                GrammarWarning(f"{name} replaces the one of the same name at {old.position}", at),
            ]
        for cxn in made:
            if cxn.name in self._taken:
                if cxn == self._taken[cxn.name] or cxn in self._renamed:
                    continue  # the very same entry again
                self._renamed.add(cxn)
                cxn = replace(cxn, name=self._free(cxn.name))
            self._taken[cxn.name] = cxn
            added.append(cxn)
        if written and len(added) > 1:
            self._variants[added[0].name] = [cxn.name for cxn in added[1:]]
        return added, dropped, warnings

    def _free(self, name: str) -> str:
        number = self._numbers.get(name, 2)
        while f"{name}-{number}" in self._taken:
            number += 1
        self._numbers[name] = number
        return f"{name}-{number}"
