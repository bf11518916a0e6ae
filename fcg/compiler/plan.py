"""A construction read for one direction: what it matches, what it consumes, what it merges.

Each unit name is a *role*. The lock that is matched becomes *steps*, and all else becomes *merges*.

>>> import dsl
>>> demo = dsl.load("demo")
>>> plan = Plan(demo["noun-phrase-cxn"], Direction.COMPREHENSION, demo.settings.types)
>>> [(role.name, role.kind) for role in plan.roles]
[(?determiner, 'searched'), (?noun, 'searched'), (?noun-phrase-cxn-unit, 'new')]
>>> [fact.term for fact in plan.facts]
[('meets', ?determiner-right, ?noun-left)]
>>> [(merge.role.name, merge.feature) for merge in plan.merges[-2:]]
[(?determiner, 'footprints'), (?noun, 'footprints')]
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import Literal, NamedTuple

from fcg.construction import HASH, Construction, Direction, Feature, Name, is_hashed
from fcg.errors import GrammarError
from fcg.form.scope import SPAN, is_scoped
from fcg.logic import Predicate, Term, Var, leaves, show
from fcg.patterns import FeaturePattern, Not, Pattern, Unordered, Whole, is_negation, read_feature
from fcg.settings import FeatureTypes, Settings
from fcg.structure import Mark


class Role:
    """One unit name of a construction.

    A *searched* role matches an existing unit. A *named* one gets its name from the match, or is
    a constant, and is created if it is missing. Any other role is a *new* unit.
    """

    __slots__ = ("index", "kind", "marks", "matched", "name", "written")

    def __init__(self, name: Name) -> None:
        self.name = name
        self.kind: Literal["searched", "named", "new"] = "new"
        self.index = 0
        self.marks: list[Mark] = []  # the automatic footprints that it must lack, and is given
        self.matched: list[FeaturePattern] = []  # the features that are tested
        self.written: list[str] = []  # those that input is moved into, or that are merged


class FactPattern(NamedTuple):
    """A predicate to find in root. It is consumed if it has a role to move into."""

    feature: str
    term: Predicate
    role: Role | None


class Step(NamedTuple):
    """One test of the matched lock. Steps run as written, because negation binds nothing."""

    kind: Literal["name", "feature", "fact", "no-fact", "order", "no-order"]
    at: int  # of the role, or of the fact pattern
    feature: str
    pattern: Pattern


class Merge(NamedTuple):
    role: Role
    feature: str
    pattern: Pattern
    lock: bool  # it comes from the other lock, and not from a contributing unit


class Plan:
    def __init__(self, cxn: Construction, direction: Direction, types: FeatureTypes) -> None:
        self.cxn = cxn
        self.direction = direction
        self._types = _types_of(cxn, types)
        self._roles: dict[Name, Role] = {}
        self._marks = Mark(cxn.name, "matched"), Mark(cxn.name, "merged")
        self.steps: list[Step] = []
        self.facts: list[FactPattern] = []
        self.merges: list[Merge] = []
        self.orders: list[Step] = []  # scoped form, which is tested once the units are known
        self.consumed_orders: list[Predicate] = []
        self._read_matched_locks()
        self.steps += self.orders
        self._read_merges()

        self.roles = list(self._roles.values())
        self.searched = [role for role in self.roles if role.kind == "searched"]
        bound = set(leaves(tuple([s.pattern.term for s in self.steps if s.kind[:3] != "no-"])))
        for i, role in enumerate(self.roles):
            role.index = i
            if role.kind == "new" and (type(role.name) is not Var or role.name in bound):
                role.kind = "named"
        # What the names of new units start with.
        self.bases = [r.name.name if type(r.name) is Var else "" for r in self.roles]
        self.consumes = any(fact.role for fact in self.facts)
        self.merges_input = any(merge.feature == direction.input for merge in self.merges)
        self.marked = any(role.marks for role in self.roles)
        self.negates_root = any(step.kind == "no-fact" for step in self.steps)
        # Babel gives root a role of its own as soon as a lock mentions it, so no variable can.
        self.root_is_taken = (
            bool(self.facts or self.orders) or self.negates_root or "root" in self._roles
        )
        # A word without a meaning, which is supplied where a phrase needs it.
        self.is_spare = (
            direction is Direction.FORMULATION
            and not self.steps
            and [role.kind for role in self.roles] == ["new"]
            and "form" in self.roles[0].written
        )

    def _role(self, name: Name) -> Role:
        if name not in self._roles:
            self._roles[name] = Role(name)
        return self._roles[name]

    def _mark(self, role: Role, side: int) -> None:
        mark = self._marks[side]
        if self.cxn.automatic_footprints and role.name != "root" and mark not in role.marks:
            role.marks.append(mark)

    def _read_matched_locks(self) -> None:
        locks = [
            (unit, read_features(map(_tested, unit.locks(self.direction)[0]), self._types))
            for unit in self.cxn.conditional
        ]
        # Searched roles come first, so that their places are those of the units that were found.
        for unit, entries in locks:
            if any(not self._in_root(unit.name, *entry) for entry in entries):
                role = self._role(unit.name)
                role.kind, role.index = "searched", list(self._roles).index(unit.name)
        for unit, entries in locks:
            named = False
            for entry, hashed in entries:
                if self._in_root(unit.name, entry, hashed):
                    consumed = hashed and unit.name != "root"
                    self._read_facts(entry, self._role(unit.name) if consumed else None)
                    continue
                role = self._role(unit.name)
                if not named:
                    self.steps.append(Step("name", role.index, "", Whole(unit.name)))
                    named = True
                self.steps.append(Step("feature", role.index, entry.feature, entry.value))
                role.matched.append(entry)
                self._mark(role, 0)

    def _in_root(self, unit: Name, entry: FeaturePattern, hashed: bool) -> bool:
        """Whether a lock's feature is looked for among root's facts, and not in a unit."""
        if unit == "root" and entry.name == "boundaries" and self.direction.input == "form":
            return type(entry.value) is Unordered and all(
                type(t) is tuple and len(t) == 3 for t in entry.value.term
            )
        if hashed or unit != "root" or entry.name != self.direction.input:
            return hashed
        return type(entry.value) is Unordered and all(
            type(t) is tuple and t for t in entry.value.term
        )

    def _read_facts(self, entry: FeaturePattern, role: Role | None) -> None:
        if type(entry.value) is not Unordered:
            return
        feature = entry.feature
        for element in entry.value.elements:
            assert type(element.term) is tuple  # `validate` or `_in_root` has seen to that
            if self._read_order("order", feature, element.term, role):
                continue
            # As in Babel, two units may ask for the same piece of form. The first one gets it.
            taken = [fact.term for fact in self.facts if fact.role not in (None, role)]
            if role and feature == "form" and element.term in taken:
                continue
            self.steps.append(Step("fact", len(self.facts), feature, element))
            self.facts.append(FactPattern(feature, element.term, role))
            if role and feature not in role.written:
                role.written.append(feature)
        for element in entry.value.excluded:
            if not self._read_order("no-order", feature, element.term, None):
                self.steps.append(Step("no-fact", 0, feature, element))

    def _read_order(
        self, kind: Literal["order", "no-order"], feature: str, term: Term, role: Role | None
    ) -> bool:
        """Takes a predicate if it is one of scoped form. A scope itself constrains nothing."""
        if self.direction is not Direction.COMPREHENSION:
            return False
        if feature == "boundaries" and not role and type(term) is tuple and len(term) == 3:
            self.orders.append(Step(kind, 0, feature, Whole((SPAN, *term))))
        elif feature == "form" and is_scoped(term):
            self.orders.append(Step(kind, 0, feature, Whole(term[:3])))
            if role:
                self.merges.append(Merge(role, feature, Unordered((Whole(term),)), True))
                self.consumed_orders.append(term[:3])
        else:
            return False
        return True

    def _read_merges(self) -> None:
        contributions = [
            Merge(self._role(unit.name), entry.feature, entry.value, False)
            for unit in self.cxn.contributing
            for entry, _ in read_features(unit.features, self._types)
        ]
        for contributing in self.cxn.contributing:
            self._role(contributing.name)
        merged = [f for unit in self.cxn.conditional for f in unit.locks(self.direction)[1]]
        self.overwritten = {m.feature for m in contributions if m.pattern.overwrites}
        self.overwritten |= {
            e.feature for e, _ in read_features(merged, self._types) if e.overwrites
        }
        formulating = self.direction is Direction.FORMULATION
        locks = []
        for unit in self.cxn.conditional:
            lock = unit.locks(self.direction)[1]
            if (
                unit.name == "root"
            ):  # as in Babel, root's feature is not merged if a HASH has it too
                others = [f for u in self.cxn.conditional for f in u.locks(self.direction)[1]]
                lock = tuple([f for f in lock if all(o[:2] != (HASH, f[0]) for o in others)])
            if unit.name == "root" and not lock:
                continue
            role = self._role(unit.name)
            for entry, hashed in read_features(lock, self._types):
                if not hashed:
                    self._mark(role, 1)
                if entry in role.matched and not self.overwritten:
                    continue  # merging what has just matched changes nothing
                pattern = entry.value
                # Formulation merges contributions first, so the lock's NOT must ignore them.
                for own in contributions if formulating else ():
                    if own.role is role and own.feature == entry.name:
                        pattern = pattern.despite(own.pattern)
                locks.append(Merge(role, entry.feature, pattern, True))
        self.merges += contributions + locks if formulating else locks + contributions
        for merge in self.merges:
            if merge.feature not in merge.role.written:
                merge.role.written.append(merge.feature)

    @property
    def calls_python(self) -> bool:
        """Whether any feature has a procedural attachment."""
        patterns = [step.pattern for step in self.steps] + [merge.pattern for merge in self.merges]
        return any(part.calls_python for pattern in patterns for part in pattern.parts())

    @cached_property
    def claims(self) -> list[tuple[Role, str, Term]]:
        return list(self._claims())

    def _claims(self) -> Iterator[tuple[Role, str, Term]]:
        """Manual footprints: ground elements that a unit must lack, and is then given."""
        for merge in self.merges:
            if isinstance(merge.pattern, Unordered):
                tests = [e.value for e in merge.role.matched if e.name == merge.feature]
                lacked = [term for test in tests for term in test.exclusions()]
                for term in merge.pattern.term:
                    if term in lacked:
                        yield merge.role, merge.feature, term


@lru_cache(maxsize=4096)
def _tested(feature: Feature) -> Feature:
    """In a lock that is matched, `old >> new` asks for `old`, and changes nothing."""
    kept = feature[: feature.index(">>")] if ">>" in feature else feature
    return tuple([_tested(part) if type(part) is tuple else part for part in kept])


def read_features(
    features: Iterable[Feature], types: FeatureTypes
) -> list[tuple[FeaturePattern, bool]]:
    """Each feature's pattern, and whether it is under HASH."""
    return [entry for feature in features for entry in _read(feature, types)]


