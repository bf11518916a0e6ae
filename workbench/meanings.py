"""Meanings as a person types them: an s-expression, PENMAN, or a network's name."""

from __future__ import annotations

import dsl
from fcg import Direction, Grammar
from fcg.logic import Network


def read_meaning(grammar: Grammar, text: str) -> Network:
    if dsl.is_penman(text):
        return dsl.from_penman(text, grammar.index(Direction.FORMULATION).vocabulary.predicates)
    return grammar.meaning(text)
