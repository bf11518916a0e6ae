"""The input in root, as facts that constructions consume.

A fact is `(mask, term)`. The mask has one bit for each piece of input that the fact occupies:
a predicate, or a character. What is left of the input is therefore a single integer.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

from fcg.logic import Dotted, Linked, Term, Text, Var, leaves

Fact: TypeAlias = tuple[int, Term]

# Values that an index cannot rule out, because unification may still make them equal.
LOOSE = frozenset({Var, tuple, Dotted})


class Table(dict[Term, Sequence[Fact]]):
    """Facts by the value of one argument. It errs on the side of returning too many."""

    __slots__ = ("all", "loose")
    all: Sequence[Fact]
    loose: Sequence[Fact]

    def __missing__(self, value: Term) -> Sequence[Fact]:
        return self.all if type(value) in LOOSE else self.loose


class Tables(dict[tuple[str, Term, int, int], Table]):
    """A table for each (feature, predicate name, length, argument position), made on first use."""

    def __init__(self, facts: Mapping[str, Sequence[Fact]], linked: Linked) -> None:
        self._facts = facts
        self._linked = linked

    def __missing__(self, key: tuple[str, Term, int, int]) -> Table:
        feature, name, length, position = key
        table = self[key] = Table()
        table.loose = ()
        if position:
            table.all = facts = self[feature, name, length, 0].all
            for fact in facts:
                value = fact[1][position]
                if type(value) in LOOSE:
                    table.clear()
                    table.loose = facts
                    break
                table[value] = (*table[value], fact) if value in table else (fact,)
        elif name is None:
            table.all = self._facts.get(feature, ())
        else:
            linked = self._linked
            table.all = [
                fact
                for fact in self._facts.get(feature, ())
                if (fact[1][0] == name or (linked and linked(name, fact[1][0])))
                and len(fact[1]) == length
            ]
        return table


class Root:
    """The facts of an input, by feature. Each is a predicate that starts with a symbol."""

    def __init__(self, facts: Mapping[str, Sequence[Fact]], size: int) -> None:
        self.facts = facts
        self.size = size
        self.everything = (1 << size) - 1

    @classmethod
    def of(cls, features: Mapping[str, Iterable[Term]]) -> Root:
        return Root({}, 0).extended(features)

    def extended(self, features: Mapping[str, Iterable[Term]]) -> Root:
        facts, size = dict(self.facts), self.size
        for feature, terms in features.items():
            added = [(1 << i, term) for i, term in enumerate(terms, size)]
            facts[feature] = [*facts.get(feature, ()), *added]
            size += len(added)
        return Root(facts, size)

    def remaining(self, feature: str, present: int) -> tuple[Term, ...]:
        return tuple([term for mask, term in self.facts[feature] if mask & present == mask])

    def mask(self, feature: str, name: str | None = None) -> int:
        """The input that a feature holds, or just its predicates of one name."""
        facts = self.facts.get(feature, ())
        return sum([mask for mask, term in facts if name is None or term[0] == name])

    def content(self, feature: str) -> int:
        """The input that says something, as opposed to word order and white space."""
        return self.mask(feature, "string" if feature == "form" else None)

    def characters(self) -> int:
        return 0

    @cached_property
    def atoms(self) -> dict[Term, Any]:
        """Everything that the facts mention, in order, as the keys of a dict."""
        return dict.fromkeys(chain(*[term for facts in self.facts.values() for _, term in facts]))

    @cached_property
    def places(self) -> dict[Term, int]:
        """Each token's identifier, with its place in the utterance."""
        strings = [term for _, term in self.facts.get("form", ()) if term[0] == "string"]
        return {term[1]: i for i, term in enumerate(strings) if len(term) == 3}

    @cached_property
    def ground(self) -> bool:
        kinds = set(map(type, self.atoms))
        return kinds.isdisjoint(LOOSE) or Var not in map(type, leaves(tuple(self.atoms)))


class CharacterRoot(Root):
    """A text. Its facts are the places where the grammar's character sequences occur."""

    def __init__(self, text: str, facts: Mapping[str, Sequence[Fact]], size: int) -> None:
        super().__init__(facts, size)
        self.text = text

    def extended(self, features: Mapping[str, Iterable[Term]]) -> Root:
        root = super().extended(features)
        return CharacterRoot(self.text, root.facts, root.size)

    def remaining(self, feature: str, present: int) -> tuple[Term, ...]:
        added = [t for mask, t in self.facts[feature] if (mask & present) >> len(self.text)]
        if feature != "form":
            return tuple(added)
        stretches, start = [], 0
        for end in range(len(self.text) + 1):
            if end == len(self.text) or not present >> end & 1:
                if start < end:
                    stretches.append(("sequence", Text(self.text[start:end]), start, end))
                start = end + 1
        return (*stretches, *added)

    def content(self, feature: str) -> int:
        return sum([1 << i for i, character in enumerate(self.text) if not character.isspace()])

    def characters(self) -> int:
        return (1 << len(self.text)) - 1
