"""All that a generated finder may read: the facts of an input, and the units so far.

The compiler writes code against `Pools`, and knows nothing of the search. The search fills them,
through its subclass `WorkingMemory`. A *pool* has the units that hold one key, such as `(cat np)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from fcg.logic import Linked, Term, Var
from fcg.patterns import ANY, Context, Key
from fcg.root import LOOSE, FactTables
from fcg.structure import Features


class Unit:
    """A unit as a finder sees it: the features that are `certain`, and those that are `possible`.

    The two differ only in the forecast, where a unit stands for all that it may become.
    """

    __slots__ = ("certain", "companions", "held", "name", "origin", "past", "position", "possible")
    # Only the forecast uses these four.
    companions: dict[str, frozenset[str]]  # for a feature added later, those that come with it
    origin: int  # the bit of the event that makes it
    past: int  # the events that making it takes
    held: int  # the resources of those events

    def __init__(self, name: Term, certain: Features, possible: Features, position: int) -> None:
        self.name = name
        self.certain = certain
        self.possible = possible
        self.position = position  # of its rightmost piece of input


class Pools:
    __slots__ = ("_bundles", "by_key", "context", "gone", "linked", "named", "tables")

    def __init__(self, context: Context, tables: FactTables, gone: int) -> None:
        self.context = context
        self.linked = context.linked
        self.tables = tables
        self.gone = gone  # the bits of the input that has been consumed
        self.by_key: dict[Key, dict[Unit, None]] = {}
        self.named: dict[Term, list[Unit]] = {}
        self._bundles: dict[int, Any] = {}

    def called(self, name: Term) -> Sequence[Unit]:
        """The units that may have this name."""
        if type(name) in LOOSE:
            return [unit for units in self.named.values() for unit in units]
        return self.named.get(name, ())

    def entries(self, bundle: Term) -> Any:
        """An object whose `get(name, ())` is `nested(bundle, name)`.

        Many finders ask about the same bundle, so it is kept as a dict where its names are plain.
        """
        known = self._bundles.get(id(bundle))
        if known is None:
            known = {None: bundle}  # a reference to the bundle keeps its id from being used again
            for item in bundle if type(bundle) is tuple and not self.linked else (None,):
                if (
                    type(item) is not tuple
                    or len(item) != 2
                    or item[0] in known
                    or type(item[0]) is Var
                ):
                    known = _Irregular(bundle, self.linked)
                    break
                known[item[0]] = item[1:]
            self._bundles[id(bundle)] = known
        return known


def nested(bundle: Term, name: str, linked: Linked) -> Sequence[Term]:
    """The values that a nested feature may have."""
    if type(bundle) is not tuple:
        return (ANY,) if type(bundle) in LOOSE else ()
    values = []
    for item in bundle:
        if (
            type(item) is tuple
            and len(item) == 2
            and (
                item[0] == name
                or type(item[0]) is Var
                or (linked and type(item[0]) is str and linked(name, item[0]))
            )
        ):
            values.append(item[1])
    return values


class _Irregular(NamedTuple):
    bundle: Term
    linked: Linked

    def get(self, name: str, _: Term) -> Sequence[Term]:
        return nested(self.bundle, name, self.linked)
