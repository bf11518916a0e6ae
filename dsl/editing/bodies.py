"""What the names within a construction stand for: in its units, features and predicates."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias, get_args

from dsl.editing.source_atoms import is_list, term_of
from dsl.language.forms import Form
from dsl.language.one_of import ALL_OF, ONE_OF
from dsl.language.word_order import GAP, OPERATORS, PART_OPTIONS
from fcg import FeatureType
from fcg.construction import HASH
from fcg.logic import Term, Text, Var, leaves

Named: TypeAlias = Literal[
    "construction",
    "network",
    "template",
    "parameter",
    "variable",
    "feature",
    "value",  # categories and the constants of a meaning too, since variables carry them all
    "predicate",
    "set",
]
# A keyword is a word of the language, and an option is one that is written with a colon.
NameKind: TypeAlias = Named | Literal["string", "file", "number", "keyword", "option"]

NAMED = get_args(Named)  # the kinds of thing whose names a grammar chooses
FORM_PREDICATES = ("string", "sequence", "meets", "precedes", "before", "adjacent", "first", "last")
_OPERATORS = (HASH, "not", ">>", "--", "<-", ONE_OF, ALL_OF, GAP)


class Occurrence(NamedTuple):
    kind: NameKind
    atom: Term  # a `SourceAtom`, if it comes from a text
    owner: str | None = None  # the feature that it is in
    defines: bool = False  # it is declared or contributed here
    scope: Hashable = None  # of a variable or parameter
    choices: Collection[str] = ()  # the words of the language that may stand here

    @property
    def term(self) -> Term:
        return term_of(self.atom)

    @property
    def space(self) -> NameKind:
        """Predicates and values share their names, since a variable can carry one to the other."""
        return "value" if self.kind == "predicate" else self.kind

    @property
    def key(self) -> Hashable:
        """Occurrences of the same thing have the same key."""
        return self.space, self.term, self.scope


def keys_and_values(items: Form) -> Iterator[tuple[Term, Term]]:
    return zip(items[::2], (*items[1::2], ()), strict=False)


def as_list(term: Term) -> Form:
    return term if type(term) is tuple else (term,)


def _is_hole(term: Term) -> bool:
    return type(term) is str and term.startswith("$")


class BodyWalk:
    """Each method goes through one kind of part, and adds the atoms in it to `found`."""

    def __init__(self, types: Mapping[str, FeatureType]) -> None:
        self.found: list[Occurrence] = []
        self._types = types
        self._scope = object()  # stands for the definition, to which variables are local
        self._contributing = False

    def _note(
        self,
        kind: NameKind,
        term: Term,
        owner: str | None = None,
        defines: bool = False,
        choices: Collection[str] = (),
    ) -> None:
        """Notes each atom of a term. `kind` is for its symbols: other atoms show their own."""
        for atom in leaves(term) if isinstance(term, tuple) else (term,):
            value = term_of(atom)
            if type(value) is Var:
                found = Occurrence("variable", atom, owner, scope=self._scope)
            elif type(value) is not str:
                other: NameKind = "file" if kind == "file" else "string"
                found = Occurrence(other if type(value) is Text else "number", atom, owner)
            elif value in _OPERATORS and kind != "predicate":
                found = Occurrence("keyword", atom)
            else:
                found = Occurrence(kind, atom, owner, defines, None, choices)
            if not _is_hole(atom):
                self.found.append(found)

    def _option(self, key: Term, value: Term) -> None:
        if key in ("features", "first", "last"):
            self.features(as_list(value))
        elif key == "meaning":
            self.predicates(value, "meaning")
        elif key in ("form", "context", "constituents"):
            for part in as_list(value):
                self._unit(part)
        elif key in ("cxn-set", "label"):
            self._note("set", value)
        elif key == "attributes":
            for name, item in keys_and_values(as_list(value)):
                self._note("option", name)
                self._note("set" if name == "label" else "value", item)
        elif key != "feature-types":
            self._note("keyword", value)

    def _unit(self, unit: Term) -> None:
        if not is_list(unit):
            self._note("keyword", unit, "form")
        elif unit[0] in OPERATORS:
            self._note("keyword", unit[0], choices=OPERATORS)
            at = next((i for i, x in enumerate(unit) if i and x in PART_OPTIONS), len(unit))
            for part in unit[1:at]:
                self._unit(part)
            for key, value in keys_and_values(unit[at:]):
                self._note("option", key, choices=PART_OPTIONS)
                self._contributing = key in ("features", "meaning")
                self._option(key, value)
            self._contributing = False
        else:
            self._note("keyword" if unit[0] == "root" else "value", unit[0], "unit")
            self.features(unit[1:])

    def features(self, features: Form, owner: str | None = None) -> None:
        for feature in features:
            if not is_list(feature):
                self._note("value", feature, owner)
            elif feature[0] in (HASH, "not", ONE_OF, ALL_OF):
                self._note("keyword", feature[0])
                self.features((feature[1:],) if feature[0] == HASH else feature[1:], owner)
            elif is_list(feature[0]):  # one bundle of a set of them
                self.features(feature, owner)
            else:
                self._note("feature", feature[0], owner, self._contributing)
                self._value(str(feature[0]), feature[1:])

    def _value(self, name: str, rest: Form) -> None:
        """A feature's value is read by its type, as `fcg.patterns` reads it."""
        if len(rest) == 1 and is_list(choice := rest[0]) and choice[0] == ONE_OF:
            self._note("keyword", choice[0])
            for item in choice[1:]:
                if item == "as":
                    self._note("option", item)
                else:
                    self._value(name, (item,))
            return
        kind = self._types[name].kind if name in self._types else "default"
        parts = [item for item in rest if item != ">>" and not _is_hole(item)]
        lists = list(filter(is_list, parts))
        if kind.endswith("predicates"):
            for item in rest:
                self.predicates(item, name)
        elif (
            kind in ("set", "sequence")
            or len(lists) < len(parts)
            or all(len(x) == 1 and kind == "default" for x in lists)
        ):
            self._note("value", rest, name, self._contributing)
        else:
            self.features(rest, name)

    def predicates(self, predicates: Term, owner: str) -> None:
        if not is_list(predicates):
            self._note("value", predicates, owner)
        for predicate in predicates if is_list(predicates) else ():
            if not is_list(predicate):
                self._note("value", predicate, owner)
            elif predicate[0] == "not" and any(map(is_list, predicate[1:2])):
                self._note("keyword", predicate[0])
                self.predicates(predicate[1:], owner)
            elif owner == "form":
                self._note("keyword", predicate[0], choices=FORM_PREDICATES)
                for item in leaves(predicate[1:]):
                    self._note("keyword" if item == "regex" else "value", item, owner)
            else:
                self._note("predicate", predicate[0], owner, self._contributing)
                self._note("value", predicate[1:], owner, self._contributing)
