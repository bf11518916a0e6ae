"""What is probably wrong with a grammar that loads."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from dsl.applicability import endless, facts_of, hopeless
from dsl.constructions import suggestion
from dsl.loader import Files, Loader
from dsl.places import place
from fcg import Construction, Direction, Grammar, Position
from fcg.compiler.plan import Plan
from fcg.construction import HASH, Feature
from fcg.logic import Term, Var, leaves, rename, show, variables
from fcg.patterns import FEATURE_TYPES
from fcg.settings import DEFAULT_FEATURE_TYPES

MAX_RIVALS = 2_000  # a feature with more values than this is a lexicon, not a paradigm


class Finding(NamedTuple):
    position: Position | None
    message: str

    def __str__(self) -> str:
        return f"{self.position}: {self.message}" if self.position else self.message


def check(files: Files, encoding: str = "utf-8") -> list[Finding]:
    """The faults of a grammar's files, in the order in which they are written."""
    return check_loaded(Loader.of(files, encoding))


def check_loaded(loader: Loader) -> list[Finding]:
    grammar = loader.draft.grammar()
    plans = {d: [Plan(cxn, d, grammar.index(d).types) for cxn in grammar] for d in Direction}
    findings = [Finding(warning.position, warning.message) for warning in loader.warnings]
    findings += _misspellings(grammar, plans, loader.draft.position)
    findings += _duplicates(grammar)
    for cxn in grammar:
        findings += _singletons(cxn)
    for faults in (hopeless, endless):
        directions: dict[tuple[Position | None, str, str], list[str]] = defaultdict(list)
        for direction in Direction:
            for position, claim, cause in faults(grammar, direction, plans[direction]):
                directions[position, claim, cause].append(direction.name.lower())
        for (position, claim, cause), names in directions.items():
            where = f" in {names[0]}" * (len(set(names)) == 1)
            findings.append(Finding(position, f"{claim}{where}: {cause}"))
    unique = dict.fromkeys(findings)
    return sorted(unique, key=lambda f: (f.position.file, f.position.offset) if f.position else ())


def _alike(name: str, others: Iterable[str]) -> str | None:
    """One that differs by a slip of the finger, and not as arg0 does from arg1."""
    letters = name.strip("0123456789-")
    rivals = [
        o for o in others if abs(len(o) - len(name)) < 3 and o.strip("0123456789-") != letters
    ]
    swapped = [other for other in rivals if len(name) > 2 and sorted(other) == sorted(name)]
    close = get_close_matches(name, swapped, 1, 0.6) or get_close_matches(name, rivals, 1, 0.8)
    return close[0] if close else None


def _misspellings(
    grammar: Grammar, plans: dict[Direction, list[Plan]], opening: Position | None
) -> Iterator[Finding]:
    """A name is suspect if it is written in one place only, and is nearly one that is in more."""
    # By the feature whose values they are, or None for features, each name's places and a user.
    places: dict[str | None, dict[str, set[Term]]] = defaultdict(lambda: defaultdict(set))
    users: dict[tuple[str | None, str], tuple[Construction, Term, tuple[str, ...]]] = {}
    tested: set[tuple[str | None, str]] = set()
    for plan in (plan for listed in plans.values() for plan in listed):
        cxn = plan.cxn
        where = (cxn.position.file, cxn.position.offset) if cxn.position else cxn.name
        parts = [(role, e.feature, e.value, True) for role in plan.roles for e in role.matched]
        for role, feature, pattern, lock in [*parts, *plan.merges]:
            for path, atom in facts_of((feature,), pattern):
                names = [(None, name, path[: i + 1]) for i, name in enumerate(path)]
                values = [(path[-1], atom, path)] if type(atom) is str else []
                for owner, name, inner in (*names, *values):
                    places[owner][name].add(where)
                    users.setdefault((owner, name), (cxn, role.name, inner))
                    tested.update([(owner, name)] * lock)
    for owner, known in places.items():
        common = [
            n for n, at in known.items() if len(at) > 1 and (not owner or (owner, n) in tested)
        ]
        for name, at in known.items() if len(known) < MAX_RIVALS else ():
            if len(at) == 1 and name not in grammar.categories and (meant := _alike(name, common)):
                cxn, unit, path = users[owner, name]
                what = (
                    f"the value {show(name)} of {owner}" if owner else f"the feature {show(name)}"
                )
                message = f"{what} is used only here; did you mean {show(meant)}?"
                yield Finding(place(cxn, unit, path, name), message)

    settings, used = grammar.settings, places[None]
    for name in (*settings.feature_types, *settings.hierarchy_features):
        undeclared = [other for other in used if other not in settings.feature_types]
        rivals = undeclared if name in settings.feature_types else used
        if (
            name not in used
            and name not in DEFAULT_FEATURE_TYPES
            and (meant := _alike(name, rivals))
        ):
            message = f"the feature {show(name)} is declared but not used; did you mean {meant}?"
            yield Finding(opening, message)
    declarations = [(opening, settings.feature_types)]
    for position, types in declarations + [(cxn.position, cxn.feature_types) for cxn in grammar]:
        for name, (kind, _) in types.items():
            if kind not in FEATURE_TYPES:
                close = suggestion(kind, FEATURE_TYPES)
                yield Finding(position, f"{show(name)} has the unknown type {show(kind)}{close}")


