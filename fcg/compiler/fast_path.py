"""A straight-line version of `application.apply`, generated for a construction in frequent use.

For the word "the" it comes to this:

    kind, name, text = facts[0][1]
    if text != "the": unify the two, and return [] if that fails
    if name in units: return None
    x = a fresh variable
    unit = {form: (the fact), meaning: ((definite x)), cat: determiner, args: (x), ...}
    return [a structure with that unit, and without the fact]

It covers the usual case: plain values, one outcome. An empty list says that the construction does
not apply. On meeting anything else it returns None, and the general procedure starts afresh.
Nothing has been changed by then.

In the code, `n0` and `u0` are the name and the features of the unit in role 0, `f0` is the first
fact, and `b` the bindings.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from fcg.compiler.application import Outcome, parts
from fcg.compiler.plan import Plan, Role
from fcg.compiler.source import Source, display
from fcg.construction import Feature
from fcg.logic import Bindings, Linked, Term, Var, fresh, unify, variables, walk
from fcg.patterns import NoFastPath, entry_name
from fcg.structure import Structure

FastPath = Callable[..., list[Outcome] | None]
IRREGULAR = fresh("irregular")


def member(wanted: Term, items: Term, linked: Linked) -> bool | None:
    """Whether a symbol, or an entry of two symbols, is in a list; None if unification must say."""
    if type(items) is not tuple:
        return None
    if type(wanted) is tuple:
        if len(wanted) != 2 or type(wanted[0]) is not str:
            return None
        value = entry(items, wanted[0], linked)
        if value is None or value is IRREGULAR:
            return False if value is None else None
        wanted, items = wanted[1], (value,)
    if type(wanted) is not str:
        return None
    found = False
    for item in items:
        if type(item) is not str:
            return None
        if item == wanted or (linked and linked(wanted, item)):
            if found:
                return None
            found = True
    return found


def entry(bundle: Term, name: str, linked: Linked) -> Term | None:
    """The value of a nested feature: None if absent, IRREGULAR unless the names are plain."""
    if type(bundle) is not tuple:
        return IRREGULAR
    found = None
    for item in bundle:
        if type(item) is not tuple or len(item) != 2 or type(item[0]) is not str:
            return IRREGULAR
        if item[0] == name and found is None:
            found = item[1]
        elif item[0] == name or (linked and linked(name, item[0])):
            return IRREGULAR
    return found


def with_entry(bundle: tuple[Feature, ...], name: str, value: Term) -> Term:
    others = [item for item in bundle if item[0] != name]
    return tuple(sorted([*others, (name, value)], key=entry_name))


def union(items: Term, added: tuple[Term, ...], linked: Linked) -> Term | None:
    """Both lists in one, or None unless their symbols show that no two elements unify."""
    if type(items) is not tuple:
        return None
    if len(added) == 1 and member(added[0], items, linked) is True and type(added[0]) is str:
        return items
    for item in items:
        old = item[0] if type(item) is tuple and item else item
        for other in added:
            new = other[0] if type(other) is tuple and other else other
            if type(old) is not str or type(new) is not str or old == new:
                return None
            if linked and linked(new, old):
                return None
    return items + added


def opened(
    variable: Var, names: list[tuple[str, str]], bindings: Bindings
) -> tuple[Term, Bindings]:
    """Binds a variable to a bundle of the given features, each with a fresh variable."""
    bundle = tuple([(name, fresh(value)) for name, value in names])
    return bundle, {**bindings, variable: bundle}


def large(items: Term) -> bool:
    """Whether a list has more than a few hundred parts."""
    return next(islice(parts(items), 300, None), None) is not None


def is_nil(term: Term, bindings: Bindings) -> bool:
    return walk(term, bindings) == ()


_HELPERS = {
    **{
        f.__name__: f
        for f in (member, entry, with_entry, union, is_nil, unify, walk, Structure, Var)
    },
    "opened": opened,
    "large": large,
    "IRREGULAR": IRREGULAR,
    "new": object.__new__,
}


def fast_path(plan: Plan) -> FastPath | None:
    try:
        return FastPathWriter(plan).write()
    except NoFastPath:
        return None


class FastPathWriter(Source):
    """Patterns write their own code, through the methods that `FastPathCode` lists."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self.known: dict[Term, str] = {}
        self.named: set[Term] = set()  # the variables that the lock so far has bound to units
        self.indent = ""
        self.flat: set[tuple[str, str]] = set()  # locals whose size is checked, by indentation

    def emit(self, *lines: str) -> None:
        self.lines += [self.indent + line for line in lines]

    def write(self) -> FastPath:
        plan, roles = self.plan, self.plan.roles
        if plan.negates_root or plan.orders or any(role.name == "root" for role in roles):
            raise NoFastPath
        self.emit("units = structure.units", "b = structure.bindings")
        for role in plan.searched:
            self.emit(
                f"n{role.index} = names[{role.index}]", f"u{role.index} = units[n{role.index}]"
            )
            if not plan.root_is_taken:
                self.emit(f"if n{role.index} == 'root': return")
            self.emit(*(f"if {self.constant(m)} in u{role.index}: return []" for m in role.marks))
        self.match_lock()
        created = roles[len(plan.searched) :]
        for role in created:
            self.name(role, created)
        for role in plan.searched:
            if role.written or role.marks:
                self.emit(f"u{role.index} = u{role.index}.copy()")
                self.fill(role, set(role.written))
        for role in created:
            self.emit(f"u{role.index} = {{}}")
            self.fill(role, set())
        changed = [r.index for r in roles if r.written or r.marks or r.kind != "searched"]
        self.emit("units = units.copy()", *(f"units[n{i}] = u{i}" for i in changed))
        used = "".join(f" ^ facts[{i}][0]" for i, fact in enumerate(plan.facts) if fact.role)
        after = f"Structure(units, b, structure.root, structure.present{used})"
        self.emit(f"return [({after}, {display([f'n{role.index}' for role in roles])})]")
        made: FastPath = self.function("structure, names, facts, bases, serial, linked", _HELPERS)
        return made

    def match_lock(self) -> None:
        # No negation here has an open variable, so the units' names may be known from the start.
        for kind, at, _, pattern in self.plan.steps:
            if kind == "name":
                self.unify(pattern.term, f"n{at}")
        for kind, at, feature, pattern in self.plan.steps:
            if kind == "name":
                self.named.update(variables(pattern.term))
            elif kind == "fact":
                self.emit(f"f{at} = facts[{at}][1]")
                self.unify(pattern.term, f"f{at}")
            else:
                pattern.write_match(self, self.assign(f"u{at}.get({self.constant(feature)}, ())"))

    def name(self, role: Role, created: list[Role]) -> None:
        n = f"n{role.index}"
        if role.kind == "new":
            self.emit(f"{n} = f'{{bases[{role.index}]}}#{{serial}}'")
            self.known[role.name] = n
            return
        self.emit(f"{n} = {self.build(role.name)}")
        twice = "".join(f" or {n} == n{other.index}" for other in created[: created.index(role)])
        self.emit(f"if type({n}) is not str or {n} in units{twice}: return")

    def fill(self, role: Role, present: set[str]) -> None:
        """Moves and merges into a unit. Features outside `present` are known to be absent."""
        unit = f"u{role.index}"
        self.emit(*(f"{unit}[{self.constant(mark)}] = ()" for mark in role.marks))
        for feature in role.written:
            facts = enumerate(self.plan.facts)
            if moved := [f"f{i}" for i, f in facts if f.role is role and f.feature == feature]:
                key = self.constant(feature)
                if feature in present:
                    held = self.assign(f"{unit}.get({key}, ())")
                    self.emit(f"if type({held}) is not tuple: return")
                    moved.insert(0, f"*{held}")
                self.emit(f"{unit}[{key}] = {display(moved)}")
                present.add(feature)
        for merge in self.plan.merges:
            if merge.role is role:
                key = self.constant(merge.feature)
                if merge.feature in present or not merge.pattern.is_plain:
                    value = self.assign(f"{unit}.get({key})")
                    merge.pattern.write_merge(self, value)
                    self.emit(f"if {value} is not None: {unit}[{key}] = {value}")
                else:
                    self.emit(f"{unit}[{key}] = {self.build(merge.pattern.term)}")
                present.add(merge.feature)

    def assign(self, expression: str) -> str:
        name = self.local()
        self.emit(f"{name} = {expression}")
        return name

    def build(self, term: Term) -> str:
        """An expression for the term, after lines that make the fresh variables it needs."""
        if type(term) is Var:
            if term not in self.known:
                self.known[term] = self.assign("new(Var)")
                self.emit(f"{self.known[term]}.name = {self.constant(term.name)}")
            return self.known[term]
        if not variables(term):
            return self.constant(term)
        if type(term) is not tuple:
            raise NoFastPath
        # Values grow by putting a list in a list. Only the general procedure limits their size.
        for item in term:
            if item in self.known and (self.known[item], self.indent) not in self.flat:
                self.flat.add((self.known[item], self.indent))
                self.emit(
                    f"if type({self.known[item]}) is tuple and large({self.known[item]}): return"
                )
        return display([self.build(item) for item in term])

    def unify(self, term: Term, value: str, merging: bool = False) -> None:
        if type(term) is Var and term not in self.known:
            self.known[term] = value
        elif type(term) is tuple and term:
            items = [self.local() for _ in term]
            self.emit(f"if type({value}) is not tuple or len({value}) != {len(term)}: return")
            self.emit(f"{display(items)} = {value}")
            for part, item in zip(term, items, strict=True):
                self.unify(part, item)
        else:
            wanted, linked = self.build(term), _links(term)
            through = f" and not (linked and linked({wanted}, {value}))" * (type(term) is str)
            self.emit(f"if {wanted} != {value}{through}:")
            if merging and type(term) is Var:
                self.emit(f" if is_nil({wanted}, b): return")
            self.emit(f" b = unify({wanted}, {value}, b, {linked})", " if b is None: return []")

    def exclude(self, term: Term, items: str) -> None:
        self.emit(f"if {items}:", f" found = member({self.build(term)}, {items}, {_links(term)})")
        self.emit(" if found is None: return", " if found: return []")

    def resolve(self, value: str, bundle: tuple[Feature, ...] = ()) -> None:
        self.emit(f"if type({value}) is Var:", f" {value} = walk({value}, b)")
        if bundle:
            names = self.constant([(n, v.name if type(v) is Var else n) for n, v in bundle])
            self.emit(f" if type({value}) is Var: {value}, b = opened({value}, {names}, b)")

    def match_element(self, leaf: Term, items: str) -> None:
        if type(leaf) is Var and leaf not in self.known:
            self.unify((leaf,), items)  # a set of one can match in only one way
            return
        wanted = self.build(leaf)
        self.emit(f"if type({wanted}) is tuple: return")
        self.emit(f"found = member({wanted}, {items}, {_links(leaf)})")
        self.emit("if found is None: return", "if not found: return []")

    def merge_elements(self, terms: tuple[Term, ...], items: str) -> None:
        added, linked = self.build(terms), _links(*terms)
        self.emit(f"{items} = {added} if {items} is None else union({items}, {added}, {linked})")
        self.emit(f"if {items} is None: return")

    def entry(self, bundle: str, name: str) -> str:
        item = self.assign(f"entry({bundle}, {self.constant(name)}, linked)")
        self.emit(f"if {item} is None: return []", f"if {item} is IRREGULAR: return")
        return item

    def merge_entry(self, bundle: str, name: str, merge: Callable[[str], None]) -> None:
        key = self.constant(name)
        old = self.assign(f"entry(() if {bundle} is None else {bundle}, {key}, linked)")
        self.emit(f"if {old} is IRREGULAR: return")
        merge(item := self.assign(old))
        self.emit(f"if {item} is None: return")
        self.emit(f"if {item} is not {old}: {bundle} = with_entry({bundle} or (), {key}, {item})")

    def merge_positional(self, term: Term, value: str) -> None:
        before = dict(self.known)
        self.emit(f"if {value} is None:")
        self.indent += " "
        self.emit(f"{value} = {self.build(term)}")
        made, self.known = self.known, before
        self.indent = self.indent[:-1]
        self.emit("else:")
        self.indent += " "
        self.unify(term, value, merging=True)
        # Both branches must leave a variable's value under the same name.
        self.emit(
            "pass", *(f"{n} = {self.known[v]}" for v, n in made.items() if n != self.known[v])
        )
        self.indent = self.indent[:-1]
        self.known = made


def _links(*terms: Term) -> str:
    """The categorial network is not consulted through a variable."""
    return "None" if all(type(term) is Var for term in terms) else "linked"
