"""Applying a construction to given units and facts. This is the definition, in three steps.

For `(?w (HASH meaning ((dog ?x))) -- (HASH form ((string ?w "dog"))))` in comprehension:

    match   the fact (string dog@2 "dog") binds ?w to dog@2
    move    that fact leaves root, and goes into the form of a new unit dog@2
    merge   the unit gets (meaning ((dog ?x))), with a fresh variable for ?x

Matching and merging are those of Steels and De Beule (2006). `fcg.patterns` has their rules.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from fcg.compiler.plan import Plan
from fcg.errors import GrammarError, Runaway
from fcg.form.scope import order_facts
from fcg.logic import Bindings, Predicate, Term, Var, fresh, rename, show, substitute, walk
from fcg.patterns import Context, Pattern, bounded
from fcg.root import Fact
from fcg.structure import Features, Structure

# The next structure, and the name of the unit in each of the plan's roles.
Outcome: TypeAlias = tuple[Structure, Sequence[Term]]
Link: TypeAlias = tuple[str, str]
_Draft: TypeAlias = tuple[dict[Term, Features], Bindings]


def apply(
    plan: Plan,
    structure: Structure,
    names: Sequence[Term],
    facts: Sequence[Fact],
    bases: Sequence[str],
    serial: int | str,
    context: Context,
) -> list[Outcome]:
    """Every outcome of the plan on these units, one for each searched role, and these facts.

    The caller has checked that the facts are present. New units are named `base#serial`.
    The construction's own variables serve as they are, in bindings that only this call sees.
    """
    outcomes: list[Outcome] = []
    for bindings in match(plan, structure, names, facts, context):
        context.check_time()
        all_names = list(names)
        for role in plan.roles[len(names) :]:
            name = walk(role.name, bindings)
            if type(name) is Var:
                bindings = {**bindings, name: f"{bases[role.index]}#{serial}"}
            all_names.append(walk(name, bindings))
        for units, merged in _merge(plan, structure, all_names, facts, bindings, context):
            outcomes.append((_finish(plan, structure, facts, units, merged), all_names))
    return outcomes


def match(
    plan: Plan, structure: Structure, names: Sequence[Term], facts: Sequence[Fact], context: Context
) -> list[Bindings]:
    """The bindings for each way in which these units and facts meet the lock."""
    known = structure.bindings
    found: list[Bindings] = [{}]
    for kind, at, feature, pattern in plan.steps:
        if kind == "no-fact":
            left = substitute(structure.features("root").get(feature, ()), known)
            assert type(left) is tuple
            found = [b for b in found if not any(pattern.match(x, b, context) for x in left)]
            continue
        if kind in ("order", "no-order"):
            ways = [(b, match_order(pattern, structure, b, context)) for b in found]
            if kind == "order":
                found = [result for _, results in ways for result in results]
            else:
                found = [b for b, results in ways if not results]
            continue
        if kind == "name":
            stored = names[at]
        elif kind == "fact":
            stored = facts[at][1]
        else:
            stored = structure.features(names[at]).get(feature, ())
        stored = substitute(stored, known)
        found = bounded(result for b in found for result in pattern.match(stored, b, context))
        if not found:
            break
    return found


def links_used(
    plan: Plan, before: Structure, names: Sequence[Term], facts: Sequence[Fact], context: Context
) -> list[Link]:
    """The links between categories that an application took. One in both locks counts once."""
    tests = [(step.at, step.feature, step.pattern) for step in plan.steps if step.kind == "feature"]
    tests += [(merge.role.index, merge.feature, merge.pattern) for merge in plan.merges]
    used: dict[tuple[int, str, Link], Link] = {}
    for role, feature, pattern in tests:
        if names[role] in before.units and feature in (features := before.features(names[role])):
            stored = substitute(features[feature], before.bindings)
            used.update({(role, feature, link): link for link in pattern.links(stored, context)})
    consumed = [(s.pattern, facts[s.at][1]) for s in plan.steps if s.kind == "fact"]
    return [*used.values(), *(link for p, term in consumed for link in p.links(term, context))]


def match_order(
    pattern: Pattern, structure: Structure, bindings: Bindings, context: Context
) -> list[Bindings]:
    """Matches a predicate of scoped form with those that hold in the structure."""
    assert type(pattern.term) is tuple
    facts = order_facts(structure, context.scoping, pattern.term, bindings)
    return [result for fact in facts for result in pattern.match(fact, bindings, context)]


def _merge(
    plan: Plan,
    structure: Structure,
    names: Sequence[Term],
    facts: Sequence[Fact],
    bindings: Bindings,
    context: Context,
) -> list[_Draft]:
    """The units that the plan touches, after every merge."""
    units: dict[Term, Features] = {}
    for role, name in zip(plan.roles, names, strict=True):
        old = structure.features(name) if name in structure.units else {}
        if any(mark in old for mark in role.marks):
            return []
        units[name] = {**units.get(name, old), **dict.fromkeys(role.marks, ())}
    for wanted, (_, term) in zip(plan.facts, facts, strict=True):
        if wanted.role:
            unit = units[names[wanted.role.index]]
            held = substitute(unit.get(wanted.feature, ()), structure.bindings)
            if type(held) is not tuple:
                return []
            unit[wanted.feature] = (*held, term)

    drafts = [(units, bindings)]
    for role, feature, pattern, _ in plan.merges:
        name = names[role.index]
        merged: list[_Draft] = []
        for units, bindings in drafts:
            stored = substitute(units[name].get(feature), structure.bindings)
            for value, result in pattern.merge(stored, bindings, context):
                if value is None or value == stored:
                    merged.append(({**units}, result))
                else:
                    merged.append(({**units, name: {**units[name], feature: value}}, result))
            if len(merged) > Runaway.MAX_SIZE:
                raise Runaway
        drafts = merged
    return drafts


def _finish(
    plan: Plan,
    structure: Structure,
    facts: Sequence[Fact],
    drafts: dict[Term, Features],
    local: Bindings,
) -> Structure:
    """The next structure, with values or fresh variables in place of the construction's own.

    A variable is the construction's if it is the interned one, `Var(name)`. A structure's variables
    are all fresh, so a construction never has to be renamed before it is applied.
    """
    renamed: dict[Var, Term] = {}

    def settle(value: Term) -> Term:
        if not (type(value) is Var or isinstance(value, tuple)):
            return value
        value = substitute(value, local)
        for variable in bounded(parts(value)):
            if type(variable) is Var and variable not in renamed and variable is Var(variable.name):
                renamed[variable] = fresh(variable.name)
        return rename(value, renamed)

    bindings = structure.bindings
    if learnt := {v: settle(v) for v in local if v is not Var(v.name)}:
        bindings = {**bindings, **learnt}
    present, root, units = structure.present, structure.root, dict(structure.units)
    for wanted, (mask, _) in zip(plan.facts, facts, strict=True):
        if wanted.role:
            present &= ~mask
    for name, draft in drafts.items():
        old = structure.features(name) if name in units else {}
        units[name] = {f: v if old.get(f) is v else settle(v) for f, v in draft.items()}
    # A merge into root's input removes facts, or adds some.
    for feature in root.facts if "root" in drafts else ():
        before = substitute(structure.root.remaining(feature, structure.present), bindings)
        after = substitute(units["root"].pop(feature), bindings)
        after = after if type(after) is tuple else (after,)
        if after != before:
            for mask, term in root.facts[feature]:
                if (term := substitute(term, bindings)) in before and term not in after:
                    present &= ~mask
            size, root = root.size, root.extended({feature: list(_added(plan, before, after))})
            present |= root.everything >> size << size
    return Structure(units, bindings, root, present)


def parts(term: Term) -> Iterator[Term]:
    """A term, and every list and atom in it."""
    stack = [term]
    while stack:
        yield (term := stack.pop())
        if isinstance(term, tuple):
            stack += reversed(term)


def _added(plan: Plan, before: Sequence[Term], after: Sequence[Term]) -> Iterator[Predicate]:
    for term in after:
        if term not in before:
            if type(term) is not tuple or not term or type(term[0]) is not str:
                name = show(plan.cxn.written_name)
                message = f"{name} adds {show(term)} to root, but it is no predicate"
                raise GrammarError(message, plan.cxn.position)
            yield term
