"""Finding the units and facts on which a construction *may* apply.

A finder is generated code: a join that starts from a given unit and follows shared variables
through root's tables and the pools of other units. For a determiner that meets a noun, starting
from the noun, it comes to this:

    for fact in the `meets` facts whose second word is noun.left:
        if the fact is consumed: continue
        for determiner in the pool of (cat determiner):
            if determiner.right is not the fact's first word: continue
            if both have an atom as their number, and the two differ: continue
            propose (determiner, noun) with that fact

It never unifies. A variable in the structure is simply compatible with everything, so a finder may
propose too much but never too little, whatever gets bound later. Only applying the construction
decides. All that the code reads is in `fcg.compiler.pools`.

In the code, `u0` is the unit in role 0, `f0` the fact for fact pattern 0, and `t0` the mask of the
input that is taken before that fact.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias, TypeVar

from fcg.compiler.plan import Plan, Role
from fcg.compiler.pools import Pools, Unit
from fcg.compiler.source import NestedLoops, display
from fcg.logic import Term, Var, leaves, variables
from fcg.patterns import ANY, Context, FeaturePattern, Key, Whole
from fcg.root import LOOSE, Fact, FactTables

NO_KEY: Key = ((), None)  # stands for any unit

Owner = TypeVar("Owner")  # what a finder was written for, which it only hands back
# The owner, the units, the facts, the facts' mask, the rightmost position, and the values of the
# `carried` variables.
Found: TypeAlias = tuple[Owner, tuple[Unit, ...], tuple[Fact, ...], int, int, tuple[Term, ...]]
Finder: TypeAlias = Callable[[Pools, Unit | None], Iterable[Found[Owner]]]
Consumable: TypeAlias = Callable[[FactTables, Context], Iterator[int]]

ABSENT = "absent feature"  # nil, as an atom that a join can compare; no symbol is written so


def _certain(bundle: Term, name: str) -> Term:
    found = None
    for item in bundle if type(bundle) is tuple else ():
        if type(item) is tuple and len(item) == 2 and item[0] == name:
            if found is not None:
                return ANY
            found = item[1]
    return ANY if found is None else found


def _elements(items: Term) -> Sequence[Term]:
    return items if type(items) is tuple else (ANY,) if type(items) in LOOSE else ()


def _uncertain(unit: Unit, feature: str, needed: Sequence[str]) -> Sequence[Term]:
    """The values of a feature that is not certain, given that the unit has those `needed`."""
    if feature not in unit.possible:
        return (ABSENT,)
    for other in needed:
        if other not in unit.certain and feature in unit.companions.get(other, ()):
            return (unit.possible[feature],)
    return unit.possible[feature], ABSENT


_HELPERS = {
    **{f.__name__: f for f in (_certain, _elements, _uncertain, Var)},
    "ANY": ANY,
    "LOOSE": LOOSE,
}


def keys(role: Role) -> list[Key]:
    """The atoms that a searched unit must hold. Any one of them can index the role."""
    return [key for entry in role.matched for key in entry.keys(())]


def carried(plan: Plan) -> list[Var]:
    """The variables whose values a proposal carries: those that the plan writes or names."""
    merged = tuple(m.pattern.term for m in plan.merges)
    return variables((tuple(role.name for role in plan.roles), merged))


def finder(
    owner: Owner, plan: Plan, start: Role | None, role_keys: Sequence[Key], wanted: Sequence[Var]
) -> Finder[Owner]:
    """The finder that starts from a unit in the role `start`, or from root if there is none."""
    return FinderWriter(plan, role_keys).write(owner, start, wanted)


def consumable(plan: Plan) -> Consumable:
    """A function that yields the sets of input that the plan could consume, units aside."""
    return FinderWriter(plan, ()).write_consumable()


class FinderWriter(NestedLoops):
    """Patterns write their own tests, through the methods that `FinderCode` lists."""

    def __init__(self, plan: Plan, role_keys: Sequence[Key]) -> None:
        super().__init__()
        self.plan = plan
        self.role_keys = role_keys
        self.known: dict[Term, str] = {}  # the local that holds each variable's value
        self.units: list[Role] = []  # the roles, and below the facts, that are joined so far
        self.facts: list[int] = []
        self.postponed: list[
            tuple[Role, FeaturePattern]
        ] = []  # features that are read but not tested
        self.uses = Counter(leaves(tuple([step.pattern.term for step in plan.steps])))

    def write(self, owner: Owner, start: Role | None, wanted: Sequence[Var]) -> Finder[Owner]:
        plan = self.plan
        self.lines += [f"{x} = pools.{x}" for x in ("linked", "tables", "gone")]
        self.context = "pools.context"
        if start:
            self.let("unit", f"u{start.index}")
            self.unit(start)
        while len(self.units) < len(plan.searched) or len(self.facts) < len(plan.facts):
            roles = [role for role in plan.searched if role not in self.units]
            self.join_next(roles, [i for i in range(len(plan.facts)) if i not in self.facts])
        for role, entry in self.postponed:
            self.feature(role, entry)
        if not plan.overwritten:
            names = {role.name: self.known.get(role.name) for role in plan.roles}
            for role, feature, pattern, _ in plan.merges:
                # A merge cannot change what a unit certainly holds, but accepts what it lacks.
                if role.kind == "searched":
                    pattern.sift_merge(
                        self, f"u{role.index}.certain.get({self.constant(feature)}, ())"
                    )
            # Units are named before anything is merged.
            self.known.update({name: local or "ANY" for name, local in names.items()})
        mask = self.let(" | ".join(f"f{i}[0]" for i in self.facts) or "0")
        places = [f"{mask}.bit_length()", *(f"u{role.index}.position" for role in self.units)]
        parts = [
            self.constant(owner),
            display([f"u{role.index}" for role in plan.searched]),
            display([f"f{i}" for i in range(len(plan.facts))]),
            mask,
            f"max({', '.join(places)})" if self.units else places[0],
            display([self.known.get(variable, "ANY") for variable in wanted]),
        ]
        self.collect(display(parts))
        made: Finder[Owner] = self.function("pools, unit", _HELPERS)
        return made

    def write_consumable(self) -> Consumable:
        # Without the units that they join, facts of word order would only multiply the results.
        wanted = [
            i
            for i, (feature, term, role) in enumerate(self.plan.facts)
            if role and feature == self.plan.direction.input
            if feature != "form" or term[0] not in ("meets", "precedes")
        ]
        self.lines += ["linked = context.linked", "gone = 0"]
        while facts := [i for i in wanted if i not in self.facts]:
            self.join_next([], facts)
        self.generate(" | ".join(f"f{i}[0]" for i in wanted) or "0")
        made: Consumable = self.function("tables, context", _HELPERS)
        return made

    def join_next(self, roles: list[Role], facts: list[int]) -> None:
        """Joins the cheapest thing left: what a known value leads to comes before any scan."""
        for role in roles:
            if type(role.name) is not Var or role.name in self.known:
                name = self.known.get(role.name) or self.constant(role.name)
                self.search(f"pools.called({name})", f"u{role.index}")
                return self.unit(role, pooled=False)
        for usable in (self.known.__contains__, lambda x: type(x) not in LOOSE):
            for i in facts:
                term = self.plan.facts[i].term
                for at in range(len(term) - 1, 0, -1) if type(term[0]) is str else ():
                    if usable(term[at]):
                        return self.fact(i, at)
        if not roles:
            return self.fact(facts[0], 0)
        role = max(roles, key=self.overlap)
        self.search(
            f"pools.by_key.get({self.constant(self.role_keys[role.index])}, ())",
            f"u{role.index}",
            scan=True,
        )
        return self.unit(role)

    def overlap(self, role: Role) -> int:
        """The number of a role's variables that have a value by now."""
        return len(self.known.keys() & variables(tuple(entry.term for entry in role.matched)))

    def fact(self, i: int, at: int) -> None:
        """Loops over the facts for pattern `i`. It looks them up by argument `at`, unless 0."""
        feature, term, _ = self.plan.facts[i]
        name = term[0] if type(term[0]) is str else None
        table = f"tables[{self.constant((feature, name, len(term), at))}]"
        if not at:
            source = f"{table}.all"
        elif type(term[at]) is Var:
            source = f"{table}[{self.known[term[at]]}]"
        elif type(term[at]) is str:
            source = f"({table}.all if linked else {table}[{self.constant(term[at])}])"
        else:
            source = f"{table}[{self.constant(term[at])}]"
        last = self.facts[-1] if self.facts else None
        self.let("gone" if last is None else f"t{last} | f{last}[0]", f"t{i}")
        self.search(source, f"f{i}", scan=not at)
        self.test(f"not f{i}[0] & t{i}")
        self.facts.append(i)
        if name is None:
            return self.compatible(term, self.let(f"f{i}[1]"))
        items = [self.local() for _ in term]
        self.let(f"f{i}[1]", display(items))
        for part, item in zip(term[1:], items[1:], strict=True):
            self.compatible(part, item)

    def unit(self, role: Role, pooled: bool = True) -> None:
        """Tests the unit in a role. If it is `pooled`, it holds the role's key already."""
        unit = f"u{role.index}"
        # Tests on known variables reject the most. The atom that chose the pool rejects nothing.
        for entry in sorted(
            role.matched, key=lambda e: self.known.keys().isdisjoint(leaves(e.term))
        ):
            term = entry.value.term
            if type(term) is Var and self.uses[term] == 1:
                self.postponed.append((role, entry))
            elif not pooled or self.role_keys[role.index] != ((entry.name,), term):
                self.feature(role, entry)
        name = self.let(f"{unit}.name")
        self.compatible(role.name, name)
        for other in self.units:
            self.test(f"{name} != u{other.index}.name")
        self.units.append(role)
        if self.plan.root_is_taken and role.name != "root":
            self.test(f"{name} != 'root'")
        for mark in role.marks:
            self.test(f"{self.constant(mark)} not in {unit}.certain")

    def feature(self, role: Role, entry: FeaturePattern) -> None:
        unit, name, pattern = f"u{role.index}", self.constant(entry.name), entry.value
        if pattern.is_variable:
            needed = self.constant([e.name for e in role.matched if e.value.needs_presence])
            certain, later = f"({unit}.certain[{name}],)", f"_uncertain({unit}, {name}, {needed})"
            self.compatible(
                pattern.term, self.each(f"({certain} if {name} in {unit}.certain else {later})")
            )
        elif pattern == Whole(()):
            self.test(f"type({unit}.certain.get({name}, ())) in LOOSE")
        else:
            for term in pattern.exclusions():
                held = self.let(f"{unit}.certain.get({name})")
                self.test(f"type({held}) is not tuple or {self.constant(term)} not in {held}")
            if pattern.term != ():
                pattern.sift(self, self.let(f"{unit}.possible.get({name}, ())"))

    def element(self, items: str) -> str:
        return self.search(f"_elements({items})")

    def entries(self, bundle: str) -> str:
        return self.let(f"pools.entries({bundle})")

    def entry(self, entries: str, name: str) -> str:
        return self.each(f"{entries}.get({self.constant(name)}, ())")

    def certain_entry(self, bundle: str, name: str) -> str:
        return self.let(f"_certain({bundle}, {self.constant(name)})")

    def compatible(self, term: Term, value: str, lenient: bool = False) -> None:
        value = value if value.isidentifier() else self.let(value)
        if type(term) is Var:
            if old := self.known.get(term):
                self.test(f"{old} == {value} or type({old}) in LOOSE or type({value}) in LOOSE")
                value = self.let(f"{value} if type({old}) in LOOSE else {old}")
            self.known[term] = value
        elif type(term) is tuple and term:
            fits = f"type({value}) is tuple and len({value}) == {len(term)}"
            if not lenient:
                self.test(f"{fits} or type({value}) is not tuple and type({value}) in LOOSE")
            items = [self.local() for _ in term]
            self.let(f"{value} if {fits} else {self.constant((ANY,) * len(term))}", display(items))
            for part, item in zip(term, items, strict=True):
                self.compatible(part, item)
        elif not isinstance(term, tuple):
            atom = self.constant(term)
            loose = f"type({value}) in LOOSE" if lenient else f"type({value}) is Var"
            self.test(f"{value} == {atom} or {loose} or linked and linked({atom}, {value})")
