"""`def-tests`: the sentences that a grammar declares, to be run by `fcg test`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeGuard

from dsl.constructions import FormError, brief, suggestion
from fcg import Example, Position
from fcg.example import Kind
from fcg.logic import Network, Predicate, Term, Text, show

_LISTS: tuple[Kind, ...] = ("accepts", "rejects", "round-trip")
_PAIRS: tuple[Kind, ...] = ("means", "says")
KINDS = _LISTS + _PAIRS


def read_examples(clause: Term, position: Position) -> Iterator[Example]:
    head, *rest = clause if type(clause) is tuple and clause else (None,)
    kind = next((known for known in KINDS if known == head), None)
    if kind in _LISTS:
        texts = [item for item in rest if type(item) is Text]
        if not texts or len(texts) < len(rest):
            raise FormError(f'expected ({kind} "UTTERANCE"...)', clause)
        yield from (Example(kind, text.value, None, position) for text in texts)
    elif kind in _PAIRS:
        text, meaning = rest if len(rest) == 2 else (None, ())
        if type(text) is not Text or not is_network(meaning):
            raise FormError(f'expected ({kind} "UTTERANCE" (PREDICATE...))', clause)
        yield Example(kind, text.value, Network(meaning), position)
    else:
        close = suggestion(head, KINDS)
        message = f"a test is one of {', '.join(KINDS)}, not {brief(clause)}{close}"
        raise FormError(message, clause)


def is_network(term: Term | None) -> TypeGuard[tuple[Predicate, ...]]:
    return type(term) is tuple and all(type(p) is tuple and p for p in term)


def show_example(example: Example) -> str:
    meaning = () if example.meaning is None else (example.meaning,)
    return show((example.kind, Text(example.utterance), *meaning))
