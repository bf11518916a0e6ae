"""Terms as the values that they are in Prolog: atoms, strings, numbers, lists and variables.

Janus alone returns strings as atoms, and refuses variables and compounds. It also drops a dict's
tag. So all of these are tagged.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from fcg.errors import InputError
from fcg.logic.terms import MAX_DEPTH, Dotted, Real, Term, Text, Var, dotted, too_deep


@dataclass(frozen=True)
class Compound:
    """A Prolog term such as `date(1815, 12, 10)`, which is not the list of its parts."""

    name: str
    arguments: tuple[Value, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(spell, self.arguments))})"


class Dict(Compound):
    """A dict such as `point{x: 1}`: its tag, or "_" for none, and its (key, value) pairs."""

    arguments: tuple[tuple[Value, Value], ...]

    def __str__(self) -> str:
        pairs = (f"{spell(key)}: {spell(value)}" for key, value in self.arguments)
        return f"{self.name}{{{', '.join(pairs)}}}"


# Prolog has more kinds of value than there are kinds of term.
Value: TypeAlias = Term | Compound | Fraction | tuple["Value", ...]


def spell(value: Value) -> str:
    if type(value) is tuple:
        return "[" + ", ".join(map(spell, value)) + "]"
    return value.value if type(value) is Text else str(value)


def encode(term: object) -> object:
    numbers: dict[Var, int] = {}

    def convert(term: object, room: int) -> object:
        if room < 0:
            raise too_deep()
        match term:
            case Var():
                return "variable", numbers.setdefault(term, len(numbers))
            case Text():
                return "string", term.value
            case Dict():
                return "dict", term.name, convert(term.arguments, room)
            case Compound():
                return "compound", term.name, convert(term.arguments, room)
            case Dotted():
                return "dotted", convert(term.items, room), convert(term.tail, room - 1)
            case tuple() | list():
                return [convert(item, room - 1) for item in term]
            case str() | int() | float() | Fraction():
                return term
        raise InputError(f"Prolog cannot be given a {type(term).__name__}")

    return convert(term, MAX_DEPTH)


def decode(data: Any) -> Any:
    """A `Value`. Which kind it is depends on the query, so only the caller can know."""
    match data:
        case list():
            return tuple(map(decode, data))
        case ("variable", number):
            return Var(f"v{number}")
        case ("string", text):
            return Text(text)
        case ("compound", name, arguments):
            return Compound(name, decode(arguments))
        case ("dict", tag, pairs):
            return Dict(tag, decode(pairs))
        case ("dotted", items, tail):
            return dotted(decode(items), decode(tail))
    return Real(data) if type(data) is float else data
