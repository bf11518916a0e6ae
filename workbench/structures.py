"""A transient structure as rows of text, for the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dsl.examples import is_network
from fcg import Grammar, Node
from fcg.logic import Bindings, Dotted, Term, Var, dotted, leaves, rename, show, variables, walk
from fcg.structure import Mark

MAX_ROWS = 300  # of one feature; root can hold thousands of facts of word order
MAX_PARTS, MAX_DEPTH = 5_000, 50  # of one value; a grammar that loops can make one of any size
Row = tuple[str, str]  # a feature, with those that it is nested in, and a value


class Unit(NamedTuple):
    rows: tuple[Row, ...]
    children: tuple[str, ...]


class Describer:
    """Gives each variable of a search one name, the same in every node."""

    def __init__(self, grammar: Grammar) -> None:
        self.work = 0  # how many parts of values it has gone through
        self._types = grammar.settings.feature_types
        self._hierarchy = grammar.settings.hierarchy_features[:1]
        self._names: dict[Var, Term] = {}
        self._counts: Counter[str] = Counter()
        self._open: dict[int, tuple[object, tuple[Var, ...]]] = {}
        self._units: dict[Term, Unit] = {}

    def _abridged(self, term: Term, bindings: Bindings) -> Term:
        """The term under the bindings, with `...` for what is too much to show."""
        limit = self.work + MAX_PARTS

        def listed(terms: tuple[Term, ...], depth: int) -> tuple[Term, ...]:
            items = [
                resolved(x, depth + 1) for x in terms if self.work < limit and depth < MAX_DEPTH
            ]
            return (*items, *[("...",)] * (len(items) < len(terms)))

        def resolved(term: Term, depth: int) -> Term:
            self.work += 1
            if not isinstance(term := walk(term, bindings), tuple):
                return term
            if type(term) is Dotted:
                return dotted(listed(term.items, depth), resolved(term.tail, depth + 1))
            return listed(term, depth)

        return resolved(term, 0)

    def named(self, term: Term) -> Term:
        for variable in variables(term):
            if variable not in self._names:
                self._counts[variable.name] += 1
                self._names[variable] = Var(f"{variable.name}-{self._counts[variable.name]}")
        return rename(term, self._names)

    def meaning(self, node: Node) -> Term:
        structure = node.structure
        return self.named(self._abridged(tuple(structure.gather("meaning")), structure.bindings))

    def units(self, node: Node) -> dict[str, Unit]:
        structure, units = node.structure, {}
        for name, features in structure.units.items():
            # Nodes share their units, so most have been seen with these values before.
            if id(features) not in self._open:
                self._open[id(features)] = features, tuple(variables(tuple(features.values())))
            key = id(features), self._abridged(self._open[id(features)][1], structure.bindings)
            if name == "root" or key not in self._units:
                self._units[key] = self._unit(node, name)
            units[str(name)] = self._units[key]
        return units

    def _unit(self, node: Node, name: Term) -> Unit:
        rows: list[Row] = []
        children: list[str] = []
        for feature, stored in node.structure.features(name).items():
            if type(feature) is Mark or (name == "root" and not stored):
                continue
            if type(stored) is tuple and len(stored) > MAX_ROWS:
                stored = (*stored[-MAX_ROWS:], ("...",))
            value = self.named(self._abridged(stored, node.structure.bindings))
            rows += self._rows((feature,), value)
            children += map(str, leaves(value)) if feature in self._hierarchy else ()
        return Unit(tuple(rows), tuple(children))

    def _rows(self, path: tuple[str, ...], value: Term) -> Iterator[Row]:
        declared = self._types.get(path[-1])
        lists = value if is_network(value) else ()
        if lists and (path[-1] in ("form", "meaning") or (declared and declared.kind != "default")):
            yield from ((" ".join(path), show(item)) for item in lists)
        elif lists and all(len(item) == 2 and type(item[0]) is str for item in lists):
            for name, inner in lists:
                yield from self._rows((*path, str(name)), inner)
        else:
            yield " ".join(path), show(value)

    def lines(self, node: Node, everything: bool = False) -> Iterator[str]:
        """The units that the last step changed, or all, with + and - before what came and went."""
        before = self.units(node.parent) if node.parent else None
        for name, unit in self.units(node).items():
            old = unit.rows if before is None else before[name].rows if name in before else ()
            if everything or before is None or old != unit.rows or name in node.touched:
                yield f"{'+' if before is not None and name not in before else ' '} {name}"
                gone = [row for row in old if row not in unit.rows]
                yield from (f"-     {feature}: {value}" for feature, value in gone)
                for row in unit.rows:
                    if everything or name != "root" or before is None or row not in old:
                        yield f"{' ' if row in old else '+'}     {row[0]}: {row[1]}"
