"""Constructions that can never apply, and those that apply for ever, as far as their locks show.

>>> import dsl
>>> grammar = dsl.loads('''
...     (def-phrase dog-cxn :features ((cat noun)) :form ("dog"))
...     (def-phrase np-cxn :features ((cat np)) :form ("the" (?n (cat nuon))))''')
>>> check = Applicability(grammar, Direction.COMPREHENSION, lambda _, f, *given: f(*given))
>>> [(fault.cxn.name, fault.cause) for fault in check.hopeless(())]
[('np-cxn', 'no construction gives a unit cat nuon; did you mean noun?')]

The supply of features starts empty. Each construction whose needs it meets adds what it gives,
until no more are added. Those that are left can never apply. Units are not told apart, so the
check misses some faults.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

from fcg.checks.usage import Mention, Usage, content, own_name, usages
from fcg.compiler.plan import Plan
from fcg.compiler.shape import Card
from fcg.compiler.vocabulary import Vocabulary
from fcg.construction import Construction, Direction
from fcg.errors import suggestion
from fcg.grammar import Grammar
from fcg.logic import PYTHON, Term, Text, Var, fresh, rename, show, variables
from fcg.patterns import Context, Key, Path, Whole
from fcg.search.budget import Budget
from fcg.settings import Settings

Groups: TypeAlias = dict[Usage, list[Card]]
# `remember(key, compute, *arguments)` computes a value, unless it has kept one under that key.
Remember: TypeAlias = Callable[..., Any]


class Fault(NamedTuple):
    cxn: Construction
    cause: str
    # If one feature is at fault: its unit, its path and the value that it asks for.
    feature: tuple[Term, Path, Term | None] | None = None


class _Supply:
    """What some constructions can put into units. What is `unread` is taken to be there."""

    def __init__(self, grammar: Grammar, unread: Container[Term]) -> None:
        self.facts: set[Key] = set()
        self._paths: set[Path] = set()
        self._open: set[Path] = {(feature,) for feature in grammar.settings.input_features}
        self._grammar, self._unread = grammar, unread
        self._answers: dict[Key, bool] = {}

    def add(self, groups: Groups) -> None:
        self._answers.clear()
        for usage, cards in groups.items():
            self._open |= usage.open
            self._paths |= usage.paths
            self.facts |= usage.gives
            for path, blank in usage.gives_own:
                self.facts.update([(path, card.atoms[blank]) for card in cards])

    def has(self, path: Path, atom: Term | None) -> bool:
        if (answer := self._answers.get((path, atom))) is None:
            answer = self._answers[path, atom] = self._has(path, atom)
        return answer

    def _has(self, path: Path, atom: Term | None) -> bool:
        grammar, is_any = self._grammar, atom is None or type(atom) is Var
        if (path, atom) in self.facts or (path[-1] if is_any else atom) in self._unread:
            return True
        if any(
            path[:end] in self._open or path[end - 1] in grammar.categories
            for end in range(1, len(path) + 1)
        ):
            return True
        if is_any:  # a feature that a unit lacks counts as nil
            return path in self._paths or (atom is not None and len(path) == 1)
        linked = grammar.categories.matches(grammar.settings.linking, atom)
        return any((path, other) in self.facts for other in linked)

    def lack(self, usage: Usage, card: Card) -> Mention | None:
        return next((f for f in usage.needs if not self.has(f.path, f.of(card))), None)

    def sort(self, groups: Groups) -> tuple[Groups, Groups]:
        """The constructions that have all that they need, and the others."""
        ready, waiting = {}, {}
        for usage, cards in groups.items():
            fit = cards
            for _, path, atom, blank in usage.needs:
                if blank is not None:
                    fit = [card for card in fit if self.has(path, card.atoms[blank])]
                elif not self.has(path, atom):
                    fit = []
            if fit:
                ready[usage] = fit
            if len(fit) < len(cards):
                taken = set(fit)
                waiting[usage] = [card for card in cards if card not in taken]
        return ready, waiting


class Applicability:
    """A grammar in one direction. Only a construction that is suspect is planned by itself."""

    def __init__(self, grammar: Grammar, direction: Direction, remember: Remember) -> None:
        self._grammar, self._direction, self._remember = grammar, direction, remember
        self.groups = usages(grammar, direction)
        vocabulary = Vocabulary(grammar.settings)
        for usage, cards in self.groups.items() if direction is Direction.COMPREHENSION else ():
            vocabulary.count_shape(usage.survey, 1)
            vocabulary.add(usage.survey, cards[:1])
        self._barred = dict(self._bars(vocabulary.uses_characters))
        unused = direction.barred_set if grammar.settings.sets == "ignored" else None
        self._able = {
            usage: able
            for usage, cards in self.groups.items()
            if (able := [c for c in cards if c not in self._barred and unused not in c.sets])
        }

    def _plan(self, card: Card) -> Plan:
        def planned() -> Plan:
            return Plan(replace(card.cxn, position=None), direction, self._grammar.settings.types)

        direction = self._direction
        plan: Plan = self._remember((content(card), direction), planned)
        return plan

    def _bars(self, characters: bool) -> Iterator[tuple[Card, str]]:
        """The constructions that cannot apply for a cause of their own, with that cause."""
        left_out = cache(self._left_out)
        for usage, cards in self.groups.items():
            suspect = self._remember((usage, characters), _is_suspect, usage, characters)
            blanks = cards[0].shape.blanks
            words = [blanks[text] for text in usage.survey.texts if type(text) is Text]
            empty = {c for i in words for c in cards if not str(c.atoms[i])[1:-1].strip()}
            for card in cards:
                cause = left_out(card.sets)
                if not cause and (suspect or card in empty):
                    cause = _barred(self._plan(card), characters, self._grammar.categories)
                if cause:
                    yield card, cause

    def _left_out(self, sets: tuple[str, ...]) -> str | None:
        settings, forward = self._grammar.settings, self._direction is Direction.COMPREHENSION
        order = settings.comprehension_order if forward else settings.formulation_order
        if settings.sets == "ignored" or {*sets} & {*order}:
            return None
        close = suggestion(sets[0], order) if sets else ""
        return f"its set, {' '.join(sets)}, is not in the order of sets{close}"

    def hopeless(self, unread: Container[Term]) -> Iterator[Fault]:
        """The constructions that can never apply. The symbols in `unread` count as supplied."""
        yield from (Fault(card.cxn, cause) for card, cause in self._barred.items())
        reachable, everything = _Supply(self._grammar, unread), _Supply(self._grammar, unread)
        ready, waiting = reachable.sort(self._able)
        while ready and waiting:
            reachable.add(ready)
            ready, waiting = reachable.sort(waiting)
        if not waiting:
            return
        everything.add(self.groups)
        # Where one construction is at fault, those that merely wait for it are not worth a line.
        at_fault = everything.sort(waiting)[1]
        supply = everything if at_fault else reachable
        who = "no construction" if at_fault else "no construction that can apply"
        given: dict[Path, list[str]] = defaultdict(list)
        for path, atom in everything.facts if at_fault else ():
            given[path] += [atom] if type(atom) is str else []

        @cache
        def why(path: Path, atom: Term | None) -> str:
            wanted = [*path, *([show(atom)] if atom is not None and type(atom) is not Var else [])]
            close = suggestion(atom, given[path]) if type(atom) is str else ""
            return f"{who} gives a unit {' '.join(wanted)}{close}"

        for usage, cards in (at_fault or waiting).items():
            for card in cards:
                if fact := supply.lack(usage, card):
                    atom = fact.of(card)
                    held = own_name(card, atom) if type(atom) is Var else atom
                    feature = own_name(card, fact.unit), fact.path, held
                    yield Fault(card.cxn, why(fact.path, atom), feature)

    def endless(self) -> Iterator[Fault]:
        """The constructions that apply for ever, once they apply at all."""
        unary = {}
        for usage, cards in self._able.items():
            plan = usage.plan
            if plan.consumes or plan.is_spare or plan.consumed_orders:
                continue
            if not _stops_itself(plan):
                cause = "it consumes no input and leaves no footprint on a unit that it matches"
                yield from (Fault(card.cxn, cause) for card in cards)
            makes = any(role.kind == "new" for role in plan.roles)
            if makes and len(plan.searched) == 1 and not plan.facts and not plan.orders:
                unary.update({self._plan(card): card for card in cards})
        feeds = _feeding(unary)
        for plan, card in unary.items():
            seen, stack = set(), list(feeds[plan])
            while stack:
                if (other := stack.pop()) not in seen:
                    seen.add(other)
                    stack += feeds[other]
            if plan in seen:
                how = "its own lock" if plan in feeds[plan] else "a lock that leads back to it"
                cause = f"it consumes no input, and the unit that it makes meets {how}"
                yield Fault(card.cxn, cause)


def _is_suspect(usage: Usage, characters: bool) -> bool:
    return bool(_barred(usage.plan, characters, ()))


def _barred(plan: Plan, characters: bool, categories: Container[str]) -> str | None:
    """Why a construction can never apply, whatever the others are, or None."""
    forward = plan.direction is Direction.COMPREHENSION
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
            fixed = type(pattern) is Whole and type(atom) is str and atom not in categories
            if fixed and atoms.setdefault(name, atom) != atom and name not in plan.overwritten:
                return f"{name} of {show(role.name)} must be both {atoms[name]} and {atom}"
    return None


def _stops_itself(plan: Plan) -> bool:
    """Whether applying it may keep it from applying again."""
    guarded = any(role.marks for role in plan.roles if role.kind != "new")
    patterns = [step.pattern for step in plan.steps] + [m.pattern for m in plan.merges if m.lock]
    negates = any(part.negates for pattern in patterns for part in pattern.parts())
    return bool(guarded or plan.overwritten or plan.negates_root or negates)


def _feeding(plans: Collection[Plan]) -> dict[Plan, list[Plan]]:
    """For each plan, those whose lock is met by the unit that it makes.

    A lock is only tried on the units that may hold its first atom.
    """
    users: dict[Key | str | None, list[Plan]] = defaultdict(list)
    for plan in plans:
        keys = [key for e in plan.searched[0].matched for key in e.value.keys((e.feature,))]
        for key in (keys[0], keys[0][0][0]) if keys else (None,):
            users[key].append(plan)
    feeds = {}
    for plan in plans:
        made = [m for m in plan.merges if m.role.kind == "new"]
        held = [key for m in made for key in m.pattern.places((m.feature,))]
        offers = [None, *(path[0] if type(x) is Var else (path, x) for path, x in held)]
        rivals = dict.fromkeys(user for offer in offers for user in users.get(offer, ()))
        feeds[plan] = [user for user in rivals if _feeds(plan, user)]
    return feeds


@lru_cache(maxsize=1 << 14)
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
