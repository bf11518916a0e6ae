"""Conjunctive queries over a set of facts.

>>> x, y = Var("x"), Var("y")
>>> facts = Facts([("parent", "ann", "bob"), ("parent", "bob", "cy")])
>>> list(facts.query([("parent", "ann", x), ("parent", x, y)]))
[{?x: 'bob', ?y: 'cy'}]
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, MutableSet, Sequence
from itertools import chain

from fcg.errors import InputError
from fcg.logic.terms import (
    Atom,
    Bindings,
    Predicate,
    Term,
    Var,
    check_depth,
    fresh,
    rename,
    show,
    substitute,
    variables,
)
from fcg.logic.unification import unify, walk

# A fact is filed under (length, place, atom) for each atom in it, with None for any other item.
_Filing = tuple[int, int, Atom | None]


class Facts(MutableSet[Predicate]):
    """A set of predicates, indexed on every place. A variable in a fact stands for anything."""

    def __init__(self, facts: Iterable[Predicate] = ()) -> None:
        self._facts: dict[Predicate, list[Var]] = {}
        self._index: dict[_Filing, dict[Predicate, None]] = {}
        for fact in facts:
            self.add(fact)

    def __contains__(self, fact: object) -> bool:
        return fact in self._facts

    def __iter__(self) -> Iterator[Predicate]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)

    def add(self, value: Predicate) -> None:
        _check(value)
        self._facts[value] = variables(value)
        for key in _keys(value, {}):
            self._index.setdefault(key, {})[value] = None

    def discard(self, value: Predicate) -> None:
        if self._facts.pop(value, None) is not None:
            for key in _keys(value, {}):
                del self._index[key][value]
                if not self._index[key]:
                    del self._index[key]

    def query(self, goals: Iterable[Predicate]) -> Iterator[Bindings]:
        """The values of the goals' variables, for each way to satisfy all of them, lazily.

        Two goals may use the same fact. Do not change the facts while a query is under way.
        """
        goals = tuple(goals)
        for goal in goals:
            _check(goal)
        return self._answers(goals)

    def _answers(self, goals: tuple[Predicate, ...]) -> Iterator[Bindings]:
        asked = variables(goals)
        stack: list[Iterator[tuple[Sequence[Predicate], Bindings]]] = [iter([(goals, {})])]
        while stack:
            if (state := next(stack[-1], None)) is None:
                stack.pop()
            elif state[0]:
                stack.append(self._steps(*state))
            else:
                yield {v: substitute(v, state[1]) for v in asked if v in state[1]}

    def _steps(
        self, goals: Sequence[Predicate], bindings: Bindings
    ) -> Iterator[tuple[Sequence[Predicate], Bindings]]:
        """Each way to satisfy the goal that has the fewest candidates, with the goals left."""
        options = [self._candidates(goal, bindings) for goal in goals]
        i = min(range(len(goals)), key=lambda i: _size(options[i]))
        rest = (*goals[:i], *goals[i + 1 :])
        for fact in chain(*options[i]):
            if own := self._facts[fact]:
                fact = rename(fact, {variable: fresh(variable.name) for variable in own})
            if (extended := unify(fact, goals[i], bindings)) is not None:
                yield rest, extended

    def _candidates(self, goal: Predicate, bindings: Bindings) -> list[Collection[Predicate]]:
        index = self._index
        options: list[list[Collection[Predicate]]] = [
            [index.get((length, place, atom), ()), index.get((length, place, None), ())]
            for length, place, atom in _keys(goal, bindings)
            if atom is not None
        ]
        return min(options, key=_size, default=[self._facts])


def query(goals: Iterable[Predicate], facts: Iterable[Predicate]) -> Iterator[Bindings]:
    """As `Facts.query`. Pass a `Facts` to index the facts once for many queries."""
    return (facts if isinstance(facts, Facts) else Facts(facts)).query(goals)


def _size(parts: list[Collection[Predicate]]) -> int:
    return sum(map(len, parts))


def _keys(predicate: Predicate, bindings: Bindings) -> Iterator[_Filing]:
    for place, item in enumerate(predicate):
        item = walk(item, bindings)
        yield len(predicate), place, None if isinstance(item, Var | tuple) else item


def _check(predicate: Term) -> None:
    check_depth(predicate)
    if type(predicate) is not tuple or not predicate:
        raise InputError(f'expected a tuple such as ("dog", "rex"), found {show(predicate)}')
