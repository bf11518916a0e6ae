"""Networks: unordered lists of predicates, joined by the variables that they share.

>>> x, y = Var("x"), Var("y")
>>> equivalent([("dog", x), ("sees", x, y)], [("sees", y, x), ("dog", y)])
True
>>> equivalent([("dog", x), ("sees", x, y)], [("sees", y, x), ("dog", x)])
False

Equivalence is graph isomorphism. It is decided by colour refinement (Weisfeiler and Leman 1968):
each variable is coloured by the predicates around it, until the colours settle. Where two variables
still share a colour, each way to pair them is tried.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from fcg.logic.terms import (
    Bindings,
    Predicate,
    Term,
    Var,
    leaves,
    rename,
    show,
    substitute,
    variables,
)


class Network(tuple[Predicate, ...]):
    """A tuple of predicates that prints as an s-expression."""

    __slots__ = ()

    def __repr__(self) -> str:
        return show(self)


# A predicate, and the indexes of those in a network that it can stand for.
Shortcut: TypeAlias = tuple[Predicate, Iterable[int]]


class Lattice(Network):
    """A network that can be put in other ways too, as a text can be cut into other tokens."""

    __slots__ = ()

    def shortcuts(self, names: Container[Term]) -> Iterable[Shortcut]:
        """Further predicates, each with the indexes of those that it may be formulated in place of.

        Only the predicates with these `names` are of any use.
        """
        return ()


def tidy(predicates: Iterable[Term], bindings: Bindings) -> Network:
    """The predicates under `bindings`, with distinct variables given distinct, stable names.

    A grammar may put an atom where a predicate belongs. It becomes a predicate without arguments.

    >>> from fcg.logic import fresh
    >>> x, other_x = Var("x"), fresh("x")
    >>> tidy([("sees", x, other_x), "past", ("dog", Var("y"))], {Var("y"): x})
    ((sees ?x-1 ?x-2) (past) (dog ?x-1))
    """
    names: dict[Var, Term] = {}
    counts: dict[str, int] = {}

    def tidied(term: Term) -> Term:
        term = substitute(term, bindings)
        for variable in variables(term):
            if variable not in names:
                counts[variable.name] = count = counts.get(variable.name, 0) + 1
                names[variable] = _numbered(variable.name, count)
        return rename(term, names)

    tidied_predicates: list[Predicate] = []
    for predicate in predicates:
        if type(predicate) is not tuple:
            term = tidied(predicate)
            tidied_predicates.append(term if isinstance(term, tuple) else (term,))
            continue
        # Every comprehension ends here, so flat predicates are done without a call for each item.
        items = []
        for item in predicate:
            if type(item) is not str:
                while type(item) is Var and item in bindings:
                    item = bindings[item]
                if type(item) is not Var:
                    item = tidied(item)
                elif item in names:
                    item = names[item]
                else:
                    counts[item.name] = count = counts.get(item.name, 0) + 1
                    names[item] = item = _numbered(item.name, count)
            items.append(item)
        tidied_predicates.append(tuple(items))
    return Network(tidied_predicates)


@lru_cache(maxsize=4096)
def _numbered(name: str, count: int) -> Var:
    return Var(f"{name}-{count}")


def connected(predicates: Sequence[Term]) -> bool:
    """Whether shared top-level variables join the predicates into exactly one piece."""
    pieces: list[set[Var]] = []
    for predicate in predicates:
        arguments = predicate if type(predicate) is tuple else ()
        piece = {argument for argument in arguments if type(argument) is Var}
        apart = [other for other in pieces if piece.isdisjoint(other)]
        pieces = [*apart, piece.union(*(p for p in pieces if not piece.isdisjoint(p)))]
    return len(pieces) == 1


class _Graph:
    """A network as shapes (its predicates less the variables) and the variables in each."""

    def __init__(self, predicates: Sequence[Term]) -> None:
        blanks = dict.fromkeys(variables(tuple(predicates)), Var("_"))
        self.colours = dict.fromkeys(blanks, 0)
        self.shapes = [rename(predicate, blanks) for predicate in predicates]
        self.places = [[x for x in leaves(p) if type(x) is Var] for p in predicates]

    def rows(self, colours: dict[Var, int]) -> list[tuple[Term, tuple[int, ...]]]:
        return [
            (shape, tuple([colours[variable] for variable in places]))
            for shape, places in zip(self.shapes, self.places, strict=True)
        ]

    def refine(self, colours: dict[Var, int]) -> dict[Var, int]:
        """Recolours each variable by its surroundings, until that tells no more of them apart."""
        while True:
            around: dict[Var, list[int]] = {variable: [] for variable in colours}
            for row, places in zip(self.rows(colours), self.places, strict=True):
                for i, variable in enumerate(places):
                    around[variable].append(hash((row, i)))
            refined = {v: hash((colours[v], *sorted(around[v]))) for v in colours}
            if len(set(refined.values())) == len(set(colours.values())):
                return refined
            colours = refined


def fingerprint(predicates: Sequence[Term]) -> int:
    """A hash that equivalent networks share, within one process."""
    graph = _Graph(predicates)
    return hash(tuple(sorted(map(hash, graph.rows(graph.refine(graph.colours))))))


def equivalent(one: Sequence[Term], other: Sequence[Term]) -> bool:
    """Whether two networks differ only in the names of variables and the order of predicates."""
    a, b = _Graph(one), _Graph(other)
    stack = [(a.colours, b.colours)]
    while stack:
        left, right = stack.pop()
        left, right = a.refine(left), b.refine(right)
        sizes = Counter(left.values())
        if sizes != Counter(right.values()) or Counter(a.rows(left)) != Counter(b.rows(right)):
            continue
        tied = next((v for v in left if sizes[left[v]] > 1), None)
        if tied is None:
            return True
        apart = hash((left[tied], "apart"))
        stack += [
            ({**left, tied: apart}, {**right, v: apart}) for v in right if right[v] == left[tied]
        ]
    return False
