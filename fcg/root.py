"""The input in root, as facts that constructions consume.

A fact is `(mask, term)`. The mask has one bit for each piece of input that the fact occupies: a
predicate, a word, a gap between two words, or a character. What is left of the input is therefore a
single integer, which a structure calls `present`.

>>> root = Root.of({"meaning": [("dog", "x"), ("big", "x")]})
>>> root.facts["meaning"]
[(1, ('dog', 'x')), (2, ('big', 'x'))]
>>> root.remaining("meaning", root.everything & ~1)
(('big', 'x'),)
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self, TypeAlias, final

from fcg.errors import InputError
from fcg.logic import Dotted, Linked, Predicate, Term, Text, Var, leaves

Fact: TypeAlias = tuple[int, Predicate]

# Values that an index cannot rule out, because unification may still make them equal.
LOOSE = frozenset({Var, tuple, Dotted})


MAX_FACTS = 20_000


def check_size(count: int, what: str, limit: int = MAX_FACTS) -> None:
    if count > limit:
        raise InputError(f"the input is too long: {count:,} {what}, and the limit is {limit:,}")


def bits(mask: int) -> Iterator[int]:
    """The places of the bits that are set, from the lowest."""
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


@final
class Token(NamedTuple):
    """One reading of a stretch of an utterance: a word, or a sequence of characters."""

    start: int
    end: int
    content: Text | tuple[Term, ...]  # a `Text`, or the match of a regular expression
    fact: Fact
    usual: bool  # it is tried before the other readings of its stretch


class FactTable(dict[Term, Sequence[Fact]]):
    """Facts by the value of one argument. It errs on the side of returning too many."""

    __slots__ = ("all", "loose")
    all: Sequence[Fact]
    loose: Sequence[Fact]

    def __missing__(self, value: Term) -> Sequence[Fact]:
        return self.all if type(value) in LOOSE else self.loose


class FactTables(dict[tuple[str, str | None, int, int], FactTable]):
    """A table for each (feature, predicate name, length, argument position), made on first use."""

    def __init__(self, facts: Mapping[str, Sequence[Fact]], linked: Linked) -> None:
        self._facts = facts
        self._linked = linked

    def __missing__(self, key: tuple[str, str | None, int, int]) -> FactTable:
        feature, name, length, position = key
        table = self[key] = FactTable()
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
                if (
                    (own := fact[1][0]) == name
                    or (linked and type(own) is str and linked(name, own))
                )
                and len(fact[1]) == length
            ]
        return table


class Root:
    """The facts of an input, by feature. Each is a predicate that starts with a symbol."""

    unusual: frozenset[Fact] = frozenset()

    def __init__(self, facts: Mapping[str, Sequence[Fact]], size: int) -> None:
        self.facts = facts
        self.size = size
        self.everything = (1 << size) - 1

    @classmethod
    def of(cls, features: Mapping[str, Iterable[Predicate]]) -> Root:
        return Root({}, 0).extended(features)

    def extended(self, features: Mapping[str, Iterable[Predicate]]) -> Self:
        """A copy with more facts, each of which gets a new bit."""
        facts, size = dict(self.facts), self.size
        for feature, terms in features.items():
            added = [(1 << i, term) for i, term in enumerate(terms, size)]
            facts[feature] = [*facts.get(feature, ()), *added]
            size += len(added)
        root = copy(self)
        for name in ("atoms", "pairs", "spans", "ground"):  # the cached properties
            vars(root).pop(name, None)
        Root.__init__(root, facts, size)
        return root

    def remaining(self, feature: str, present: int) -> tuple[Predicate, ...]:
        return tuple([term for mask, term in self.facts[feature] if mask & present == mask])

    def leftover(self, feature: str, present: int) -> list[Predicate]:
        """The words or predicates that are left. Of overlapping readings, just one is given."""
        left = []
        for mask, term in sorted(self.facts[feature], key=self.unusual.__contains__):
            if mask & present == mask and (feature != "form" or term[0] == "string"):
                present ^= mask
                left.append((mask, term))
        return [term for _, term in sorted(left, key=lambda fact: fact[0])]

    def mask(self, feature: str, name: str | None = None) -> int:
        """The input that a feature holds, or just its predicates of one name."""
        union = 0
        for mask, term in self.facts.get(feature, ()):
            if name is None or term[0] == name:
                union |= mask
        return union

    def content(self, feature: str) -> int:
        """The mask of the words or predicates, without word order and white space."""
        return self.mask(feature, "string" if feature == "form" else None)

    def characters(self) -> int:
        """The mask of the text, if it is read as characters."""
        return 0

    @cached_property
    def atoms(self) -> dict[Term, None]:
        """Everything that the facts mention, in order, as the keys of a dict."""
        return dict.fromkeys(chain(*[term for facts in self.facts.values() for _, term in facts]))

    @cached_property
    def pairs(self) -> dict[Term, None]:
        """The pairs of words that meet."""
        terms = [term for _, term in self.facts.get("form", ()) if len(term) == 3]
        words: dict[Term, list[Term]] = {}
        for kind, name, word in terms:
            if kind == "string":
                words.setdefault(name, []).append(word)
        return {
            (one, other): None
            for kind, left, right in terms
            if kind == "meets"
            for one in words.get(left, ())
            for other in words.get(right, ())
        }

    @cached_property
    def spans(self) -> dict[Term, tuple[int, int]]:
        """Each token's identifier, with where it starts and ends."""
        strings = [term for _, term in self.facts.get("form", ()) if term[0] == "string"]
        return {term[1]: (i, i + 1) for i, term in enumerate(strings) if len(term) == 3}

    @cached_property
    def ground(self) -> bool:
        """Whether the facts hold no variable."""
        kinds = set(map(type, self.atoms))
        return kinds.isdisjoint(LOOSE) or Var not in map(type, leaves(tuple(self.atoms)))


