"""`def-tests`: the sentences that a grammar declares, to be run by `fcg test`."""

from __future__ import annotations

from collections.abc import Iterator

from dsl.constructions import FormError, brief, suggestion
from fcg import Example, Position
from fcg.logic import Network, Term, Text, show

_LISTS = ("accepts", "rejects", "round-trip")
_PAIRS = ("means", "says")


def read_examples(clause: Term, position: Position) -> Iterator[Example]:
    kind = clause[0] if type(clause) is tuple and clause else None
    if kind in _LISTS:
        if len(clause) < 2 or any(type(item) is not Text for item in clause[1:]):
            raise FormError(f'expected ({kind} "UTTERANCE"...)', clause)
        yield from (Example(kind, text.value, None, position) for text in clause[1:])
    elif kind in _PAIRS:
        text, meaning = clause[1:] if len(clause) == 3 else (None, ())
        if type(text) is not Text or not is_network(meaning):
            raise FormError(f'expected ({kind} "UTTERANCE" (PREDICATE...))', clause)
        yield Example(kind, text.value, Network(meaning), position)
    else:
        close = suggestion(kind, _LISTS + _PAIRS)
        message = f"a test is one of {', '.join(_LISTS + _PAIRS)}, not {brief(clause)}{close}"
        raise FormError(message, clause)


def is_network(term: Term) -> bool:
    return type(term) is tuple and all(type(p) is tuple and p for p in term)


def show_example(example: Example) -> str:
    meaning = () if example.meaning is None else (example.meaning,)
    return show((example.kind, Text(example.utterance), *meaning))
