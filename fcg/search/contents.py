"""What a structure holds, up to the names of variables and the order of sets.

The complete search merges two nodes if these are equal, as they are for

    np (args (?a)) (tags (x y))    noun (args (?a))
    np (args (?b)) (tags (y x))    noun (args (?b))
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence, Set

from fcg.logic import Term, Var, leaves, rename, substitute, walk
from fcg.patterns import ANY
from fcg.structure import Features, Structure


class Contents:
    """Nodes share most of their units, so each unit is worked through once."""

    def __init__(self, unordered: Set[str]) -> None:
        self._unordered = unordered
        self._units: dict[int, tuple[Features, Hashable, list[Var]]] = {}

    def of(self, structure: Structure) -> Hashable:
        bindings, shapes = structure.bindings, []
        numbers: dict[Term, int] = {}
        places: list[int] = []
        for name in sorted(structure.units, key=str):
            features = structure.features(name)
            if id(features) not in self._units:
                self._units[id(features)] = features, *self._blanked(features)
            _, shape, held = self._units[id(features)]
            values: Sequence[Term] = [walk(variable, bindings) for variable in held]
            if any(type(value) is not Var for value in values):
                shape, values = self._blanked(
                    {f: substitute(v, bindings) for f, v in features.items()}
                )
            shapes.append((name, shape))
            places += [numbers.setdefault(variable, len(numbers)) for variable in values]
        return tuple(shapes), tuple(places)

    def _blanked(self, features: Features) -> tuple[Hashable, list[Var]]:
        """A unit with its variables blanked, and those variables in order."""
        rows, held = [], []
        for feature in sorted(features, key=str):
            value: Term = features[feature]
            if type(value) is not str:
                blanks = {x: ANY for x in leaves(value) if type(x) is Var}
                if feature in self._unordered and type(value) is tuple and len(value) > 1:
                    value = tuple(sorted(value, key=lambda item: repr(rename(item, blanks))))
                if blanks:
                    held += [x for x in leaves(value) if type(x) is Var]
                    value = rename(value, blanks)
            rows.append((feature, value))
        return tuple(rows), held
