"""What every kind of pattern can do. A stored value of None means that the feature is absent."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

from fcg.errors import Runaway
from fcg.extensions import Attachment
from fcg.logic import Backend, Bindings, Linked, Term, Var, fresh, leaves
from fcg.patterns.writers import FastPathCode, FinderCode
from fcg.settings import Scoping

Item = TypeVar("Item")
Merged: TypeAlias = list[tuple[Term | None, Bindings]]
Path: TypeAlias = tuple[str, ...]  # a feature's name, after those that it is nested in
Key: TypeAlias = tuple[Path, Term | None]  # a feature and an atom that it holds, if any is asked

ANY = fresh("any")  # stands for a value of which nothing is known


class Context(NamedTuple):
    """What one search unifies with."""

    backend: Backend
    linked: Linked
    check_time: Callable[[], None]  # raises once the time is up
    attachments: Mapping[str, Attachment]
    scoping: Scoping = Scoping()


class Mismatch(NamedTuple):
    """One reason why a pattern does not fit. With `excluded`, `expected` must not be there."""

    path: tuple[Term, ...]  # a nested feature's name may be a variable
    expected: Term
    found: Term | None
    excluded: bool = False


class Lost(Exception):
    """A merge may change what a unit was made with, so nothing is known of the feature."""


class NoFastPath(Exception):
    """No fast path can be written for a pattern, so `match` and `merge` are used."""


def bounded(items: Iterable[Item]) -> list[Item]:
    """The items as a list. Raises `Runaway` if there are too many."""
    found = list(islice(items, Runaway.MAX_SIZE + 1))
    if len(found) > Runaway.MAX_SIZE:
        raise Runaway
    return found


class Pattern:
    term: Term  # what merging stores where nothing was

    # The definition

    def match(self, stored: Term, bindings: Bindings, context: Context) -> list[Bindings]:
        """Each extension of the bindings under which the stored value meets the pattern."""
        result = context.backend.unify(self.term, stored, bindings, context.linked)
        return [] if result is None else [result]

    def merge(self, stored: Term | None, bindings: Bindings, context: Context) -> Merged:
        """Each value that results from adding the pattern, with its bindings."""
        if stored is None:
            return [(self.term, bindings)]
        return [(stored, result) for result in self.match(stored, bindings, context)]

    def links(self, stored: Term, context: Context) -> Iterator[tuple[str, str]]:
        """The links between categories that it took to fit this value, given that it does fit."""
        return iter(())

    def despite(self, contribution: Pattern) -> Pattern:
        """The pattern without those negations that a contribution would trip."""
        return self

    def includes(self, part: Pattern) -> bool:
        """Whether the pattern gives all that `part` asks for."""
        return self == part

    # What the pattern reads and writes

    def parts(self) -> Iterator[Pattern]:
        """The pattern and all those in it."""
        yield self

    def places(self, path: Path) -> Iterator[tuple[Path, Term]]:
        """Each atom and variable that the pattern asks for or gives, with its feature."""
        return ((path, leaf) for leaf in leaves(self.term))

    def keys(self, path: Path) -> Iterator[Key]:
        """The atoms that are the whole value of a feature. A unit can be indexed by any of them."""
        return iter(())

    def exclusions(self) -> list[Term]:
        """The elements whose mere presence makes the match fail."""
        return []

    negates = False  # it can fail because something is there
    overwrites = False
    needs_presence = False  # it never matches an absent feature
    is_variable = False  # it takes any value, and tests nothing by itself
    calls_python = False

    # How it misses

    def misses(
        self,
        stored: Term | None,
        bindings: Bindings,
        context: Context,
        merging: bool,
        path: tuple[Term, ...],
    ) -> tuple[list[Mismatch], Bindings]:
        """Why a value does not fit, and the bindings from the parts of it that do."""
        return [Mismatch(path, self.term, stored)], bindings

    def ways(
        self, stored: Term | None, bindings: Bindings, context: Context, merging: bool
    ) -> list[Bindings]:
        """The bindings from `merge` or from `match`."""
        if merging:
            return [result for _, result in self.merge(stored, bindings, context)]
        return self.match(() if stored is None else stored, bindings, context)

    # What the search can foresee

    def widen(
        self, values: dict[Var, Term], may: Term | None, certain: Term | None, linked: Linked
    ) -> Term | None:
        """For the forecast: all that a feature may hold, whether or not this merge happens.

        `may` is all that it may hold so far, and `certain` what it holds for sure. `values` are
        those of the pattern's variables. For a set, `(a)` widens `(b)` to `(b a)`. For an atom,
        `sg` widens a possible `pl` to `ANY`.
        """
        raise Lost

    def sift(self, code: FinderCode, value: str) -> None:
        """Writes tests that every value that matches passes."""

    def sift_merge(self, code: FinderCode, value: str) -> None:
        """Writes tests that every value that merges passes."""

    # Its code in a fast path

    is_plain = False  # merging it where nothing is gives just its term

    def write_match(self, code: FastPathCode, value: str) -> None:
        """Writes code that does what `match` does."""
        raise NoFastPath

    def write_merge(self, code: FastPathCode, value: str) -> None:
        """Writes code that leaves the merged value in `value`. None there is an absent feature."""
        raise NoFastPath
