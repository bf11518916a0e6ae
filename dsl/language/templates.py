"""Templates: forms with holes, filled in by substitution alone.

In a body, `$name` is an argument, `$@name` splices a list in, `${name}` puts its text into a
symbol or string, and `(for-each name (values) body...)` repeats the body in place.

>>> from dsl.reader import read
>>> definition, call = read('''
...     (def-template noun (name &rest words) (for-each w $words (entry ${name}-cxn $w)))
...     (noun dog "dog" "hound")''')
>>> print(*map(show, Template.read(definition).expand(call[1:], Allowance())))
(entry dog-cxn "dog") (entry dog-cxn "hound")
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dsl.language.cells import CellText, is_table
from fcg import GrammarError
from fcg.logic import Dotted, Term, Text, Var, dotted, show

HOLE = re.compile(r"\$\{([^}]*)\}")
MAX_DEPTH = 200
MAX_TEXT = 10_000


class Allowance:
    """How many more terms expansion may make. It stops templates that multiply without end."""

    def __init__(self) -> None:
        self.left = 2_000_000

    def earn(self, characters: int) -> None:
        """A longer source may make a larger grammar."""
        self.left += 50 * characters

    def spend(self, terms: int) -> None:
        self.left -= terms
        if self.left < 0:
            raise GrammarError("templates expand to far more than a grammar of this size can need")


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    parameters: tuple[str, ...]
    body: tuple[Term, ...]

    @classmethod
    def read(cls, form: Term) -> Template:
        match form:
            case (_, str() as name, tuple() as parameters, *body) if type(parameters) is tuple:
                if (
                    all(type(p) is str for p in parameters)
                    and "&rest" not in parameters[:-2] + parameters[-1:]
                ):
                    return cls(name, tuple(map(str, parameters)), tuple(body))
        raise GrammarError("expected (def-template NAME (PARAMETER... [&rest PARAMETER]) FORM...)")

    def expand(self, arguments: Sequence[Term], allowance: Allowance) -> list[Term]:
        names, values = list(self.parameters), list(arguments)
        if "&rest" in names:
            names.remove("&rest")
            values[len(names) - 1 :] = [tuple(values[len(names) - 1 :])]
        if len(names) != len(values):
            call = show((self.name, *self.parameters))
            raise GrammarError(f"expected {call}, but {len(arguments)} arguments are given")
        return fill(self.body, dict(zip(names, values, strict=True)), allowance)


def fill(forms: Iterable[Term], values: dict[Term, Term], allowance: Allowance) -> list[Term]:
    """The forms, with the `values` of parameters in their holes."""
    filled: list[Term] = []
    for form in forms:
        if type(form) is tuple:
            if form and form[0] == "for-each":
                filled += _for_each(form, values, allowance)
            else:
                filled.append(tuple(fill(form, values, allowance)))
        elif type(form) is Var:
            filled.append(Var(_spell(form.name, values).lower()) if "${" in form.name else form)
        elif type(form) is Text:
            filled.append(Text(_spell(form.value, values)) if "${" in form else form)
        elif type(form) is Dotted:
            *items, tail = fill((*form.items, form.tail), values, allowance) or [()]
            filled.append(dotted(tuple(items), tail))
        elif type(form) is not str or "$" not in form:
            filled.append(form)
        elif "${" in form:
            filled.append(_spell(form, values).lower())
        elif form.startswith("$") and len(form) > 1:
            value = _argument(form.removeprefix("$").removeprefix("@"), values)
            value = _listed(value) if form[1] == "@" else value
            _charge(value, allowance)
            filled += value if form[1] == "@" and type(value) is tuple else (value,)
        else:
            filled.append(form)
    allowance.spend(len(filled) + 1)
    return filled


def _listed(value: Term) -> Term:
    return value.elements() if type(value) is CellText else value


def _charge(value: Term, allowance: Allowance) -> None:
    """Each use of an argument costs its size, since it will be read again there."""
    level, depth = [value], 0
    while level := [item for term in level if isinstance(term, tuple) for item in term]:
        allowance.spend(len(level))
        if (depth := depth + 1) > MAX_DEPTH:
            raise GrammarError(f"templates nest lists more than {MAX_DEPTH} deep")


def _for_each(form: tuple[Term, ...], values: dict[Term, Term], allowance: Allowance) -> list[Term]:
    rows = [*map(_listed, fill(form[2:3], values, allowance))]
    if len(form) < 4 or len(rows) != 1 or type(rows[0]) is not tuple:
        raise GrammarError("expected (for-each NAME (VALUE...) FORM...)")
    names, filled = form[1], []
    if is_table(rows[0]):  # the loader reads the file, and needs the arguments that are in force
        return [(*form[:2], (*rows[0], *values.items()), *form[3:])]
    for row in rows[0]:
        if type(names) is not tuple:
            bound = {names: row}
        elif type(row) is tuple and len(row) == len(names):
            bound = dict(zip(names, row, strict=True))
        else:
            raise GrammarError(f"for-each expects rows like {show(names)}, but found {show(row)}")
        filled += fill(form[3:], {**values, **bound}, allowance)
    return filled


def _argument(name: str, values: dict[Term, Term]) -> Term:
    if name not in values:
        raise GrammarError(
            f"${name} is not a parameter here; there are: {', '.join(map(show, values))}"
        )
    return values[name]


def _spell(text: str, values: dict[Term, Term]) -> str:
    def spelled(hole: re.Match[str]) -> str:
        value = _argument(hole[1].lower(), values)
        if isinstance(value, tuple):
            raise GrammarError(f"${{{hole[1]}}} needs a symbol, string or number, not a list")
        return value.value if type(value) is Text else str(value)

    spelling = HOLE.sub(spelled, text)
    if len(spelling) > MAX_TEXT:
        raise GrammarError(f"templates make a name or string of more than {MAX_TEXT:,} characters")
    return spelling
