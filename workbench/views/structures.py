"""A transient structure as rows of text, for the terminal and the page.

The REPL's `:step` shows the rows that an application has added or taken away:

>>> import dsl
>>> grammar = dsl.load("demo")
>>> first_step = grammar.comprehend("cats").node.path[1]
>>> print(*Describer(grammar).lines(first_step), sep="\\n")  # doctest: +ELLIPSIS
  root
-     form: (string cats@1 "cats")
+ cats-cxn-unit#1
+     form: (string cats@1 "cats")
+     meaning: (cat ?x-1)
...
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from dsl.language.examples import is_network
from fcg import Direction, Grammar, Node
from fcg.logic import Bindings, Dotted, Term, Var, dotted, leaves, rename, show, variables, walk
from fcg.structure import Mark, is_generated
from workbench.views.variables import PlacedPredicate, VariableNames, first_word

MAX_ROWS = 300  # of one feature; root can hold thousands of facts of word order
MAX_PARTS, MAX_DEPTH = 5_000, 50  # of one value; a grammar that loops can make one of any size
FeatureRow = tuple[str, str]  # a feature, with those that it is nested in, and a value


class ShownUnit(NamedTuple):
    rows: tuple[FeatureRow, ...]
    children: tuple[str, ...]
    place: int | None  # where its own words start in the utterance


class ShownStructure(NamedTuple):
    units: dict[str, ShownUnit]
    meaning: list[PlacedPredicate]  # in the order of the words


class Describer:
    """Describes the nodes of one search. Give it a solution first, to get that one's names."""

    def __init__(self, grammar: Grammar) -> None:
        self.work = 0  # how many parts of values it has gone through
        self._types = grammar.settings.feature_types
        self._hierarchy = grammar.settings.hierarchy_features[:1]
        self._names = VariableNames(grammar)
        self._frozen: dict[Term, Term] | None = None  # see `_frozen_variables`
        # By the id of a unit's features: those, which keeps the id in use, and their variables.
        self._open: dict[int, tuple[object, tuple[Var, ...]]] = {}
        self._units: dict[Hashable, ShownUnit] = {}

    def _abridged(self, term: Term, bindings: Bindings) -> Term:
        """The term under the bindings, with `...` for what is too much to show."""
        if type(term) is tuple and len(term) < MAX_ROWS:  # most are flat, as a predicate is
            flat = tuple([walk(item, bindings) for item in term])
            if not any(isinstance(item, tuple) for item in flat):
                self.work += 1
                return flat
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

    def _named(self, term: Term, names: dict[Var, Term]) -> Term:
        term = rename(term, names)
        return _thawed(term, self._frozen) if self._frozen else term

    def describe(self, node: Node) -> ShownStructure:
        structure, units = node.structure, {}
        if node.direction is Direction.FORMULATION and self._frozen is None:
            self._frozen = _frozen_variables(node)
            self._names.reserved.update(self._frozen.values())
        held, names = self._names.meaning(node, self._abridged)
        for name, features in structure.units.items():
            # Nodes share their units, so most have been seen with these values before.
            if id(features) not in self._open:
                self._open[id(features)] = features, tuple(variables(tuple(features.values())))
            values = tuple([walk(x, structure.bindings) for x in self._open[id(features)][1]])
            if nested := any(isinstance(value, tuple) for value in values):
                values = (self._abridged(values, structure.bindings),)
            ranks: Counter[str] = Counter()
            for variable in variables(values) if nested else values:
                if type(variable) is Var and variable not in names:
                    ranks[variable.name] += 1
                    key = name, variable.name, ranks[variable.name]
                    names[variable] = self._names.name(key, variable)
            left = (structure.root, structure.present) if name == "root" else None
            seen = id(features), rename(values, names), left
            if seen not in self._units or (left and not structure.root.ground):
                self._units[seen] = self._unit(node, name, names)
            units[str(name)] = self._units[seen]
        meaning = [one._replace(predicate=self._named(one.predicate, names)) for one in held]
        return ShownStructure(units, sorted(meaning, key=lambda one: one.place))

    def _unit(self, node: Node, name: Term, names: dict[Var, Term]) -> ShownUnit:
        rows: list[FeatureRow] = []
        children: list[str] = []
        for feature, stored in node.structure.features(name).items():
            if type(feature) is Mark or (name == "root" and not stored):
                continue
            if type(stored) is tuple and len(stored) > MAX_ROWS:
                stored = (*stored[-MAX_ROWS:], ("...",))
            value = self._named(self._abridged(stored, node.structure.bindings), names)
            rows += self._rows((feature,), value)
            children += map(str, leaves(value)) if feature in self._hierarchy else ()
        return ShownUnit(tuple(rows), tuple(children), first_word(node, node.structure.units[name]))

    def _rows(self, path: tuple[str, ...], value: Term) -> Iterator[FeatureRow]:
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
        before = self.describe(node.parent).units if node.parent else None
        for name, unit in self.describe(node).units.items():
            old = unit.rows if before is None else before[name].rows if name in before else ()
            if everything or before is None or old != unit.rows or name in node.touched:
                yield f"{'+' if before is not None and name not in before else ' '} {name}"
                gone = [row for row in old if row not in unit.rows]
                yield from (f"-     {feature}: {value}" for feature, value in gone)
                for row in unit.rows:
                    if everything or name != "root" or before is None or row not in old:
                        yield f"{' ' if row in old else '+'}     {row[0]}: {row[1]}"


def _frozen_variables(node: Node) -> dict[Term, Term]:
    """In formulation, constants stand for the meaning's variables. This maps them back."""
    constants = [x for x in node.structure.root.atoms if is_generated(x)]
    return {x: Var(x.removesuffix("#0")) for x in constants}


def _thawed(term: Term, frozen: dict[Term, Term]) -> Term:
    if type(term) is tuple:
        return tuple([_thawed(item, frozen) for item in term])
    return frozen.get(term, term)
