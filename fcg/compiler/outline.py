"""Whether a construction builds a phrase, and if so of what. The chart needs that to be sound.

A *phrase* construction takes a row of words and units, its *slots*, and makes one new unit that
lists those as its children. `def-phrase` always does. So does this one, whose row is a determiner
and a noun, because `meets` joins the right edge of one to the left edge of the other:

    ((?np (cat np) (left ?a) (right ?d) (subunits (?det ?noun)))
     <-
     (?det (cat det) -- (cat det) (left ?a) (right ?b))
     (?noun (cat n) -- (cat n) (left ?c) (right ?d))
     (?np -- (HASH form ((meets ?b ?c)))))

A *refinement* takes one unit and no input, and changes that unit, as a lexical construction does
with the unit that a morphological one has made. Any other construction has no outline: it looks at
root, reads a unit's form, meaning or children, or matches a unit that it does not make its child.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from fcg.compiler.finder import NO_KEY, keys
from fcg.compiler.plan import Plan, Role
from fcg.construction import Direction
from fcg.logic import Term, Text, Var, leaves
from fcg.patterns import Key, Path, Pattern, Whole

CHARACTER_EDGES = ("left", "right")  # on characters, nothing else tells one edge from the other


class Slot(NamedTuple):
    role: int
    key: Key  # an atom that its unit must hold
    reads: tuple[str, ...]  # every feature that the construction touches in the unit
    plain: bool  # the key's feature is only tested for that atom


class RowWord(NamedTuple):
    fact: int  # its place among the plan's facts
    content: Term  # a `Text`, a variable or a regular expression


class Outline(NamedTuple):
    unit: int  # the role of the unit that results
    refines: bool
    row: tuple[Slot | RowWord, ...]  # in formulation, just the slots
    meetings: tuple[int, ...]  # the `meets` fact between each part of the row and the next
    edges: frozenset[tuple[Path, int]]  # where slots hold their left (0) and right (1) edges
    # The footprints that keep every slot from being used again. None if it makes no unit a child.
    claims: frozenset[tuple[str, Term]] | None
    steady: bool  # a binding that comes later cannot make the construction apply
    tested: frozenset[str]  # features whose values can decide whether it applies
    copied: frozenset[tuple[str, str]]  # features that it only passes on, with where they go
    gives: tuple[tuple[Path, Term], ...]  # the atoms and variables in the unit that results

    @property
    def is_unary(self) -> bool:
        return len(self.row) == 1 and type(self.row[0]) is Slot


def outline(plan: Plan, hierarchy: Sequence[str], blanks: Container[Term]) -> Outline | str:
    """A construction's outline or, in words, why it has none."""
    private = {"form", "meaning", *hierarchy}
    if plan.orders:
        return "it states order in scoped form"
    if plan.negates_root or any(
        not f.role or f.feature != plan.direction.input for f in plan.facts
    ):
        return "it tests root for something that it does not consume as input"
    if any(type(role.name) is not Var for role in plan.roles):
        return "it uses root, or another unit with a fixed name"
    if plan.calls_python:
        return "it has a procedural attachment"
    if not all(_is_slot(plan, role, private) for role in plan.searched):
        return "a lock asks for no value, or uses a unit's name, form, meaning or children"
    if (unit := _result(plan, hierarchy)) is None:
        return "it does not make one unit with all the others as its children"
    slots = [_slot(plan, role) for role in plan.searched]
    refines = unit.kind == "searched"
    steady = all(
        not part.negates or part == Whole(()) or part.exclusions() == _excluded(part)
        for role in plan.searched
        for _, pattern in _touched(plan, role)
        for part in pattern.parts()
    )
    if plan.direction is Direction.FORMULATION or refines:
        order: _Order | None = _Order(tuple(slots), (), frozenset())
    elif any(fact.term[0] == "sequence" for fact in plan.facts) or not plan.facts:
        order = _on_characters(plan, slots)
    else:
        order = _on_tokens(plan, slots)
    if order is None:
        return "its parts are not one row, joined by meets or by their left and right"
    if refines and not steady:
        return "it changes a unit that it tests with NOT or nil"
    claims = [
        {claim[1:] for claim in plan.claims if claim[0] is role and claim[2] not in blanks}
        for role in plan.searched
        if not refines
    ]
    tested, copied = _uses(plan, unit)
    gives = [key for feature, p in _touched(plan, unit) for key in p.places((feature,))]
    common = frozenset(set.intersection(*claims)) if claims else None
    return Outline(unit.index, refines, *order, common, steady, tested, copied, tuple(gives))


