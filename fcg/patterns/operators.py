"""Patterns that act on other patterns: NOT, `>>` and procedural attachments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fcg.errors import GrammarError
from fcg.logic import Bindings, Linked, Term, Var, substitute
from fcg.patterns.pattern import ANY, Context, Merged, Mismatch, Path, Pattern


@dataclass
class Not(Pattern):
    """A whole value that must be absent, or match none of the alternatives."""

    excluded: tuple[Pattern, ...]
    term = ()
    negates = True

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        blocked = stored != () and any(e.match(stored, bindings, context) for e in self.excluded)
        return [] if blocked else [bindings]

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        return [(stored, b) for b in self.ways(stored, bindings, context, False)]

    def parts(self) -> Iterator[Pattern]:
        yield self
        for excluded in self.excluded:
            yield from excluded.parts()

    def misses(
        self,
        stored: Term | None,
        bindings: Bindings,
        context: Context,
        merging: bool,
        path: tuple[Term, ...],
    ) -> tuple[list[Mismatch], Bindings]:
        return [Mismatch(path, () if stored is None else stored, stored, True)], bindings

    def widen(
        self, values: dict[Var, Term], may: Term | None, certain: Term | None, linked: Linked
    ) -> Term | None:
        return may


@dataclass
class Overwriting(Pattern):
    """`old >> new`, which merges with a value that matches `old` by replacing it."""

    old: Pattern
    new: Pattern
    overwrites = True

    def __post_init__(self) -> None:
        self.term = self.new.term

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        return [(self.term, b) for b in self.old.ways(stored, bindings, context, False)]

    def links(self, stored: Term, context: Context) -> Iterator[tuple[str, str]]:
        return self.old.links(stored, context)

    def parts(self) -> Iterator[Pattern]:
        yield self
        yield from self.old.parts()
        yield from self.new.parts()

    def places(self, path: Path) -> Iterator[tuple[Path, Term]]:
        return self.new.places(path)

    def misses(
        self,
        stored: Term | None,
        bindings: Bindings,
        context: Context,
        merging: bool,
        path: tuple[Term, ...],
    ) -> tuple[list[Mismatch], Bindings]:
        return [Mismatch(path, self.old.term, stored)], bindings


@dataclass
class Attached(Pattern):
    """A value that a procedural attachment rewrites before its base type reads it."""

    attachment: str
    term: Term
    read: Callable[[Term], Pattern]
    calls_python = True

    def _rewrite(
        self, stored: Term | None, bindings: Bindings, context: Context, merging: bool
    ) -> tuple[Term, Bindings] | None:
        if self.attachment not in context.attachments:
            raise GrammarError(f"no procedural attachment :{self.attachment} was supplied")
        term, stored = substitute(self.term, bindings), substitute(stored, bindings)
        return context.attachments[self.attachment](term, stored, bindings, merging)

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        found = self._rewrite(stored, bindings, context, False)
        return [] if found is None else self.read(found[0]).match(stored, found[1], context)

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        found = self._rewrite(stored, bindings, context, True)
        return [] if found is None else self.read(found[0]).merge(stored, found[1], context)

    def places(self, path: Path) -> Iterator[tuple[Path, Term]]:
        yield path, ANY
