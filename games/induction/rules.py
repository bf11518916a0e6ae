"""Rules, which pair a row of words and slots with a piece of meaning, and derivations from them.

The rule for "behind the X" is

    form ("behind", "the", 0)   meaning ((behind ?a ?c) (unique ?c ?b))   args (?a)   slots ((?b))

A rule has no category: the constructions that are made from it do.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias, TypeVar

from fcg.logic import Predicate, Term, Var

# Neither of these two predicates is ever written. `(IS ?x lamp)` lets a word give a constant to
# another's predicate, and `(ALSO ?x ?y)` joins two parts of a meaning that share no variable.
IS, ALSO = "\0is", "\0also"

Part: TypeAlias = str | int  # a word, or the number of a slot
Words: TypeAlias = tuple[str, ...]
Key = TypeVar("Key", bound=Hashable)
Label: TypeAlias = tuple[Term | None, ...]  # a predicate with None for each variable


class Rule(NamedTuple):
    form: tuple[Part, ...]
    meaning: tuple[Predicate, ...]
    args: tuple[Var, ...]  # the variables that it shares with the phrase around it
    slots: tuple[tuple[Var, ...], ...] = ()  # the `args` of each constituent, from left to right
    types: tuple[str, ...] = ()  # of its variables, in the order of `variable`

    @property
    def words(self) -> list[str]:
        return [part for part in self.form if isinstance(part, str)]

    @property
    def size(self) -> int:
        """The number of symbols that it takes to write."""
        return 1 + len(self.form) + len(self.meaning)

    @property
    def is_word(self) -> bool:
        """Whether it is one anchor that stands for one thing."""
        return not self.slots and len(self.types) == 1 and len(self.form) == 1

    @property
    def is_idle(self) -> bool:
        """Whether it only puts words around a phrase, as "a" does where it means nothing."""
        return not self.meaning and len(self.slots) == 1

    def kind(self, place: int | None = None) -> tuple[str, ...]:
        """The types of its args, or of those of one slot."""
        names = self.args if place is None else self.slots[place]
        return tuple([self.types[number(name)] for name in names])


@cache
def variable(index: int) -> Var:
    return Var(chr(ord("a") + index % 26) + (str(index // 26) if index >= 26 else ""))


@cache
def number(name: Var) -> int:
    """The inverse of `variable`."""
    return ord(name.name[0]) - ord("a") + 26 * int(name.name[1:] or 0)


def label_of(predicate: Predicate) -> Label:
    return tuple([None if type(item) is Var else item for item in predicate])


def is_mark(part: Part) -> bool:
    return isinstance(part, str) and unicodedata.category(part[0]) == "Po"


def pieces_of(label: Label) -> list[str]:
    """The words in a predicate's last constant, or else in its name."""
    return _pieces(str([x for x in label if x is not None][-1]))


@cache
def _pieces(name: str) -> list[str]:
    return re.findall(r"\d+(?:[.,:]\d+)+|[^\W_]+", name.casefold())


def is_alike(word: str, name: str) -> bool:
    """Whether the word starts with all or most of a word in the name, or that with it."""
    word = word.casefold()
    for piece in _pieces(name):
        shared = max(4, min(len(word), len(piece)) - 1)
        if word[:shared] == piece[:shared]:
            return True
    return False


def canonical(
    form: Iterable[Part],
    meaning: Iterable[tuple[Label, Sequence[Key]]],
    args: Sequence[Key],
    slots: Iterable[Sequence[Key]],
    type_of: Callable[[Key], str],
) -> Rule:
    """The rule with its variables named in the order of their first mention."""
    names: dict[Key, Var] = {}

    def named(keys: Sequence[Key]) -> tuple[Var, ...]:
        return tuple([names.get(k) or names.setdefault(k, variable(len(names))) for k in keys])

    own, fillers = named(args), tuple([named(slot) for slot in slots])
    predicates = []
    for label, keys in meaning:
        given = iter(named(keys))
        predicates.append(tuple([next(given) if item is None else item for item in label]))
    return Rule(tuple(form), tuple(predicates), own, fillers, tuple(map(type_of, names)))


@cache
def idle_rule(form: tuple[Part, ...], kind: tuple[str, ...]) -> Rule:
    args = range(len(kind))
    return canonical(form, (), args, [args], kind.__getitem__)


@cache
def plain(rule: Rule) -> Rule:
    """The rule without the hole that it only passes up from one of its slots, if it has such.

    "How many X" is worded alike whether X is "cubes" or "cubes are behind it": see `cutting`.
    """
    if len(rule.args) != 2 or any(rule.args[1] in predicate for predicate in rule.meaning):
        return rule
    if sum([slot[1:] == rule.args[1:] for slot in rule.slots]) != 1:
        return rule
    slots = [slot[:1] if slot[1:] == rule.args[1:] else slot for slot in rule.slots]
    types = {variable(i): kind for i, kind in enumerate(rule.types)}
    return canonical(rule.form, parts_of(rule), rule.args[:1], slots, types.__getitem__)


def parts_of(rule: Rule) -> list[tuple[Label, list[Var]]]:
    """Its meaning as `canonical` takes it."""
    return [(label_of(p), [x for x in p if type(x) is Var]) for p in rule.meaning]


def renumbered(form: Iterable[Part]) -> list[Part]:
    numbers = iter(range(1 << 30))
    return [part if isinstance(part, str) else next(numbers) for part in form]


@cache
def composed(parent: Rule, place: int, child: Rule) -> Rule:
    """The rule that does the work of both, where the child fills a slot of the parent."""
    shared = dict(zip(child.args, parent.slots[place], strict=True))

    def inner(names: Sequence[Var]) -> list[Hashable]:
        return [shared.get(name) or (name,) for name in names]

    at = parent.form.index(place)
    types: dict[Hashable, str] = {(variable(i),): t for i, t in enumerate(child.types)}
    types.update({variable(i): t for i, t in enumerate(parent.types)})
    return canonical(
        renumbered([*parent.form[:at], *child.form, *parent.form[at + 1 :]]),
        [*parts_of(parent), *((label, inner(names)) for label, names in parts_of(child))],
        parent.args,
        [*parent.slots[:place], *map(inner, child.slots), *parent.slots[place + 1 :]],
        types.__getitem__,
    )


class Derivation:
    """A rule with a derivation for each of its slots."""

    __slots__ = ("children", "rule")

    def __init__(self, rule: Rule, children: list[Derivation]) -> None:
        self.rule = rule
        self.children = children

    def __iter__(self) -> Iterator[Derivation]:
        """All its nodes, each before its children."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += node.children

    def __str__(self) -> str:
        parts = (p if isinstance(p, str) else str(self.children[p]) for p in self.rule.form)
        return f"[{' '.join(parts)}]"
