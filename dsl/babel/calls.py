"""The Lisp calls whose effect on a grammar is known without running them.

Each function recognises one kind of call. It gives None for any other form, and for a call whose
arguments Lisp would have to compute.

>>> from dsl.reader import read
>>> literal, computed = read("(add-link 'noun 'mass *g*) (add-link (first pair) 'mass *g*)")
>>> added_link(literal, lisp=True)
('*g*', 'noun', 'mass', 0.5)
>>> added_link(computed, lisp=True) is None
True
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dsl.language.constructions import GRAMMARS
from dsl.language.forms import Form, FormError, number, read_options, symbols, unquote
from fcg.logic import Real, Term, Text, dotted

CURRENT = "*fcg-constructions*"  # the variable in which Babel keeps its current grammar


class Assignment(NamedTuple):
    variable: Term  # the Lisp variable that holds the grammar
    value: Term


def inner_forms(form: Term) -> Sequence[Term] | None:
    """The forms that a block wraps, or an `include` for each file of an ASDF system."""
    match form:
        case ("progn", *body) | ("eval-when", _, *body):
            return body
        case ("let" | "let*", ((_, ("categorial-network", _)),) | (), *body):
            return body
        case ("defsystem", *system):
            return [("include", Text(file)) for file in _components(system)]
    return None


def _components(system: Sequence[Term]) -> list[str]:
    """The files that an ASDF system lists, in order."""
    parts = system[system.index("components") + 1] if "components" in system[:-1] else ()
    files = []
    for part in parts if type(parts) is tuple else ():
        match part:
            case ("file", Text() as name, *_):
                files.append(name.value + ".lisp")
            case ("module", name, *_):
                folder = name.value if type(name) is Text else str(name)
                files += [f"{folder}/{file}" for file in _components(part)]
    return files


def assigned_grammar(form: Term) -> Assignment | None:
    match form:
        case ("defparameter" | "defvar" | "setf" | "setq", variable, (head, *_) as value):
            return Assignment(variable, value) if head in GRAMMARS else None
    return None


def loaded_file(form: Term) -> Text | None:
    match form:
        case ("load", Text() as file):
            return file
    return None


def new_settings(form: Term) -> Assignment | None:
    """The settings that a call gives a grammar, as `:fcg-configurations` would list them."""
    match form:
        case ("set-configuration", str() as variable, str() as key, value):
            if type(value) is not tuple or value[:1] in ((), ("quote",)):
                return Assignment(variable, (dotted((key,), unquote(value)),))
        case ("set-configurations", variable, ("quote", entries)):
            return Assignment(variable, entries)
    return None


def added_categories(form: Form, lisp: bool) -> tuple[Term, tuple[str, ...]] | None:
    """The grammar's variable and the categories. Only a `lisp` file needs the quote."""
    if len(form) < 2:
        raise FormError("expected (add-categories '(CATEGORY...) GRAMMAR)")
    if lisp and not _are_quoted(form[1:2]):
        return None
    return _variable(form[2:]), symbols(unquote(form[1]), "categories")


def added_link(form: Form, lisp: bool) -> tuple[Term, str, str, float] | None:
    """The grammar's variable, the two categories and the weight."""
    if len(form) < 3:
        raise FormError("expected (add-link 'CATEGORY 'CATEGORY GRAMMAR [:weight WEIGHT])")
    if lisp and not _are_quoted(form[1:3]):
        return None
    one, other = symbols(tuple(map(unquote, form[1:3])), "categories")
    options = read_options(form[3:] if len(form) % 2 else form[4:])  # GRAMMAR may be left out
    return _variable(form[3:]), one, other, number(options.get("weight", Real(0.5)), "a weight")


def _are_quoted(arguments: Form) -> bool:
    return all(unquote(item) is not item for item in arguments)


def _variable(arguments: Form) -> Term:
    """The first argument names the grammar, or its network."""
    match arguments:
        case (("categorial-network", variable), *_) | (variable, *_):
            return variable
    return CURRENT
