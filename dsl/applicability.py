"""Constructions that can never apply, and those that apply for ever, as far as their locks show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dsl.constructions import suggestion
from dsl.places import place
from fcg import Direction, Grammar, Position
from fcg.compiler.plan import Plan, Role
from fcg.logic import PYTHON, Term, Text, Var, fresh, rename, show, variables
from fcg.patterns import Context, Key, Path, Pattern, Whole
from fcg.search.budget import Budget
from fcg.settings import Settings

Fault = tuple[Position | None, str, str]  # where, what and why


def facts_of(path: Path, pattern: Pattern) -> Iterator[Key]:
    """Each nested feature of a pattern, with its atoms, a variable, or None for a list."""
    lists = [part.term for part in pattern.parts() if part.is_plain]
    return ((inner, leaf if leaf in lists else None) for inner, leaf in pattern.places(path))


class _Supply:
    """What the constructions that may apply can put into units."""

    def __init__(self, grammar: Grammar) -> None:
        self.atoms: dict[Path, set[Term | None]] = defaultdict(set)
        self._open: set[Path] = {(feature,) for feature in grammar.settings.input_features}
        self._grammar = grammar

    def add(self, plan: Plan) -> None:
        self._open.update((fact.feature,) for fact in plan.facts if fact.role)
        for merge in plan.merges:
            for path, atom in facts_of((merge.feature,), merge.pattern):
                self._open.update([path] * (type(atom) is Var))
                for end in range(1, len(path) + 1):
                    self.atoms[path[:end]].add(atom if end == len(path) else None)

    def has(self, path: Path, atom: Term | None) -> bool:
        grammar = self._grammar
        if any(
            path[:end] in self._open or path[end - 1] in grammar.categories
            for end in range(1, len(path) + 1)
        ):
            return True
        if atom is None or type(atom) is Var:  # a feature that a unit lacks counts as nil
            return path in self.atoms or (atom is not None and len(path) == 1)
        linked = grammar.categories.matches(grammar.settings.linking, atom)
        return not self.atoms.get(path, set()).isdisjoint([atom, *linked])

    def lacks(self, plan: Plan) -> Iterator[tuple[Role, Path, Term | None]]:
        for role in plan.searched:
            for entry in role.matched if role.name != "root" else ():
                for path, atom in facts_of((entry.feature,), entry.value):
                    if not self.has(path, atom):
                        yield role, path, atom


def hopeless(grammar: Grammar, direction: Direction, plans: Sequence[Plan]) -> Iterator[Fault]:
    reachable, everything, waiting = _Supply(grammar), _Supply(grammar), []
    for plan in plans:
        everything.add(plan)
        if cause := _barred(grammar, plan):
            yield plan.cxn.position, f"{show(plan.cxn.name)} can never apply", cause
        else:
            waiting.append(plan)
    while ready := {plan for plan in waiting if not any(reachable.lacks(plan))}:
        waiting = [plan for plan in waiting if plan not in ready]
        for plan in ready:
            reachable.add(plan)
    # Where one construction is at fault, those that merely wait for it are not worth a line.
    causes = [(plan, lack) for plan in waiting if (lack := next(everything.lacks(plan), None))]
    only = "no construction that can apply"
    for plan, (role, path, atom) in causes or [(p, next(reachable.lacks(p))) for p in waiting]:
        wanted = [*path, *([show(atom)] if atom is not None and type(atom) is not Var else [])]
        known = [x for x in everything.atoms.get(path, ()) if type(x) is str]
        close = suggestion(atom, sorted(known)) if causes and type(atom) is str else ""
        cause = f"{'no construction' if causes else only} gives a unit {' '.join(wanted)}{close}"
        yield (
            place(plan.cxn, role.name, path, atom),
            f"{show(plan.cxn.name)} can never apply",
            cause,
        )


def _barred(grammar: Grammar, plan: Plan) -> str | None:
    settings, forward = grammar.settings, plan.direction is Direction.COMPREHENSION
    order = settings.comprehension_order if forward else settings.formulation_order
    if settings.sets != "ignored" and not {*plan.cxn.sets} & {*order}:
        close = suggestion(plan.cxn.sets[0], order) if plan.cxn.sets else ""
        return f"its set, {' '.join(plan.cxn.sets)}, is not in the order of sets{close}"
    characters = grammar.index(plan.direction).vocabulary.uses_characters
    for _, term, _ in plan.facts if forward else ():
        if term[0] == "string" and len(term) == 3:
            if characters:
                return "it wants a token, and the grammar reads characters"
            if type(term[2]) is str:
                return f"the word {show(term[2])} needs quotation marks"
            if type(term[2]) is Text and not term[2].value.strip():
                return f"{show(term[2])} is not a word"
        elif term[0] == "sequence" and len(term) == 4 and type(term[1]) is Text and not characters:
            return "it wants characters, and the grammar reads tokens"
    for role in plan.roles:
        entries = [(entry.feature, entry.value) for entry in role.matched]
        for name, pattern in entries:
            wanted = pattern.term if type(pattern.term) is tuple else ()
            if clash := [term for term in pattern.exclusions() if term in wanted]:
                return f"{show(role.name)} must both have and lack {show(clash[0])} in {name}"
        entries += [(m.feature, m.pattern) for m in plan.merges if m.role is role]
        atoms: dict[str, Term] = {}
        for name, pattern in entries:
            atom = pattern.term
            fixed = type(pattern) is Whole and type(atom) is str and atom not in grammar.categories
            if fixed and atoms.setdefault(name, atom) != atom and name not in plan.overwritten:
                return f"{name} of {show(role.name)} must be both {atoms[name]} and {atom}"
    return None


def endless(grammar: Grammar, direction: Direction, plans: Sequence[Plan]) -> Iterator[Fault]:
    idle = [
        p
        for p in plans
        if not (p.consumes or p.is_spare or p.consumed_orders or _barred(grammar, p))
    ]
    for plan in idle:
        guarded = any(role.marks for role in plan.roles if role.kind != "new")
        patterns = [step.pattern for step in plan.steps] + [
            m.pattern for m in plan.merges if m.lock
        ]
        negates = any(part.negates for pattern in patterns for part in pattern.parts())
        if not (guarded or plan.overwritten or plan.negates_root or negates):
            cause = "it consumes no input and leaves no footprint on a unit that it matches"
            yield plan.cxn.position, f"{show(plan.cxn.name)} applies for ever", cause

    unary = [p for p in idle if len(p.searched) == 1 and not p.facts and not p.orders]
    feeds = {one: [other for other in unary if _feeds(one, other)] for one in unary}
    for plan in unary:
        seen, stack = set(), list(feeds[plan])
        while stack:
            if (other := stack.pop()) not in seen:
                seen.add(other)
                stack += feeds[other]
        if plan in seen:
            how = "its own lock" if plan in feeds[plan] else "a lock that leads back to it"
            cause = f"it consumes no input, and the unit that it makes meets {how}"
            yield plan.cxn.position, f"{show(plan.cxn.name)} applies for ever", cause


def _feeds(maker: Plan, user: Plan) -> bool:
    """Whether a unit that one construction makes has all that the other asks of its only unit."""
    context = Context(PYTHON, None, Budget(Settings()).check_time, {})
    for role in maker.roles:
        if role.kind == "new":
            made = {m.feature: m.pattern.term for m in maker.merges if m.role is role}
            names = {variable: fresh("v") for variable in variables(tuple(made.values()))}
            if all(
                not entry.value.calls_python
                and entry.value.match(rename(made.get(entry.feature, ()), names), {}, context)
                for entry in user.searched[0].matched
            ):
                return True
    return False