@lru_cache(maxsize=4096)  # constructions have most of their features in common
def _read(feature: Feature, types: FeatureTypes) -> list[tuple[FeaturePattern, bool]]:
    if is_negation(feature):
        entries = [read_feature(excluded, types) for excluded in feature[1:]]
        return [(FeaturePattern(entry.name, Not((entry.value,))), False) for entry in entries]
    hashed = is_hashed(feature)
    return [(read_feature(feature[1:] if hashed else feature, types), hashed)]


def _types_of(cxn: Construction, types: FeatureTypes) -> FeatureTypes:
    return FeatureTypes({**types, **cxn.feature_types}) if cxn.feature_types else types


def validate(cxn: Construction, types: FeatureTypes) -> None:
    """Raises GrammarError if the construction could not be planned, in either direction."""
    types = _types_of(cxn, types)
    parts = [(unit.name, unit.features) for unit in cxn.contributing]
    parts += [(name, (*one, *other)) for name, one, other in cxn.conditional]
    try:
        for name, features in parts:
            if type(name) not in (str, Var):
                raise GrammarError(f"a unit's name must be a symbol or variable: {show(name)}")
            for entry, hashed in read_features(filterfalse(_atomic, features), types):
                _validate(entry, hashed)
    except GrammarError as error:
        raise GrammarError(f"in {show(cxn.written_name)}: {error.message}", cxn.position) from None


