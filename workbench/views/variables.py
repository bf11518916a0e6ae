"""Names for variables that stay the same from step to step, and from reading to reading.

Each derivation has variables of its own, so a variable is known by where it stands. In "the dog in
the park on the hill", the park is the first argument of the predicate from the fifth word,
whatever else it is tied to. So where one reading has (on ?x-2 ?x-3), another has (on ?x-1 ?x-3).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from math import inf
from typing import NamedTuple

from fcg import Grammar, Node
from fcg.logic import Bindings, Term, Var, leaves, substitute, variables, walk
from fcg.structure import Features


class PlacedPredicate(NamedTuple):
    """A predicate of the meaning, with its unit and where in the utterance that unit is."""

    predicate: Term
    unit: Term
    place: float


class VariableNames:
    def __init__(self, grammar: Grammar) -> None:
        self._hierarchy = grammar.settings.hierarchy_features[:1]
        self._names: dict[Hashable, Term] = {}
        self._counts: Counter[str] = Counter()
        self._first_words: dict[int, tuple[Features, int | None]] = {}
        self.reserved: set[Term] = set()  # names that the user has given

    def name(self, key: Hashable, variable: Var) -> Term:
        """The name that goes with a key. A new one is the variable's own, with a number."""
        while key not in self._names:
            self._counts[variable.name] += 1
            if (name := Var(f"{variable.name}-{self._counts[variable.name]}")) not in self.reserved:
                self._names[key] = name
        return self._names[key]

    def meaning(
        self, node: Node, resolve: Callable[[Term, Bindings], Term] = substitute
    ) -> tuple[list[PlacedPredicate], dict[Var, Term]]:
        """A node's predicates, and names for their variables.

        The first node that is asked about gets the names that its result has.
        """
        bindings, held = node.structure.bindings, []
        for unit, place in self._places(node).items():
            if "meaning" in (features := node.structure.units[unit]):
                value = walk(features["meaning"], bindings)
                predicates = value if type(value) is tuple else (value,)
                held += [PlacedPredicate(resolve(p, bindings), unit, place) for p in predicates]
        # A variable's key is its earliest argument place, in the predicate with the fewest.
        keys: dict[Var, tuple[int, int, float, str, int]] = {}
        alike: Counter[tuple[float, str]] = Counter()
        for predicate, _, place in held:
            head = str(predicate[0]) if type(predicate) is tuple and predicate else ""
            alike[place, head] += 1
            for i, variable in enumerate(found := variables(predicate)):
                key = i, len(found), -place, head, alike[place, head]
                keys[variable] = min(key, keys.get(variable, key))
        return held, {variable: self.name(key, variable) for variable, key in keys.items()}

    def _places(self, node: Node) -> dict[Term, float]:
        """Where each unit's own words start or, if it has none, those of its children."""
        places: dict[Term, float] = {}
        for name, features in node.structure.units.items():
            if id(features) not in self._first_words:  # nodes share most of their units
                self._first_words[id(features)] = features, first_word(node, features)
            if (place := self._first_words[id(features)][1]) is not None:
                places[name] = place
                continue
            listed = leaves(tuple([features.get(feature, ()) for feature in self._hierarchy]))
            children = [walk(child, node.structure.bindings) for child in listed]
            places[name] = min([places.get(child, inf) for child in children], default=inf)
        return places


def first_word(node: Node, features: Features) -> int | None:
    """Where in the utterance that is comprehended a unit's own words start."""
    spans, bindings, starts = node.structure.root.spans, node.structure.bindings, []
    for predicate in form if type(form := features.get("form")) is tuple else ():
        match predicate:
            case ("string", token, _) if span := spans.get(walk(token, bindings)):
                starts.append(span[0])
            case ("sequence", _, left, _) if type(start := walk(left, bindings)) is int:
                starts.append(start)
    return min(starts, default=None)
