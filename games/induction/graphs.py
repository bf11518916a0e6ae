"""A meaning as a rooted graph, and the types of its variables.

In `(chase ?e) (agent ?e ?x) (dog ?x)` the root is ?e. Its *branches* are the first two predicates,
and the third is a branch of ?x, which is a *dependent* of the second. A predicate without
dependents is a *leaf*. Programs, nested terms and PENMAN graphs all take this shape.

>>> from dsl import read_meaning
>>> graph = RootedGraph(read_meaning("((dog ?x) (agent ?e ?x) (chase ?e))"))
>>> graph.labels
[('chase', None), ('agent', None, None), ('dog', None)]
>>> graph.branches, graph.dependents(1), graph.is_leaf(2)
([[0, 1], [2]], [1], True)
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from dsl.notations.penman import Graphs
from fcg.logic import Predicate, Term, Var, fresh
from games.induction.rules import ALSO, IS, Label, label_of


class RootedGraph:
    """Predicates and variables are numbered from the root down, and sets of predicates are bits."""

    __slots__ = ("branches", "heads", "labels", "names", "parents", "places")

    def __init__(self, predicates: Sequence[Predicate], root: Var | None = None) -> None:
        self.labels: list[Label] = []
        self.places: list[tuple[int, ...]] = []  # the variables of each predicate
        self.heads: list[int] = []  # the variable that each predicate is a branch of
        self.parents: list[int] = []  # its first sibling, else the predicate above it, else -1
        self.branches: list[list[int]] = []  # the predicates of each variable
        self.names: dict[Var, int] = {}  # the number of each variable
        waiting = {p: [x for x in p if type(x) is Var] for p in predicates}
        starting: dict[Var, list[Predicate]] = {}
        for predicate, names in waiting.items():
            starting.setdefault(names[0], []).append(predicate)
        for group in starting.values():
            if len(group) > 1:
                group.sort(key=lambda p: (len(waiting[p]), repr(label_of(p))))

        def add(predicate: Predicate, names: list[Var], head: int, parent: int) -> None:
            new = [name for name in dict.fromkeys(names) if name not in self.names]
            for name in new:
                self.names[name] = len(self.branches)
                self.branches.append([])
            siblings, number = self.branches[head], len(self.labels)
            self.labels.append(label_of(predicate))
            self.places.append(tuple([self.names[name] for name in names]))
            self.heads.append(head)
            self.parents.append(siblings[0] if siblings else parent)
            siblings.append(number)
            for name in new:
                for below in starting.get(name, ()):
                    if below in waiting:
                        add(below, waiting.pop(below), self.names[name], number)

        root = root if root in starting else _root(waiting)
        self.names[root] = 0
        self.branches.append([])
        for predicate in starting[root]:
            add(predicate, waiting.pop(predicate), 0, -1)
        while waiting:  # the rest cannot be reached from the root, so each is hung where it touches
            touching = ((p, x) for p, names in waiting.items() for x in names if x in self.names)
            if found := next(touching, None):
                head = self.names[found[1]]
                parent = next(i for i, names in enumerate(self.places) if head in names)
                add(found[0], waiting.pop(found[0]), head, parent)
            else:
                other = _root(waiting)
                add((ALSO, root, other), [root, other], 0, -1)

    def dependents(self, predicate: int) -> list[int]:
        head = self.heads[predicate]
        return [name for name in self.places[predicate] if name != head]

    def place_of(self, predicate: int) -> tuple[Label, int] | None:
        """The label above a first branch, and which argument of that label it fills."""
        parent, head = self.parents[predicate], self.heads[predicate]
        if parent < 0 or self.heads[parent] == head:
            return None
        return self.labels[parent], self.places[parent].index(head)

    def is_leaf(self, predicate: int) -> bool:
        return len(self.places[predicate]) == 1

    def predicates(self, names: Sequence[Var]) -> list[Predicate]:
        """The meaning again, with these names for its variables."""
        found = []
        for label, places in zip(self.labels, self.places, strict=True):
            given = iter(places)
            found.append(tuple([names[next(given)] if x is None else x for x in label]))
        return found


def _root(predicates: Mapping[Predicate, list[Var]]) -> Var:
    """The first variable that nothing depends on."""
    dependents = {name for names in predicates.values() for name in names[1:]}
    firsts = [names[0] for names in predicates.values()]
    return next((name for name in firsts if name not in dependents), firsts[0])


def graphs_of(meanings: Sequence[Sequence[Predicate]]) -> list[RootedGraph]:
    tops = [m.tops[0] if isinstance(m, Graphs) and m.tops else None for m in meanings]
    return [*map(RootedGraph, _with_free_constants(meanings), tops)]


def _with_free_constants(meanings: Sequence[Sequence[Predicate]]) -> list[list[Predicate]]:
    """The meanings, where each constant that a word may stand for has a predicate of its own.

    `(bind color ?x red)` stays whole, since `red` decides all the rest of it and occurs in no other
    predicate. `(move robot kitchen)` becomes `(move ?a ?b) (IS ?a robot) (IS ?b kitchen)`.
    """
    shapes: dict[Hashable, dict[Label, None]] = {}
    homes: dict[Term | None, set[Term | None]] = {}  # the predicates that each constant occurs in
    for label in {label_of(p): None for meaning in meanings for p in meaning}:
        shapes.setdefault((label[0], *(x is None for x in label)), {})[label] = None
        for constant in label[1:]:
            homes.setdefault(constant, set()).add(label[0])
    taken_apart: set[Label] = set()
    for labels in shapes.values():
        columns = [set(column) for column in zip(*labels, strict=True)][1:]
        constants = [x for column in columns for x in column if x is not None]
        decided = any(len(column) == len(labels) for column in columns)
        if {None} not in columns or not decided or any(len(homes[x]) > 1 for x in constants):
            taken_apart.update(labels if constants or not columns else ())

    def freed(meaning: Sequence[Predicate]) -> Iterator[Predicate]:
        names: dict[Term, Var] = {}
        for predicate in meaning:
            if not taken_apart or label_of(predicate) not in taken_apart:
                yield predicate
            elif len(predicate) == 1:
                yield IS, fresh("x"), predicate, ()
            else:
                given = [
                    x if type(x) is Var else names.setdefault(x, fresh("x")) for x in predicate[1:]
                ]
                yield predicate[0], *given
        yield from ((IS, name, constant) for constant, name in names.items())

    return [[*freed(meaning)] for meaning in meanings]


class VariableTypes:
    """Two places in predicates have one type if some variable stands in both.

    `given` has, for each graph, the types that are known already. Places of one such type are
    joined too, and the commonest known type among them gives its name. The places are kept in
    a union-find structure.
    """

    def __init__(
        self, graphs: Sequence[RootedGraph], given: Sequence[Mapping[Var, str] | None]
    ) -> None:
        self._leaders: dict[Hashable, Hashable] = {}
        joined: dict[tuple[Hashable, Hashable], None] = {}
        for graph, named in zip(graphs, given, strict=True):
            first: dict[int, Hashable] = {
                graph.names[x]: name for x, name in (named or {}).items() if x in graph.names
            }
            for label, places in zip(graph.labels, graph.places, strict=True):
                for i, name in enumerate(places if label[0] != ALSO else ()):
                    joined[first.setdefault(name, (label, i)), (label, i)] = None
        for one, other in joined:
            self._leaders[self._leader(other)] = self._leader(one)
        known = Counter(name for named in given for name in (named or {}).values())
        self._names = {self._leader(name): name for name, _ in reversed(known.most_common())}
        self._of: dict[Hashable, str] = {}
        for _, place in joined:
            leader = self._leader(place)
            self._of[place] = self._names.setdefault(leader, f"type {len(self._names)}")

    def _leader(self, place: Hashable) -> Hashable:
        while (leader := self._leaders.setdefault(place, place)) != place:
            self._leaders[place] = self._leaders[leader]
            place = self._leaders[place]
        return place

    def of(self, graph: RootedGraph) -> list[str]:
        """The type of each variable of a graph."""
        types = [""] * len(graph.branches)
        for label, places in zip(graph.labels, graph.places, strict=True):
            for i, name in enumerate(places if label[0] != ALSO else ()):
                types[name] = self._of[label, i]
        return types
