"""Meanings as a person types them: an s-expression, PENMAN, the grammar's notation or a name."""

from __future__ import annotations

from collections.abc import Sequence

import dsl
from fcg import Direction, Grammar, InputError
from fcg.logic import Network, Predicate


def read_meaning(grammar: Grammar, text: str) -> Network:
    if dsl.is_penman(text):
        return dsl.from_penman(text, grammar.index(Direction.FORMULATION).vocabulary.predicates)
    return grammar.meaning(text)


def written_meaning(grammar: Grammar, meaning: Sequence[Predicate]) -> str | None:
    """A meaning in the grammar's notation, or None if that cannot hold it."""
    try:
        return dsl.Notation.of(grammar.settings).write(meaning)
    except InputError:
        return None
