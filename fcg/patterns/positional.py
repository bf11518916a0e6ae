"""Patterns that are unified place by place: atoms, variables, predicates and sequences."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from fcg.logic import Bindings, Linked, Term, Var, rename, substitute, walk
from fcg.patterns.pattern import ANY, Context, Key, Lost, Merged, Path, Pattern, bounded
from fcg.patterns.writers import FastPathCode, FinderCode


class _Positional(Pattern):
    is_plain = True

    def links(self, stored: Term, context: Context) -> Iterator[tuple[str, str]]:
        pairs, linked = [(self.term, stored)], context.linked
        for one, other in pairs:
            if type(one) is tuple and type(other) is tuple:
                pairs += zip(one, other, strict=False)
            elif type(one) is type(other) is str and one != other and linked and linked(one, other):
                yield one, other

    def widen(
        self, values: dict[Var, Term], may: Term | None, certain: Term | None, linked: Linked
    ) -> Term | None:
        value = rename(self.term, values)
        if may is None or may == value:
            return value
        return may if type(may) is Var else self._widen(value, may, certain)

    def _widen(self, value: Term, may: Term, certain: Term | None) -> Term:
        return ANY if certain is None else may

    def sift(self, code: FinderCode, value: str) -> None:
        code.compatible(self.term, value)

    def sift_merge(self, code: FinderCode, value: str) -> None:
        code.compatible(self.term, value, lenient=True)

    def write_match(self, code: FastPathCode, value: str) -> None:
        code.unify(self.term, value)

    def write_merge(self, code: FastPathCode, value: str) -> None:
        code.merge_positional(self.term, value)


@dataclass
class Whole(_Positional):
    """An atom, variable or predicate, which is unified as it stands."""

    term: Term

    def __post_init__(self) -> None:
        self.is_variable = type(self.term) is Var
        self.negates = self.term == ()  # nil demands absence
        self.needs_presence = not (self.is_variable or self.negates)

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        if walk(self.term, bindings) == () and type(walk(stored, bindings)) is tuple:
            return [(stored, bindings)]
        return super().merge(stored, bindings, context)

    def keys(self, path: Path) -> Iterator[Key]:
        if not (self.is_variable or isinstance(self.term, tuple)):
            yield path, self.term

    def sift_merge(self, code: FinderCode, value: str) -> None:
        if not isinstance(self.term, tuple):
            super().sift_merge(code, value)

    def write_merge(self, code: FastPathCode, value: str) -> None:
        base = Pattern if isinstance(self.term, tuple) else _Positional
        base.write_merge(self, code, value)


@dataclass
class Ordered(_Positional):
    """A sequence. Merging accepts a prefix of the stored list, and lengthens a shorter one."""

    term: tuple[Term, ...]
    needs_presence = True

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        items = substitute(stored, bindings)
        if type(items) is not tuple:
            return super().merge(stored, bindings, context)
        if len(items) >= len(self.term):
            return [(items, b) for b in self.match(items[: len(self.term)], bindings, context)]
        # As in Babel, the stored items take the first places in which they fit.
        for places in bounded(combinations(range(len(self.term)), len(items))):
            kept = dict(zip(places, items, strict=True))
            value = tuple([kept.get(i, item) for i, item in enumerate(self.term)])
            if found := self.match(value, bindings, context):
                return [(value, b) for b in found]
        return []

    def _widen(self, value: Term, may: Term, certain: Term | None) -> Term:
        assert type(value) is tuple
        if type(certain) is tuple and len(certain) < len(value):
            raise Lost
        if certain is None and type(may) is tuple and len(may) == len(value):
            return tuple([a if a == b else ANY for a, b in zip(may, value, strict=True)])
        return super()._widen(value, may, certain)
