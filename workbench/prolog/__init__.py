"""Prolog as the host: the Python side of holophrase.pl."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dsl
from fcg import Grammar, Solutions
from fcg.logic import Dotted, Term, dotted
from fcg.logic.prolog.values import Compound, Value, decode, encode

LIBRARY = Path(__file__).with_name("holophrase.pl")


@dataclass
class _Handle:
    """Janus would turn a grammar or an iterator into a list, but passes this by reference."""

    held: Any


def load(source: str) -> _Handle:
    return _Handle(dsl.load(source))


def search(handle: _Handle, kind: str, given: Any) -> _Handle:
    grammar: Grammar = handle.held
    if kind == "meanings":
        return _Handle(grammar.comprehend_all(given, repairs=False))
    meaning = _as_lists(decode(given))
    return _Handle(grammar.formulate_all([p if type(p) is tuple else (p,) for p in meaning]))


def advance(handle: _Handle) -> tuple[str, Any]:
    solutions: Solutions = handle.held
    if (result := next(solutions, None)) is None:
        limit = solutions.summary.limit
        return "limit" if limit else "end", limit
    if result.meaning is None:
        return "ok", result.text
    return "ok", encode(tuple(map(_as_compound, result.meaning)))


def _as_compound(predicate: Term) -> Value:
    if type(predicate) is not tuple or not predicate or type(predicate[0]) is not str:
        return predicate
    return Compound(predicate[0], predicate[1:]) if predicate[1:] else predicate[0]


def _as_lists(term: Any) -> Any:
    if type(term) is Compound:
        return (term.name, *_as_lists(term.arguments))
    if type(term) is Dotted:
        return dotted(_as_lists(term.items), _as_lists(term.tail))
    return tuple(map(_as_lists, term)) if type(term) is tuple else term
