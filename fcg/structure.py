"""The transient structure. It is never changed, so search nodes share their units."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeGuard, final

from fcg.logic import Bindings, Real, Term, substitute
from fcg.logic.terms import MAX_DEPTH, too_deep
from fcg.root import Root


@final
class Mark:
    """An automatic footprint: one side of one construction has used the unit."""

    __slots__ = ("construction", "side")

    def __init__(self, construction: str, side: str) -> None:
        self.construction = construction
        self.side = side

    def __repr__(self) -> str:
        return f"{self.construction}/{self.side}"


# Feature names map to values. A unit's automatic footprints are kept among them, as `Mark` keys.
Features: TypeAlias = dict[str | Mark, Term]


class Structure:
    """Units, the bindings of their variables, and the part of the input still `present` in root."""

    __slots__ = ("bindings", "present", "root", "units")

    def __init__(
        self, units: dict[Term, Features], bindings: Bindings, root: Root, present: int
    ) -> None:
        self.units = units
        self.bindings = bindings
        self.root = root
        self.present = present

    def features(self, name: Term) -> Features:
        """A unit as stored, with what is left of the input if it is root."""
        if name != "root":
            return self.units[name]
        left: Features = {f: self.root.remaining(f, self.present) for f in self.root.facts}
        return {**self.units[name], **left}

    def unit(self, name: Term) -> dict[str, Term]:
        """A unit's features, with variables resolved. Nested features are (name, value) pairs."""
        return {
            feature: substitute(value, self.bindings)
            for feature, value in self.features(name).items()
            if type(feature) is not Mark
        }

    def gather(self, feature: str) -> list[Term]:
        """The elements of a feature over all units, root's input aside. They are not resolved."""
        gathered: list[Term] = []
        for features in self.units.values():
            if feature in features:
                value = features[feature]
                if type(value) is not tuple:
                    value = substitute(value, self.bindings)
                gathered += value if type(value) is tuple else (value,)
        return gathered


def is_generated(term: object) -> TypeGuard[str]:
    """Whether a symbol is one that the engine makes, for a new unit or a variable of the input."""
    return type(term) is str and "#" in term and term.rpartition("#")[2][:1].isdigit()


def stored_value(value: Any, room: int = MAX_DEPTH) -> Term:
    """A Python value as a unit stores it: a dict is nested features, a list is a tuple."""
    if room < 0:
        raise too_deep()
    if isinstance(value, Mapping):
        return tuple([(name, stored_value(value[name], room - 2)) for name in sorted(value)])
    if type(value) in (list, tuple):
        return tuple([stored_value(item, room - 1) for item in value])
    return Real(value) if type(value) is float else value