def _body(cxn: Construction) -> Term:
    return tuple(map(tuple, cxn.contributing)), tuple(map(tuple, cxn.conditional))


def _duplicates(constructions: Iterable[Construction]) -> Iterator[Finding]:
    bodies: dict[Term, Construction] = {}
    for cxn in constructions:
        first = bodies.setdefault((_canonical(cxn), cxn.sets), cxn)
        if first is not cxn:
            message = f"{show(cxn.name)} is a duplicate of {show(first.name)} at {first.position}"
            yield Finding(cxn.position, message)


def _canonical(cxn: Construction) -> Term:
    """A construction up to the names of its variables and the order of a unit's features."""
    blanks = dict.fromkeys(variables(_body(cxn)), Var("_"))

    def ordered(features: tuple[Feature, ...]) -> Term:
        return tuple(sorted(features, key=lambda feature: repr(rename(feature, blanks))))

    body = (
        *((name, ordered(features)) for name, features in cxn.contributing),
        *((name, ordered(one), ordered(other)) for name, one, other in cxn.conditional),
    )
    return rename(body, {variable: Var(str(i)) for i, variable in enumerate(variables(body))})


def _singletons(cxn: Construction) -> Iterator[Finding]:
    # A feature that is in both locks is matched once.
    locks = [(name, *dict.fromkeys(one + other)) for name, one, other in cxn.conditional]
    body = (*map(tuple, cxn.contributing), *locks)
    counts = Counter(leaf for leaf in leaves(body) if type(leaf) is Var)
    single = [v for v, n in counts.items() if n == 1 and not v.name.startswith(("_", "any"))]
    if not single:
        return
    intended = {unit.name for unit in cxn.conditional} | set(_left_open(body, counts))
    made = [unit.name for unit in cxn.contributing]
    for variable in single:
        meant = _alike(variable.name, [v.name for v in counts if v is not variable])
        # A new unit's name is needed only once, and so are the names of two units that are alike.
        if variable in intended or (variable in made and not meant):
            continue
        advice = (
            f"did you mean ?{meant}?" if meant else f"if that is meant, call it ?_{variable.name}"
        )
        message = f"{show(variable)} is used only once in {show(cxn.name)}; {advice}"
        yield Finding(place(cxn, holding=variable), message)


def _left_open(term: Term, counts: Counter[Var]) -> Iterator[Term]:
    """The usual idioms: `(number ?number)`, a predicate's result, and the edge of a text."""
    match term:
        case (str() as feature, Var() as value) if value.name == feature:
            yield value
        case ("sequence", _, *edges) | ("string", *edges, _):
            yield from edges
        case (*mark, "meaning", tuple() as predicates) if mark in ([], [HASH]):
            for predicate in predicates:
                if type(predicate) is tuple and any(counts.get(x, 0) > 1 for x in predicate[2:]):
                    yield predicate[1]
        case tuple():
            for item in term:
                yield from _left_open(item, counts)
