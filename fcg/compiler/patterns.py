"""How a feature matches and merges, by its type. This is the definition of both operations.

A stored value of None means that the feature is absent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, NamedTuple, TypeAlias

from fcg.construction import Feature, FeatureType
from fcg.errors import GrammarError, Runaway
from fcg.logic import Backend, Bindings, Dotted, Linked, Term, Var, show, substitute, walk
from fcg.logic.unification import injections
from fcg.settings import Attachment

Merged: TypeAlias = list[tuple[Term, Bindings]]

# A back end matches a set in one call, which the time limit cannot interrupt.
MAX_UNTIMED_TRIES = 10_000


class Context(NamedTuple):
    """What one search unifies with."""

    backend: Backend
    linked: Linked
    check_time: Callable[[], None]  # raises once the time is up
    attachments: Mapping[str, Attachment]
    hierarchy: Sequence[str] = ("subunits",)


def bounded(items: Iterable[Any]) -> list[Any]:
    found = list(islice(items, Runaway.MAX_SIZE + 1))
    if len(found) > Runaway.MAX_SIZE:
        raise Runaway
    return found


class Pattern:
    term: Term  # what merging stores where nothing was

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        result = context.backend.unify(self.term, stored, bindings, context.linked)
        return [] if result is None else [result]

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        if stored is None:
            return [(self.term, bindings)]
        return [(stored, result) for result in self.match(stored, bindings, context)]


@dataclass(frozen=True)
class Whole(Pattern):
    """An atom, variable or predicate, which is unified as it stands."""

    term: Term

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        if walk(self.term, bindings) == () and type(walk(stored, bindings)) is tuple:
            return [(stored, bindings)]
        return super().merge(stored, bindings, context)


@dataclass(frozen=True)
class Ordered(Pattern):
    """A sequence. Merging accepts a prefix of the stored list, and lengthens a shorter one."""

    term: tuple[Term, ...]

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        items = substitute(stored, bindings)
        if type(items) is not tuple:
            return super().merge(stored, bindings, context)
        if len(items) >= len(self.term):
            return [(items, b) for b in self.match(items[: len(self.term)], bindings, context)]
        merged = []
        for places in bounded(combinations(range(len(self.term)), len(items))):
            kept = dict(zip(places, items, strict=True))
            value = tuple([kept.get(i, item) for i, item in enumerate(self.term)])
            merged += [(value, b) for b in self.match(value, bindings, context)]
        return merged


@dataclass(frozen=True)
class Entry(Pattern):
    """A nested feature, which is stored as a (name, value) pair."""

    name: Term
    value: Pattern

    def __post_init__(self) -> None:
        object.__setattr__(self, "term", (self.name, self.value.term))

    def named(self, stored: Term, bindings: Bindings, context: Context) -> Bindings | None:
        if type(stored) is not tuple or len(stored) != 2:
            return None
        return context.backend.unify(self.name, stored[0], bindings, context.linked)

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        named = self.named(stored, bindings, context)
        return [] if named is None else self.value.match(stored[1], named, context)

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        if stored is None:
            return [((self.name, v), b) for v, b in self.value.merge(None, bindings, context)]
        named = self.named(stored, bindings, context)
        if named is None:
            return []
        return [((stored[0], v), b) for v, b in self.value.merge(stored[1], named, context)]


@dataclass(frozen=True)
class Unordered(Pattern):
    """A set: each element needs a stored one of its own, and nothing excluded may be there."""

    elements: tuple[Pattern, ...]
    excluded: tuple[Pattern, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "term", self.arrange([e.term for e in self.elements]))

    def arrange(self, items: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(items)

    def allows(self, items: Term, bindings: Bindings, context: Context) -> bool:
        return not any(e.match(item, bindings, context) for e in self.excluded for item in items)

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        items = walk(stored, bindings)
        if type(items) is not tuple:
            if not self.elements:
                return [bindings]
            return [] if self.excluded else super().match(items, bindings, context)
        found = bounded(self.injections(items, bindings, context))
        return [result for result in found if self.allows(items, result, context)]

    def injections(self, items: Term, bindings: Bindings, context: Context) -> Iterator[Bindings]:
        few = len(items) ** len(self.elements) <= MAX_UNTIMED_TRIES
        if few and all(type(element) is Whole for element in self.elements):
            return context.backend.match_set(self.term, items, bindings, context.linked)

        def match(element: Pattern, item: Term, bindings: Bindings) -> list[Bindings]:
            context.check_time()
            return element.match(item, bindings, context)

        return injections(self.elements, items, bindings, match)

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        items = () if stored is None else walk(stored, bindings)
        if type(items) is not tuple:
            return [(stored, result) for result in self.match(items, bindings, context)]
        outcomes = bounded(self._unions(items, bindings, context))
        least = min((len(union) for union, _ in outcomes), default=0)
        merged = [
            (self.arrange(union) if union else stored, result)
            for union, result in outcomes
            if len(union) == least and self.allows(items, result, context)
        ]
        if len(merged) < 2:
            return merged
        return list({(value, frozenset(b.items())): (value, b) for value, b in merged}.values())

    def places(self, element: Any, items: Term, bindings: Bindings, context: Context) -> Any:
        """The stored elements that one of ours may merge with, and whether it may be added."""
        return range(len(items)), True

    def _unions(
        self, items: Term, bindings: Bindings, context: Context
    ) -> Iterator[tuple[tuple[Term, ...], Bindings]]:
        """Ways to merge or add each element, the smallest among them."""
        stack, least = [(0, 0, items, bindings)], len(items) + len(self.elements)
        while stack:
            done, used, union, bindings = stack.pop()
            if len(union) > least:
                continue
            if done == len(self.elements):
                least = len(union)
                yield union, bindings
                continue
            context.check_time()
            element = self.elements[done]
            places, addable = self.places(element, items, bindings, context)
            if addable:
                for value, result in element.merge(None, bindings, context):
                    stack.append((done + 1, used, (*union, value), result))
            for i in reversed(places):
                if not used >> i & 1:
                    for value, result in reversed(element.merge(items[i], bindings, context)):
                        changed = (*union[:i], value, *union[i + 1 :])
                        stack.append((done + 1, used | 1 << i, changed, result))


def entry_name(entry: Term) -> str:
    return entry[0] if type(entry) is tuple and entry and type(entry[0]) is str else ""


@dataclass(frozen=True)
class Bundle(Unordered):
    """Nested features. They are stored sorted, so that equal bundles unify."""

    repeats: bool = False

    def arrange(self, items: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(sorted(items, key=entry_name))

    def places(self, element: Any, items: Term, bindings: Bindings, context: Context) -> Any:
        places = [i for i, item in enumerate(items) if entry_name(item) == element.name] or [
            i for i, item in enumerate(items) if element.named(item, bindings, context) is not None
        ]
        return places, self.repeats or not places or type(walk(element.name, bindings)) is Var


@dataclass(frozen=True)
class Not(Pattern):
    """A whole value that must be absent, or match none of the alternatives."""

    excluded: tuple[Pattern, ...]
    term = ()

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        blocked = stored != () and any(e.match(stored, bindings, context) for e in self.excluded)
        return [] if blocked else [bindings]

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        return [
            (stored, b) for b in self.match(() if stored is None else stored, bindings, context)
        ]


@dataclass(frozen=True)
class Overwrite(Pattern):
    old: Pattern
    new: Pattern

    def __post_init__(self) -> None:
        object.__setattr__(self, "term", self.new.term)

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        found = self.old.match(() if stored is None else stored, bindings, context)
        return [(self.term, result) for result in found]


@dataclass(frozen=True)
class Attached(Pattern):
    """A value that a procedural attachment rewrites before its base type reads it."""

    attachment: str
    term: Term
    read: Callable[[Term], Pattern]

    def _rewrite(self, stored: Term, bindings: Bindings, context: Context, merging: bool) -> Any:
        if self.attachment not in context.attachments:
            raise GrammarError(f"no procedural attachment :{self.attachment} was supplied")
        term, stored = substitute((self.term, stored), bindings)
        return context.attachments[self.attachment](term, stored, bindings, merging)

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        found = self._rewrite(stored, bindings, context, False)
        return [] if found is None else self.read(found[0]).match(stored, found[1], context)

    def merge(self, stored: Term, bindings: Bindings, context: Context) -> Merged:
        found = self._rewrite(stored, bindings, context, True)
        return [] if found is None else self.read(found[0]).merge(stored, found[1], context)


def is_negation(term: Term) -> bool:
    return type(term) is tuple and len(term) > 1 and term[0] == "not"


def read_feature(feature: Feature, types: Mapping[str, FeatureType]) -> Entry:
    """The pattern that a written feature stands for, given the feature types."""
    if type(feature) is not tuple or not feature or isinstance(feature[0], tuple):
        raise GrammarError(f"expected a feature such as (name value), found {show(feature)}")
    kind = types.get(feature[0], FeatureType("default"))
    return Entry(feature[0], _read_value(feature[0], feature[1:], kind, types))


def _read_value(
    name: Term, rest: tuple[Term, ...], declared: FeatureType, types: Mapping[str, FeatureType]
) -> Pattern:
    kind, attachment = declared
    if ">>" in rest:
        at = rest.index(">>")
        return Overwrite(
            *(_read_value(name, r, declared, types) for r in (rest[:at], rest[at + 1 :]))
        )
    if attachment and len(rest) == 1:
        base = FeatureType(kind)
        return Attached(attachment, rest[0], lambda value: _read_value(name, (value,), base, types))
    if not rest or (len(rest) == 1 and (type(rest[0]) is not tuple or not rest[0])):
        return Whole(rest[0] if rest else ())
    if kind in ("set", "set-of-predicates", "sequence", "sequence-of-predicates"):
        if len(rest) > 1:
            raise GrammarError(f"{show(name)} is a {kind}, so its value must be one list")
        if kind.startswith("set"):
            return _read_set(rest[0], kind == "set")
        if "not" in rest[0] or (kind == "sequence" and any(map(is_negation, rest[0]))):
            raise GrammarError(f"NOT cannot be used in {show(name)}, which is a sequence")
        return Ordered(rest[0])
    if not all(type(item) is tuple and item for item in rest):
        return Whole(rest)
    if kind == "default" and all(len(item) == 1 for item in rest):
        return Unordered(tuple(map(Whole, rest)))  # names without values, as in (referent (?x))
    if kind == "set-of-feature-value-pairs":
        return Unordered(
            tuple(_read_bundle(item, types) for item in rest if not is_negation(item)),
            tuple(_read_bundle(b, types) for item in rest if is_negation(item) for b in item[1:]),
        )
    if len(rest) == 1 and is_negation(rest[0]) and type(rest[0][1]) is not tuple:
        return Not(tuple(map(Whole, rest[0][1:])))
    return replace(_read_bundle(rest, types), repeats=kind == "set-of-features")


def _read_set(items: tuple[Term, ...], of_atoms: bool) -> Unordered:
    at = items.index("not") if "not" in items else len(items)
    elements, excluded = [], list(items[at + 1 :])
    for item in items[:at]:
        # (not ?x) among predicates is a predicate; (NOT (p ?x)) is a negation.
        if is_negation(item) and (of_atoms or type(item[1]) in (tuple, Dotted)):
            excluded += item[1:]
        else:
            elements.append(item)
    return Unordered(tuple(map(Whole, elements)), tuple(map(Whole, excluded)))


def _read_bundle(features: tuple[Term, ...], types: Mapping[str, FeatureType]) -> Bundle:
    elements = []
    excluded = [read_feature(e, types) for f in features if is_negation(f) for e in f[1:]]
    for entry in (read_feature(f, types) for f in features if not is_negation(f)):
        # Absence satisfies a purely negative feature, so it is an exclusion one level up.
        value = entry.value
        if type(value) is Not:
            excluded += [Entry(entry.name, e) for e in value.excluded]
        elif isinstance(value, Unordered) and value.excluded and not value.elements:
            excluded += [Entry(entry.name, type(value)((e,))) for e in value.excluded]
        else:
            elements.append(entry)
    return Bundle(tuple(elements), tuple(excluded))
