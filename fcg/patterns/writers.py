"""What a pattern may ask of the two code generators in `fcg.compiler`.

A `str` here is a Python expression in the generated code, unless it is called `name`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from fcg.construction import Feature
from fcg.logic import Term


class FinderCode(Protocol):
    """The loops and tests of a finder. They may let too much through, but never too little."""

    def compatible(self, term: Term, value: str, lenient: bool = False) -> None:
        """Tests that a value could unify with a term or, if `lenient`, merge with it."""

    def element(self, items: str) -> str:
        """Loops over the elements of a set."""

    def entries(self, bundle: str) -> str:
        """Prepares nested features for `entry`."""

    def entry(self, entries: str, name: str) -> str:
        """Loops over the values that a nested feature may have."""

    def certain_entry(self, bundle: str, name: str) -> str:
        """The one value of a nested feature, or `ANY` if it has none or several."""


class FastPathCode(Protocol):
    """The statements of a fast path. Each gives the exact result, or makes the path give up."""

    named: set[Term]  # the variables that the lock so far has bound to units

    def assign(self, expression: str) -> str:
        """A new local variable with this value."""

    def resolve(self, value: str, bundle: tuple[Feature, ...] = ()) -> None:
        """Looks behind a variable. One that is still open takes the shape of the bundle."""

    def unify(self, term: Term, value: str) -> None:
        """Unifies a term with a value."""

    def exclude(self, term: Term, items: str) -> None:
        """Fails if a set has this element."""

    def match_element(self, leaf: Term, items: str) -> None:
        """Matches an atom or variable with an element of a set."""

    def entry(self, bundle: str, name: str) -> str:
        """The value of a nested feature that must be there."""

    def merge_positional(self, term: Term, value: str) -> None:
        """Stores the term where there is no value, and otherwise unifies the two."""

    def merge_elements(self, terms: tuple[Term, ...], items: str) -> None:
        """Adds elements to a set."""

    def merge_entry(self, bundle: str, name: str, merge: Callable[[str], None]) -> None:
        """Updates a nested feature. `merge` writes the code that changes its value."""
