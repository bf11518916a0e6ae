"""Terms: symbols (`str`), strings (`Text`), numbers, variables (`Var`) and lists (`tuple`).

Every term is hashable, and `==` on terms is structural identity.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias, final, overload

from fcg.errors import InputError, Runaway

MAX_DEPTH = 200
# A few bindings, each of which has the next one twice, can stand for a term of any size.
MAX_SUBSTITUTED = 1_000_000


@final
class Var:
    """A logic variable. `Var("x")` is always the same `?x`; `fresh` makes an unrelated one."""

    __slots__ = ("name",)
    name: str

    def __new__(cls, name: str) -> Var:
        name = name.removeprefix("?")
        return _NAMED.get(name) or _NAMED.setdefault(name, fresh(name))

    def __reduce__(self) -> tuple[Callable[[str], Var], tuple[str]]:
        return (Var if _NAMED.get(self.name) is self else fresh), (self.name,)

    def __repr__(self) -> str:
        return "?" + self.name


# Interning lets variables hash and compare by identity, which costs no Python call.
_NAMED: dict[str, Var] = {}


def fresh(name: str) -> Var:
    """A variable that equals no other, whatever its name."""
    variable = object.__new__(Var)
    variable.name = name
    return variable


@final
class Text(str):
    """A string, as opposed to a symbol. It holds its own quotes, so it never equals one."""

    __slots__ = ()

    def __new__(cls, value: str) -> Text:
        return str.__new__(cls, f'"{value}"')

    def __getnewargs__(self) -> tuple[str]:
        return (self.value,)

    def __repr__(self) -> str:
        return f"Text({self.value!r})"

    @property
    def value(self) -> str:
        return self[1:-1]


@final
class Real(float):
    """A decimal number. As in Lisp, 3.0 differs from 3."""

    __slots__ = ()
    __hash__ = float.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and float.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


@final
class Dotted(NamedTuple):
    """A list with an open or improper tail: `(a b . ?rest)`. Build one with `dotted`."""

    items: tuple[Term, ...]
    tail: Term

    def __hash__(self) -> int:
        return tuple.__hash__(self)

    def __eq__(self, other: object) -> bool:
        return type(other) is Dotted and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


# Code tells the kinds apart by exact type, since a `Text` is also a `str` and a `Dotted` a `tuple`.
Atom: TypeAlias = str | Text | int | Real
Term: TypeAlias = Atom | Var | Dotted | tuple["Term", ...]
Predicate: TypeAlias = tuple[Term, ...]  # a name and its arguments: `("dog", Var("x"))`
Bindings: TypeAlias = dict[Var, Term]


def dotted(items: tuple[Term, ...], tail: Term) -> Term:
    """`items` followed by `tail`, as a plain list whenever the tail is one."""
    if type(tail) is tuple:
        return items + tail
    if type(tail) is Dotted:
        return Dotted(items + tail.items, tail.tail)
    return Dotted(items, tail) if items else tail


def too_deep() -> InputError:
    return InputError(f"a term is nested more than {MAX_DEPTH} deep")


def check_depth(term: object) -> None:
    """Refuses a term that is too deep to be hashed, compared or printed safely."""
    level = [term]
    for _ in range(MAX_DEPTH + 1):
        level = [item for part in level if isinstance(part, tuple | list) for item in part]
        if not level:
            return
    raise too_deep()


def to_term(value: object) -> Term:
    """A Python value as a term: a list is a tuple, "?x" a variable, and a float a `Real`."""

    def convert(value: object) -> Term:
        if type(value) is Dotted:
            return dotted(tuple(map(convert, value.items)), convert(value.tail))
        if isinstance(value, tuple | list):
            return tuple(map(convert, value))
        if type(value) is str:
            return Var(value) if value.startswith("?") and len(value) > 1 else value
        if type(value) is Var or type(value) is Text or type(value) is int:
            return value
        if isinstance(value, float):
            return Real(value)
        raise InputError(f"a term is made of lists, strings and numbers, not of {value!r}")

    check_depth(value)
    return convert(value)


def leaves(term: Term) -> Iterator[Atom | Var]:
    """The atoms and variables of a term, left to right, with repeats."""
    stack = [term]
    while stack:
        term = stack.pop()
        if isinstance(term, tuple):
            stack.extend(reversed(term))
        else:
            yield term


def variables(term: Term) -> list[Var]:
    """The distinct variables of a term, in order of first occurrence."""
    return list({leaf: None for leaf in leaves(term) if type(leaf) is Var})


@overload
def substitute(term: tuple[Predicate, ...], bindings: Bindings) -> tuple[Predicate, ...]: ...
@overload
def substitute(term: tuple[Term, ...], bindings: Bindings) -> tuple[Term, ...]: ...
@overload
def substitute(term: Term, bindings: Bindings) -> Term: ...
@overload
def substitute(term: None, bindings: Bindings) -> None: ...
def substitute(term: Term | None, bindings: Bindings) -> Term | None:
    """The term with every bound variable replaced, to any depth."""
    while type(term) is Var:
        if term not in bindings:
            return term
        term = bindings[term]
    if not isinstance(term, tuple):
        return term
    try:
        return _substitute(term, bindings, [MAX_SUBSTITUTED])
    except RecursionError:  # unlike counting the depth, this costs nothing until it happens
        raise too_deep() from None


def _substitute(term: tuple[Term, ...], bindings: Bindings, room: list[int]) -> Term:
    room[0] -= len(term)
    if room[0] < 0:
        raise Runaway
    items = list(term)
    for i, item in enumerate(term):
        if type(item) is not str:
            while type(item) is Var and item in bindings:
                item = bindings[item]
            items[i] = _substitute(item, bindings, room) if isinstance(item, tuple) else item
    return dotted(*items) if type(term) is Dotted else tuple(items)  # type: ignore[arg-type]


@overload
def rename(term: tuple[Predicate, ...], names: Mapping[Var, Term]) -> tuple[Predicate, ...]: ...
@overload
def rename(term: tuple[Term, ...], names: Mapping[Var, Term]) -> tuple[Term, ...]: ...
@overload
def rename(term: Term, names: Mapping[Var, Term]) -> Term: ...
def rename(term: Term, names: Mapping[Var, Term]) -> Term:
    """The term with its variables replaced in one step, so `names` may swap two of them."""
    if type(term) is Var:
        return names.get(term, term)
    if not isinstance(term, tuple):
        return term
    try:
        if type(term) is Dotted:
            return dotted(rename(term.items, names), rename(term.tail, names))
        items = list(term)
        for i, item in enumerate(term):
            if type(item) is Var:
                items[i] = names.get(item, item)
            elif isinstance(item, tuple):
                items[i] = rename(item, names)
    except RecursionError:
        raise too_deep() from None
    return tuple(items)


NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?|[0-9]*\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_PLAIN = re.compile(r"""[^\s()";'`,|\\:#?][^\s()";'`,|\\:]*""")


def invert_case(name: str) -> str:
    """Between bars case counts, and Lisp folds upwards where we fold down: `|A|` is our `a`."""
    return name.swapcase() if name.isascii() and (name.isupper() or name.islower()) else name


def _show_name(name: str, prefix: str = "") -> str:
    plain = _PLAIN.fullmatch(name) and name == name.lower() and name.strip(".")
    if plain and (prefix or not (name == "nil" or NUMBER.fullmatch(name))):
        return prefix + name
    escaped = invert_case(name).replace("\\", "\\\\").replace("|", "\\|")
    return f"{prefix}|{escaped}|"


def show(term: Term) -> str:
    """The term as an s-expression that reads back as an equal term."""
    if type(term) is Var:
        return _show_name(term.name, "?")
    if type(term) is Text:
        return '"' + term.value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if type(term) is Dotted:
        return f"{show(term.items)[:-1]} . {show(term.tail)})"
    if isinstance(term, tuple):
        try:
            return "(" + " ".join(map(show, term)) + ")"
        except RecursionError:
            raise too_deep() from None
    return _show_name(term) if isinstance(term, str) else repr(term)