def validate_top(settings: Settings) -> None:
    try:
        for entry, hashed in read_features(settings.top, settings.types):
            if hashed or entry.name in ("form", "meaning", *settings.hierarchy_features):
                raise GrammarError(f"a unit's {show(entry.name)} cannot be tested here")
            if entry.overwrites:
                raise GrammarError(">> belongs in a construction")
            _validate(entry, False)
    except GrammarError as error:
        raise GrammarError(f"in :top: {error.message}") from None


def _atomic(feature: Feature) -> bool:
    return (
        type(feature) is tuple
        and len(feature) == 2
        and type(feature[0]) is str
        and feature[0] != "not"
        and type(feature[1]) is not tuple
    )


def _validate(entry: FeaturePattern, hashed: bool) -> None:
    if type(entry.name) is not str:
        raise GrammarError(f"a unit's feature needs a symbol as its name, not {show(entry.name)}")
    if hashed and entry.value != Whole(()):
        if type(entry.value) is not Unordered:
            raise GrammarError(f"HASH takes a set of predicates, and this {entry.name} is not one")
        for term in entry.value.term:
            if type(term) is not tuple or not term:
                example = "(HASH meaning ((dog ?x)))"
                raise GrammarError(f"expected a predicate as in {example}, found {show(term)}")
