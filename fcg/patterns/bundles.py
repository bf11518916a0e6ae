"""Nested features, as in `(agr (number sg) (person 3))`. They are stored as (name, value) pairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fcg.construction import Feature
from fcg.logic import Bindings, Linked, Term, Var, walk
from fcg.patterns.pattern import Context, Key, Lost, Merged, Mismatch, NoFastPath, Path, Pattern
from fcg.patterns.sets import Unordered
from fcg.patterns.writers import FastPathCode, FinderCode


def entry_name(entry: Term) -> str:
    return entry[0] if type(entry) is tuple and entry and type(entry[0]) is str else ""


@dataclass
class FeaturePattern(Pattern):
    """One feature: a name, and the pattern for its value."""

    name: Term
    value: Pattern

    def __post_init__(self) -> None:
        self.term: Feature = (self.name, self.value.term)
        # Only a nested feature can have a name that is no symbol, and then this is empty.
        self.feature = entry_name(self.term)
        self.is_plain, self.overwrites = self.value.is_plain, self.value.overwrites

    def named(self, stored: Term, bindings: Bindings, context: Context) -> Bindings | None:
        if type(stored) is not tuple or len(stored) != 2:
            return None
        return context.backend.unify(self.name, stored[0], bindings, context.linked)

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        if type(stored) is not tuple or (named := self.named(stored, bindings, context)) is None:
            return []
        return self.value.match(stored[1], named, context)

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        if stored is None:
            name, merged = self.name, self.value.merge(None, bindings, context)
        elif type(stored) is tuple and (named := self.named(stored, bindings, context)) is not None:
            name, merged = stored[0], self.value.merge(stored[1], named, context)
        else:
            return []
        return [(None if value is None else (name, value), b) for value, b in merged]

    def links(self, stored: Term, context: Context) -> Iterator[tuple[str, str]]:
        if type(self.name) is str and entry_name(stored) not in ("", self.name):
            yield self.name, entry_name(stored)
        if type(stored) is tuple:
            yield from self.value.links(stored[1], context)

    def includes(self, part: Pattern) -> bool:
        return (
            type(part) is FeaturePattern
            and self.name == part.name
            and self.value.includes(part.value)
        )

    def parts(self) -> Iterator[Pattern]:
        yield self
        yield from self.value.parts()

    def places(self, path: Path) -> Iterator[tuple[Path, Term]]:
        if type(self.name) is not str:  # it may be any of the bundle's features
            return super().places(path)
        return self.value.places((*path, self.name))

    def keys(self, path: Path) -> Iterator[Key]:
        return self.value.keys((*path, self.name)) if type(self.name) is str else iter(())


@dataclass
class Bundle(Unordered):
    """Features that match by name. They are stored sorted, so that equal bundles unify."""

    elements: tuple[FeaturePattern, ...]
    excluded: tuple[FeaturePattern, ...] = ()
    repeats: bool = False

    def arrange(self, items: Sequence[Term]) -> tuple[Term, ...]:
        return tuple(sorted(items, key=entry_name))

    def partners(
        self, element: Pattern, items: tuple[Term, ...], bindings: Bindings, context: Context
    ) -> tuple[Sequence[int], bool]:
        assert isinstance(element, FeaturePattern)
        places = [i for i, item in enumerate(items) if entry_name(item) == element.name] or [
            i for i, item in enumerate(items) if element.named(item, bindings, context) is not None
        ]
        return places, self.repeats or not places or type(walk(element.name, bindings)) is Var

    def despite(self, contribution: Pattern) -> Pattern:
        given = contribution.elements if isinstance(contribution, Bundle) else ()
        values = {entry.name: entry.value for entry in given}
        elements = [
            FeaturePattern(e.name, e.value.despite(values[e.name])) if e.name in values else e
            for e in self.elements
        ]
        return Unordered.despite(replace(self, elements=tuple(elements)), contribution)

    def keys(self, path: Path) -> Iterator[Key]:
        for entry in self.elements:
            yield from entry.keys(path)

    def exclusions(self) -> list[Term]:
        return [e.term for e in self.excluded if ((e.feature,), e.value.term) in e.keys(())]

    def misses(
        self,
        stored: Term | None,
        bindings: Bindings,
        context: Context,
        merging: bool,
        path: tuple[Term, ...],
    ) -> tuple[list[Mismatch], Bindings]:
        whole, _ = super().misses(stored, bindings, context, merging, path)
        items = walk(stored, bindings)
        if whole[0].excluded or type(items) is not tuple:
            return whole, bindings
        held = {item[0]: item[1] for item in items if type(item) is tuple and len(item) == 2}
        found: list[Mismatch] = []
        for entry in self.elements:
            inner, value = (*path, entry.name), held.get(entry.name)
            if value is None and not merging:
                found.append(Mismatch(inner, entry.value.term, None))
            elif ways := entry.value.ways(value, bindings, context, merging):
                bindings = ways[0]
            else:
                more, bindings = entry.value.misses(value, bindings, context, merging, inner)
                found += more
        return found or whole, bindings

    def widen(
        self, values: dict[Var, Term], may: Term | None, certain: Term | None, linked: Linked
    ) -> Term | None:
        if not self.elements or type(may) is Var:
            return may
        entries, sure = _stored_entries(may), _stored_entries(certain)
        for entry in self.elements:
            name = entry.name
            if self.repeats or type(name) is not str:
                raise Lost
            if linked and any(linked(name, other) for other in entries):
                raise Lost
            wider = entry.value.widen(values, entries.get(name), sure.get(name), linked)
            if wider is not None:
                entries[name] = wider
        return tuple(entries.items())

    def sift(self, code: FinderCode, value: str) -> None:
        entries = code.entries(value)
        for entry in self.elements:
            if type(entry.name) is str:
                entry.value.sift(code, code.entry(entries, entry.name))

    def sift_merge(self, code: FinderCode, value: str) -> None:
        for entry in () if self.repeats else self.elements:
            if type(entry.name) is str:
                entry.value.sift_merge(code, code.certain_entry(value, entry.name))

    def write_match(self, code: FastPathCode, value: str) -> None:
        self._write_resolve(code, value := code.assign(value))
        for name, inner in self._by_name():
            inner.write_match(code, code.entry(value, name))
        self._write_exclusions(code, value)

    def write_merge(self, code: FastPathCode, value: str) -> None:
        self._write_resolve(code, value)
        self._write_exclusions(code, value)
        for name, inner in self._by_name():
            code.merge_entry(value, name, partial(inner.write_merge, code))

    def _write_resolve(self, code: FastPathCode, value: str) -> None:
        code.resolve(value, () if self.excluded else self.term)  # type: ignore[arg-type]

    def _by_name(self) -> list[tuple[str, Pattern]]:
        entries = {e.name: e.value for e in self.elements if type(e.name) is str}
        if self.repeats or len(entries) < len(self.elements):
            raise NoFastPath
        return list(entries.items())


def _stored_entries(bundle: Term | None) -> dict[str, Term]:
    if bundle is None:
        return {}
    if type(bundle) is tuple:
        entries = {entry_name(x): x[1] for x in bundle if type(x) is tuple and len(x) == 2}
        if len(entries) == len(bundle) and "" not in entries:
            return entries
    raise Lost
