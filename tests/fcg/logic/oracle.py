"""Robinson's unification over cons cells, slow and plain. It shares no code with the engine."""

from itertools import permutations
from typing import NamedTuple

from fcg.logic import Dotted, Var


class Cons(NamedTuple):
    head: object
    tail: object


def cells(term):
    if not isinstance(term, tuple):
        return term
    items, result = (term.items, cells(term.tail)) if type(term) is Dotted else (term, None)
    for item in reversed(items):
        result = Cons(cells(item), result)
    return result


def replace(term, variable, value):
    if type(term) is Cons:
        return Cons(*(replace(part, variable, value) for part in term))
    return value if term is variable else term


def contains(term, variable):
    return any(contains(p, variable) for p in term) if type(term) is Cons else term is variable


def solve(equations, answer):
    """`[answer]` under the most general solution of the equations, or `[]`."""
    if not equations:
        return [answer]
    (a, b), *rest = equations
    if type(a) is Cons and type(b) is Cons:
        return solve([*zip(a, b, strict=True), *rest], answer)
    if type(a) is type(b) and a == b:
        return solve(rest, answer)
    if type(a) is not Var:
        a, b = b, a
    if type(a) is not Var or contains(b, a):
        return []
    return solve([(replace(x, a, b), replace(y, a, b)) for x, y in rest], replace(answer, a, b))


def canonical(term, names=None):
    """Cons cells with their variables numbered, so that variants are equal."""
    names = {} if names is None else names
    if type(term) is Cons:
        return [canonical(part, names) for part in term]
    return names.setdefault(term, len(names)) if type(term) is Var else (type(term), term)


def unified(one, other, answer):
    return [canonical(t) for t in solve([(cells(one), cells(other))], cells(answer))]


def matched(patterns, elements, answer):
    choices = permutations(elements, len(patterns))
    return [found for chosen in choices for found in unified(tuple(patterns), chosen, answer)]