def _touched(plan: Plan, role: Role) -> list[tuple[str, Pattern]]:
    """Each feature that the plan matches or merges in a unit, with its pattern."""
    merged = [(merge.feature, merge.pattern) for merge in plan.merges if merge.role is role]
    return [(entry.feature, entry.value) for entry in role.matched] + merged


def _excluded(pattern: Pattern) -> list[Term] | None:
    return [part.term for part in getattr(pattern, "excluded", ())] or None


def _is_slot(plan: Plan, role: Role, private: set[str]) -> bool:
    """A slot must ask for something, or root could fill it. It may be given output."""
    touched = {feature for feature, _ in _touched(plan, role)} - {plan.direction.output}
    # In formulation a unit is found by what it holds, and never by its name.
    tests = [step.pattern.term for step in plan.steps if step.kind != "name"]
    return (
        (plan.direction is Direction.COMPREHENSION or role.name not in leaves(tuple(tests)))
        and any(entry.value.needs_presence for entry in role.matched)
        and all(entry.name not in private for entry in role.matched)
        and touched.isdisjoint(private)
    )


def _result(plan: Plan, hierarchy: Sequence[str]) -> Role | None:
    """The unit above all the others. Any further new unit holds only form and meaning."""
    made = plan.roles[len(plan.searched) :]
    if not made:
        return plan.searched[0] if len(plan.searched) == 1 and not plan.facts else None
    unit = next((role for role in made if not {*role.written}.isdisjoint(hierarchy)), made[0])
    listed = [pattern.term for feature, pattern in _touched(plan, unit) if feature in hierarchy]
    tokens = {fact.term[1] for fact in plan.facts if fact.term[0] == "string" and fact.term[1:]}
    fits = (
        all(type(children) is tuple for children in listed)
        and {*leaves(tuple(listed))} == {role.name for role in plan.roles if role is not unit}
        and all({*role.written} <= {"form", "meaning"} for role in made if role is not unit)
        and all(role.kind == "new" or role.name in tokens for role in made)
    )
    return unit if fits else None


def _slot(plan: Plan, role: Role) -> Slot:
    touched = [feature for feature, _ in _touched(plan, role)]
    key = next(iter(keys(role)), NO_KEY)
    plain = len(key[0]) == 1 and touched.count(key[0][0]) == 1
    return Slot(role.index, key, tuple(sorted(set(touched))), plain)


class _Order(NamedTuple):
    row: tuple[Slot | RowWord, ...]
    meetings: tuple[int, ...]
    edges: frozenset[tuple[Path, int]]


def _on_tokens(plan: Plan, slots: list[Slot]) -> _Order | None:
    parts: list[Slot | RowWord] = [*slots]
    owners: dict[Term, list[tuple[Slot | RowWord, Path]]] = {}
    for slot, role in zip(slots, plan.searched, strict=True):
        for path, leaf in [((), role.name), *(k for e in role.matched for k in e.places(()))]:
            owners.setdefault(leaf, []).append((slot, path))
    meetings = []
    for i, (_, term, _) in enumerate(plan.facts):
        match term:
            case ("string", Var() as token, Text() | Var() as content) if token not in owners:
                parts.append(word := RowWord(i, content))
                owners[token] = [(word, ())]
            case ("meets", Var() as left, Var() as right):
                meetings.append((i, left, right))
            case _:
                return None
    following: dict[Slot | RowWord, tuple[Slot | RowWord, int]] = {}
    edges = set()
    for i, left, right in meetings:
        ones, others = owners.get(left, []), owners.get(right, [])
        if len({part for part, _ in ones}) != 1 or len({part for part, _ in others}) != 1:
            return None
        following[ones[0][0]] = others[0][0], i
        edges |= {(path, 1) for _, path in ones if path} | {(path, 0) for _, path in others if path}
    row = _chain(parts, {part: after for part, (after, _) in following.items()})
    if row is None or len(meetings) != len(row) - 1:
        return None
    return _Order(row, tuple([following[part][1] for part in row[:-1]]), frozenset(edges))


