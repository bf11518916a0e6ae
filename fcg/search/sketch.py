"""What a merge may do to a unit, when only the atoms of the match are known."""

from __future__ import annotations

from fcg.compiler.finder import ANY
from fcg.compiler.patterns import Bundle, Entry, Not, Ordered, Pattern, Unordered, Whole, entry_name
from fcg.logic import Linked, Term, Var, rename


class Lost(Exception):
    """The merge may change what the unit was born with, so nothing is known of the feature."""


def widen(pattern: Pattern, values: dict[Var, Term], may: Term, born: Term, linked: Linked) -> Term:
    """A value that covers `may` both with and without the merge. None is an absent feature."""
    kind = type(pattern)
    if kind is Not or type(may) is Var:
        return may
    if kind is Bundle:
        assert isinstance(pattern, Bundle)
        return _widen_bundle(pattern, values, may, born, linked)
    if kind not in (Whole, Ordered, Unordered):
        raise Lost
    value = rename(pattern.term, values)
    if isinstance(pattern, Unordered):
        if any(type(element) is not Whole for element in pattern.elements):
            raise Lost
        if not value or may is None:
            return value or may
        return may + tuple([x for x in value if x not in may]) if type(may) is tuple else ANY
    if may is None or may == value:
        return value
    if born is not None:
        if kind is Ordered and type(born) is tuple and len(born) < len(value):
            raise Lost
        return may
    if kind is Ordered and type(may) is tuple and len(may) == len(value):
        return tuple([a if a == b else ANY for a, b in zip(may, value, strict=True)])
    return ANY


def _widen_bundle(
    pattern: Bundle, values: dict[Var, Term], may: Term, born: Term, linked: Linked
) -> Term:
    if not pattern.elements:
        return may
    entries, certain = _entries(may), _entries(born)
    for entry in pattern.elements:
        assert isinstance(entry, Entry)
        name = entry.name
        if (
            pattern.repeats
            or type(name) is not str
            or (linked and any(linked(name, n) for n in entries))
        ):
            raise Lost
        entries[name] = widen(entry.value, values, entries.get(name), certain.get(name), linked)
    return tuple(entries.items())


def _entries(bundle: Term) -> dict[Term, Term]:
    if bundle is None:
        return {}
    if type(bundle) is tuple and all(entry_name(item) and len(item) == 2 for item in bundle):
        entries = dict(bundle)
        if len(entries) == len(bundle):
            return entries
    raise Lost
