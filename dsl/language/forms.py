"""Forms, which are the lists of a .cxn file, and the checks that all their readers need."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

from fcg import GrammarError
from fcg.errors import suggestion
from fcg.logic import Term, show

Form: TypeAlias = tuple[Term, ...]  # a list as it was read, such as `(def-phrase NAME ...)`


class FormError(GrammarError):
    """An error in a part of a form. The loader finds out where that part was written."""

    def __init__(self, message: str, part: Term | None = None) -> None:
        super().__init__(message)
        self.part = part


def brief(term: Term) -> str:
    text = show(term)
    return text if len(text) <= 60 else text[:57] + "..."


def lists_in(term: Term) -> Iterator[Form]:
    """Each list in a term that is not empty, the outermost first."""
    if type(term) is tuple and term:
        yield term
        for item in term:
            yield from lists_in(item)


def unquote(term: Term) -> Term:
    return term[1] if type(term) is tuple and len(term) == 2 and term[0] == "quote" else term


def symbols(term: Term, what: str) -> tuple[str, ...]:
    """One symbol, or a list of them."""
    items = term if type(term) is tuple else (term,)
    names = tuple([item for item in items if type(item) is str])
    if len(names) < len(items):
        raise FormError(f"{what} must be symbols, not {brief(term)}", term)
    return names


def number(term: Term, what: str) -> float:
    if not isinstance(term, int | float):
        raise FormError(f"{what} must be a number, not {brief(term)}", term)
    return float(term)


def read_options(items: Sequence[Term], known: Collection[str] | None = None) -> dict[str, Term]:
    """`:key value` pairs. With `known`, any other key is an error."""
    options = {}
    for i in range(0, len(items), 2):
        key = items[i]
        if type(key) is not str:
            raise FormError(f"expected a :keyword, found {brief(key)}", key)
        if known is not None and key not in known:
            raise FormError(f"unknown option :{key}{suggestion(key, known, ':')}")
        if i + 1 == len(items):
            raise FormError(f":{key} has no value")
        options[key] = items[i + 1]
    return options