def _on_characters(plan: Plan, slots: list[Slot]) -> _Order | None:
    """A lone slot needs no edges, so it is the same on tokens."""
    if len(slots) == 1 and not plan.facts and not _reads_offsets(plan):
        return _Order((slots[0],), (), frozenset())
    spans: dict[Slot | RowWord, Sequence[Term]] = {}
    for slot, role in zip(slots, plan.searched, strict=True):
        values = {entry.name: entry.value.term for entry in role.matched}
        spans[slot] = [
            values.get(edge) or Var(f"{edge} of {role.index}") for edge in CHARACTER_EDGES
        ]
    for i, (_, term, _) in enumerate(plan.facts):
        if term[0] != "sequence" or len(term) != 4 or type(term[1]) not in (Text, Var, tuple):
            return None
        spans[RowWord(i, term[1])] = term[2:]
    starts = {span[0]: part for part, span in spans.items()}
    row = _chain([*spans], {part: starts[b] for part, (_, b) in spans.items() if b in starts})
    offsets = {edge for span in spans.values() for edge in span}
    if row is None or len(offsets) != len(row) + 1 or any(type(x) is not Var for x in offsets):
        return None
    # An offset anywhere else could be compared with a number, or with another offset.
    if any(
        leaf in offsets and path[0] not in (*CHARACTER_EDGES, "form")
        for role in plan.roles
        for feature, pattern in _touched(plan, role)
        for path, leaf in pattern.places((feature,))
    ):
        return None
    return _Order(row, (), frozenset([((edge,), i) for i, edge in enumerate(CHARACTER_EDGES)]))


def _reads_offsets(plan: Plan) -> bool:
    return any(type(leaf) is int for step in plan.steps for leaf in leaves(step.pattern.term))


def _chain(
    parts: list[Slot | RowWord], following: dict[Slot | RowWord, Slot | RowWord]
) -> tuple[Slot | RowWord, ...] | None:
    """All the parts in one row, if that is what `following` makes of them."""
    later = set(following.values())
    row = [part for part in parts if part not in later][:1]
    while row and row[-1] in following and len(row) <= len(parts):
        row.append(following[row[-1]])
    return tuple(row) if row and len(row) == len(parts) else None


def _uses(plan: Plan, unit: Role) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """A slot's feature is only passed on if it is a variable that no other test mentions."""
    locks = [(role, *pair) for role in plan.searched for pair in _touched(plan, role)]
    written = [] if unit.kind == "searched" else _touched(plan, unit)
    mentions: Counter[Term] = Counter(leaves(tuple([fact.term for fact in plan.facts])))
    mentions.update(fact.role.name for fact in plan.facts if fact.role)
    mentions.update(role.name for role in plan.roles)
    mentions.update(x for _, _, pattern in locks for x in set(_all_leaves(pattern)))
    features = Counter(feature for feature, _ in written)
    tested = {feature for feature, count in features.items() if count > 1} - {"form", "meaning"}
    copied = set()
    for role, feature, pattern in locks:
        gives = unit is role and feature not in [entry.name for entry in role.matched]
        if pattern.is_variable and mentions[pattern.term] == 1 and not gives:
            copied |= {(feature, to) for to, p in written if pattern.term in _all_leaves(p)}
        else:
            tested.add(feature)
    return frozenset(tested), frozenset(copied)


def _all_leaves(pattern: Pattern) -> Iterator[Term]:
    return leaves(tuple([part.term for part in pattern.parts()]))
