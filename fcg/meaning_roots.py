"""A meaning to formulate as facts in root, and what becomes of its variables.

Two variables are two things, so the first search takes each for a constant of its own:

    given        (sees ?x ?y) (number ?x ?n)
    first root   (number x#0 n#0) (sees x#0 y#0)

A variable may also stand for a value that is left open, as `?n` does here. If the grammar could
fill one in, a second search follows, with real variables. It keeps only the solutions that the
first could not find.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fcg.compiler.index import Index
from fcg.compiler.plan import Plan
from fcg.extensions import GoalTest
from fcg.logic import Predicate, Shortcut, Term, Var, fresh, leaves, rename, variables, walk
from fcg.node import Node
from fcg.root import Root


def meaning_roots(
    meaning: tuple[Predicate, ...], index: Index, shortcuts: Sequence[Shortcut] = ()
) -> Iterator[tuple[Root, GoalTest | None]]:
    """The input for each search, and the test that its solutions must pass.

    The predicates are sorted, so that the order in which they are given changes nothing.
    """
    constants: dict[Var, Term] = {}
    taken: dict[str, int] = {}
    frozen, symbols_only = [], True
    for predicate in (*meaning, *(predicate for predicate, _ in shortcuts)):
        items = []
        for item in predicate:
            if type(item) is not str:
                for variable in (item,) if type(item) is Var else variables(item):
                    if variable not in constants:
                        taken[variable.name] = number = taken.get(variable.name, -1) + 1
                        constants[variable] = f"{variable.name}#{number}"
                item = constants[item] if type(item) is Var else rename(item, constants)
                symbols_only = symbols_only and isinstance(item, str)
            items.append(item)
        frozen.append(tuple(items))
    keys = frozen if symbols_only else [*map(repr, frozen)]
    order = sorted(range(len(meaning)), key=keys.__getitem__)
    facts = [(1 << place, frozen[i]) for place, i in enumerate(order)]
    if shortcuts:
        masks = {i: 1 << place for place, i in enumerate(order)}
        for (_, replaced), predicate in zip(shortcuts, frozen[len(meaning) :], strict=True):
            facts.append((sum([masks[i] for i in replaced]), predicate))
    yield Root({"meaning": facts}, len(meaning)), None

    distinct = index.settings.distinct_variables
    if not constants or distinct:
        return
    given = {x for p in meaning for x in leaves(p[1:]) if type(x) is not Var}
    if distinct is None and not given and not _fills_variables(index):
        return
    real: dict[Var, Term] = {variable: fresh(variable.name) for variable in constants}

    def binds_a_variable(node: Node) -> bool:
        values = [walk(variable, node.structure.bindings) for variable in real.values()]
        things = [value for value in values if type(value) is Var or value in given]
        if len(set(things)) < len(things):
            return distinct is False
        return any(type(value) is not Var for value in values)

    yield Root.of({"meaning": rename(tuple([meaning[i] for i in order]), real)}), binds_a_variable


def _fills_variables(index: Index) -> bool:
    """Whether a variable of a meaning can get into a feature in which some lock has an atom."""
    shared: list[set[Term]] = []
    filled: set[Term] = set()
    for survey in index.surveys.values():
        features: dict[Term, set[Term]] = {}
        for feature, leaf in _places(survey.plan):
            if type(leaf) is Var:
                features.setdefault(leaf, set()).add(feature)
            else:
                filled.add(feature)
        shared += features.values()
    reached: set[Term] = {"meaning"}
    while more := set().union(*[group for group in shared if group & reached]) - reached:
        reached |= more
    return not reached.isdisjoint(filled)


def _places(plan: Plan) -> Iterator[tuple[Term, Term]]:
    """Each atom and variable with its innermost feature. The names of predicates do not count."""
    features = [(step.feature, step.pattern) for step in plan.steps if step.kind == "feature"]
    for feature, pattern in features + [(merge.feature, merge.pattern) for merge in plan.merges]:
        if feature not in ("meaning", "form"):
            yield from ((path[-1], leaf) for path, leaf in pattern.places((feature,)))
    for fact in plan.facts:
        yield from ((fact.feature, leaf) for leaf in leaves(fact.term[1:]))
