"""Sets, whose elements match in any order.

Matching gives each element of the pattern a stored element of its own. Merging may also add
elements, and keeps only the results that add the fewest:

    pattern      stored       match       merge
    (a ?x)       (b a)        ?x = b      (b a), with ?x = b
    (a c)        (b a)        fails       (b a c)
    (NOT b)      (b a)        fails       fails
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fcg.logic import Bindings, Linked, Term, Var, rename, variables, walk
from fcg.logic.unification import injections
from fcg.patterns.pattern import (
    ANY,
    Context,
    Lost,
    Merged,
    Mismatch,
    NoFastPath,
    Path,
    Pattern,
    bounded,
)
from fcg.patterns.positional import Whole
from fcg.patterns.writers import FastPathCode, FinderCode

# A back end matches a set in one call, which the time limit cannot interrupt.
MAX_UNTIMED_TRIES = 10_000


@dataclass
class Unordered(Pattern):
    """A set: each element needs a stored one of its own, and nothing excluded may be there."""

    elements: tuple[Pattern, ...]
    excluded: tuple[Pattern, ...] = ()

    def __post_init__(self) -> None:
        self.term: tuple[Term, ...] = self.arrange([element.term for element in self.elements])
        self.needs_presence = bool(self.elements)
        self.negates = bool(self.excluded)
        self.overwrites = any(element.overwrites for element in self.elements)
        self.is_plain = bool(self.elements) and all(e.is_plain for e in self.elements)
        self.is_flat = all(type(element) is Whole for element in self.elements)

    def arrange(self, items: Sequence[Term]) -> tuple[Term, ...]:
        """The elements in the order in which they are stored."""
        return tuple(items)

    def allows(self, items: tuple[Term, ...], bindings: Bindings, context: Context) -> bool:
        """Whether no stored element is an excluded one."""
        return not any(e.match(item, bindings, context) for e in self.excluded for item in items)

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        items = walk(stored, bindings)
        if type(items) is not tuple:
            if not self.elements:
                return [bindings]
            return [] if self.excluded else super().match(items, bindings, context)
        found = bounded(self.injections(items, bindings, context)) if self.elements else [bindings]
        return [b for b in found if self.allows(items, b, context)] if items else found

    def injections(
        self, items: tuple[Term, ...], bindings: Bindings, context: Context
    ) -> Iterator[Bindings]:
        if self.is_flat and len(items) ** len(self.elements) <= MAX_UNTIMED_TRIES:
            return context.backend.match_set(self.term, items, bindings, context.linked)

        def match(element: Pattern, item: Term, bindings: Bindings) -> list[Bindings]:
            context.check_time()
            return element.match(item, bindings, context)

        return injections(self.elements, items, bindings, match)

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        if stored is None and self.is_plain:
            return [(self.term, bindings)]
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

    def partners(
        self, element: Pattern, items: tuple[Term, ...], bindings: Bindings, context: Context
    ) -> tuple[Sequence[int], bool]:
        """The stored elements that one of ours may merge with, and whether it may be added."""
        return range(len(items)), True

    def _unions(
        self, items: tuple[Term, ...], bindings: Bindings, context: Context
    ) -> Iterator[tuple[tuple[Term, ...], Bindings]]:
        """Ways to merge or add each element. They include all those with the smallest union."""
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
            places, addable = self.partners(element, items, bindings, context)
            if addable:
                for value, result in element.merge(None, bindings, context):
                    longer = union if value is None else (*union, value)  # a negation adds nothing
                    stack.append((done + 1, used, longer, result))
            for i in reversed(places):
                if not used >> i & 1:
                    for value, result in reversed(element.merge(items[i], bindings, context)):
                        assert value is not None
                        changed = (*union[:i], value, *union[i + 1 :])
                        stack.append((done + 1, used | 1 << i, changed, result))

    def links(self, stored: Term, context: Context) -> Iterator[tuple[str, str]]:
        """Each element takes the stored one that needs the fewest links, and the first of those."""
        items = stored if type(stored) is tuple else ()
        for element in self.elements:
            fitting = [item for item in items if element.merge(item, {}, context)]
            yield from min(([*element.links(x, context)] for x in fitting), key=len, default=())

    def despite(self, contribution: Pattern) -> Pattern:
        if not isinstance(contribution, Unordered):
            return self
        kept = [e for e in self.excluded if not contribution.includes(Unordered((e,)))]
        return replace(self, excluded=tuple(kept))

    def includes(self, part: Pattern) -> bool:
        if not isinstance(part, Unordered):
            return False
        return all(any(own.includes(p) for own in self.elements) for p in part.elements)

    def parts(self) -> Iterator[Pattern]:
        yield self
        for element in (*self.elements, *self.excluded):
            yield from element.parts()

    def places(self, path: Path) -> Iterator[tuple[Path, Term]]:
        for element in self.elements:
            yield from element.places(path)

    def exclusions(self) -> list[Term]:
        return [e.term for e in self.excluded if type(e) is Whole and not variables(e.term)]

    def misses(
        self,
        stored: Term | None,
        bindings: Bindings,
        context: Context,
        merging: bool,
        path: tuple[Term, ...],
    ) -> tuple[list[Mismatch], Bindings]:
        if type(items := walk(stored, bindings)) is tuple:
            for excluded in self.excluded:
                if any(excluded.match(item, bindings, context) for item in items):
                    return [Mismatch(path, excluded.term, stored, True)], bindings
        return super().misses(stored, bindings, context, merging, path)

    def widen(
        self, values: dict[Var, Term], may: Term | None, certain: Term | None, linked: Linked
    ) -> Term | None:
        if type(may) is Var:
            return may
        if not self.is_flat:
            raise Lost
        value = rename(self.term, values)
        if not value or may is None:
            return value or may
        return may + tuple([x for x in value if x not in may]) if type(may) is tuple else ANY

    def sift(self, code: FinderCode, value: str) -> None:
        for element in self.elements:
            element.sift(code, code.element(value))

    def write_match(self, code: FastPathCode, value: str) -> None:
        if not self.is_flat or len(self.term) > 1 or any(isinstance(x, tuple) for x in self.term):
            raise NoFastPath
        for leaf in self.term:
            code.match_element(leaf, value)
        self._write_exclusions(code, value)

    def write_merge(self, code: FastPathCode, value: str) -> None:
        if not self.is_flat:
            raise NoFastPath
        code.resolve(value)
        self._write_exclusions(code, value)
        if self.elements:
            code.merge_elements(self.term, value)

    def _write_exclusions(self, code: FastPathCode, value: str) -> None:
        names = [e.term for e in self.excluded if type(e) is Whole and e.term in code.named]
        if len(excluded := self.exclusions() + names) < len(self.excluded):
            raise NoFastPath
        for term in excluded:
            code.exclude(term, value)