class TextRoot(Root):
    """An utterance. Its tokens start and end at places from 0 to `length`, and may overlap."""

    def __init__(
        self, facts: Mapping[str, Sequence[Fact]], size: int, tokens: list[Token], length: int
    ) -> None:
        super().__init__(facts, size)
        self.tokens = tokens
        self.length = length
        # The highest bits stand for words and the gaps between them, in turn. In binary, 4**n // 3
        # is 0101...01, which picks out the words.
        self._words = (1 << 2 * length) // 3 << max(size - 2 * length + 1, 0)
        self.unusual = frozenset([token.fact for token in tokens if not token.usual])

    def words(self, form: Sequence[Term] | None = None) -> list[str]:
        """The usual reading or, given the form that a solution has consumed, the one it took."""
        if form is None:
            return [t.content[1:-1] for t in self.tokens if t.usual and type(t.content) is Text]
        taken = set(form)
        covered = sum([token.fact[0] for token in self.tokens if token.fact[1] in taken])
        return [
            token.content.value
            for token in self.tokens
            if type(token.content) is Text
            if token.fact[1] in taken or (token.usual and not token.fact[0] & covered)
        ]

    def content(self, feature: str) -> int:
        return self._words if feature == "form" else super().content(feature)

    @cached_property
    def spans(self) -> dict[Term, tuple[int, int]]:
        return {token.fact[1][1]: (token.start, token.end) for token in self.tokens}


class CharacterRoot(TextRoot):
    """A text whose tokens are the places where the grammar's character sequences occur."""

    def __init__(self, text: str, facts: Mapping[str, Sequence[Fact]], tokens: list[Token]) -> None:
        super().__init__(facts, len(text), tokens, len(text))
        self.text = text

    def words(self, form: Sequence[Term] | None = None) -> list[str]:
        return [self.text]

    def remaining(self, feature: str, present: int) -> tuple[Predicate, ...]:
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

    def leftover(self, feature: str, present: int) -> list[Predicate]:
        left = self.remaining(feature, present)
        return [
            p
            for p in left
            if p[0] == "string"
            or (p[0] == "sequence" and type(p[1]) is Text and p[1].value.strip())
        ]

    def content(self, feature: str) -> int:
        return sum([1 << i for i, character in enumerate(self.text) if not character.isspace()])

    def characters(self) -> int:
        """All of the text but the white space around it."""
        return (1 << len(self.text.rstrip())) - 1 & -1 << len(self.text) - len(self.text.lstrip())

    @cached_property
    def spans(self) -> dict[Term, tuple[int, int]]:
        return {}
