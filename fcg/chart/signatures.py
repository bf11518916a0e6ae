"""What locks can see of a unit. Units with one signature are interchangeable.

    the unit        np#7  (cat np) (args (?x-3)) (left the@1) (right man@2) (meaning ...)
    its signature         (cat np) (args (?0))   (left FIRST) (right LAST)

Features that no lock tests are left out, variables are numbered, and the names of tokens and units
give way to placeholders. So a signature holds nothing of where in which input its unit stands.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, final

from fcg.compiler.pools import nested
from fcg.errors import GrammarError
from fcg.logic import Dotted, Linked, Term, Var, fresh, rename
from fcg.patterns import Path
from fcg.structure import Features, Mark

MADE_UP = "\0"  # starts the names that the combiner gives to tokens and units
FIRST, LAST = fresh("first"), fresh("last")  # a unit's first and last token, or its offsets
MAX_NESTING = 40  # a feature that is nested deeper is probably growing without end


class Unpackable(GrammarError):
    """The grammar does something to this input that the chart cannot follow exactly."""


class Description(NamedTuple):
    name: Term
    features: tuple[tuple[str | Mark, Term], ...]
    variables: int  # how many it holds
    names: int  # how many names of tokens and units it holds, besides FIRST and LAST
    single: bool = False  # its first token is also its last, and is FIRST wherever it stands
    has_output: bool = False  # it holds form or meaning that a later merge could unify with
    refined: bool = False  # a refinement has changed it
    gapped: bool = False  # there is a hole in it


@final
class Signature:
    """A description that the combiner has interned, so that it is hashed by identity."""

    __slots__ = ("description", "gapped", "values")

    def __init__(self, description: Description) -> None:
        self.description = description
        self.gapped = description.gapped
        self.values = dict(description.features)

    def __repr__(self) -> str:
        return f"<Signature {self.values}>"

    def unit(self, tag: int, first: Term, last: Term) -> tuple[Term, Features]:
        """A unit with this signature, which shares no name or variable with those of other tags."""
        name, features, variables, names, *_ = self.description
        values: dict[Var, Term] = {FIRST: first, LAST: last}
        for i in range(variables):
            values[_variable(i)] = fresh("v")
        for i in range(names):
            values[_name(i)] = f"{MADE_UP}{tag}.{i}"
        return rename(name, values), {f: rename(value, values) for f, value in features}

    def atoms(self, path: Path, linked: Linked) -> Sequence[Term] | None:
        """What a feature may hold, or None if it may still become anything."""
        found = [self.values[path[0]]] if path[0] in self.values else []
        for name in path[1:]:
            found = [inner for outer in found for inner in nested(outer, name, linked)]
        return None if any(map(is_open, found)) else found


# A hole fits every slot, and takes on what the slot asks for.
HOLE = Signature(Description("", (), 0, 0, gapped=True))


@cache
def _variable(number: int) -> Var:
    return fresh(f"v{number}")


@cache
def _name(number: int) -> Var:
    return fresh(f"{MADE_UP}{number}")


def is_open(term: Term) -> bool:
    """Whether a term in a signature is a variable, and not a placeholder for a name."""
    return type(term) is Var and term not in (FIRST, LAST) and not term.name.startswith(MADE_UP)


def describe(
    name: Term, features: Iterable[tuple[str | Mark, Term]], first: Term, last: Term
) -> Description:
    """The description of a unit whose values are resolved."""
    placeholders: dict[Term, Term] = {last: LAST, first: FIRST}
    counts = [0, 0]

    def convert(term: Term, room: int) -> Term:
        if isinstance(term, tuple):
            if not room:
                raise Unpackable("a feature grows without end")
            items = [convert(item, room - 1) for item in term]
            return Dotted._make(items) if type(term) is Dotted else tuple(items)
        variable = type(term) is Var
        if not variable and not (type(term) is str and term.startswith(MADE_UP)):
            return term
        if term not in placeholders:
            placeholders[term] = (_variable if variable else _name)(counts[not variable])
            counts[not variable] += 1
        return placeholders[term]

    own = convert(name, 0)
    ordered = sorted(features, key=lambda feature: str(feature[0]))
    converted = tuple([(feature, convert(value, MAX_NESTING)) for feature, value in ordered])
    return Description(own, converted, counts[0], counts[1], first == last)
