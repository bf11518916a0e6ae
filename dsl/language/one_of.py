"""`one-of` in the units of a construction: a value, or some features, out of several.

    (?np (case (one-of nom acc :as ?case)))       two bodies, with `nom` or `acc` for ?case
    (?np (one-of (case gen) (all-of (case dat) (number pl))))     two, with one feature or two

Each choice is written out, so the engine has no disjunction to match, and neither has Babel.

>>> from dsl.reader import read
>>> body = tuple(read("(?np (case (one-of nom acc :as ?c)) (agrees ?c))"))
>>> for chosen, note in choose("np", [(body, "")], {}):
...     print(show(chosen), note)
((?np (case nom) (agrees nom))) case nom
((?np (case acc) (agrees acc))) case acc
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import TypeAlias, TypeGuard

from dsl.language.forms import Form, FormError, brief
from fcg import FeatureType
from fcg.construction import HASH
from fcg.logic import Term, Var, rename, show

ONE_OF, ALL_OF = "one-of", "all-of"
MAX_VARIANTS = 5_000  # of one definition

Marked: TypeAlias = "Term | _Choice | list[Marked]"  # a term in which the choices are picked out


@dataclass(eq=False)
class _Choice:
    """One `one-of`. Each alternative is a list of items, with the choices nested in them."""

    feature: Term | None  # the feature whose value is chosen, if it is just an atom
    alternatives: list[tuple[list[Marked], list[_Choice]]]
    variable: Var | None


_Selection: TypeAlias = dict[_Choice, list[Marked]]  # one alternative for each choice


def is_choice(term: Term) -> TypeGuard[Form]:
    return type(term) is tuple and term[:1] == (ONE_OF,)


def has_choice(items: Form) -> bool:
    """Whether there may be a `one-of` among the items, at any depth."""
    for item in items:
        if type(item) is tuple and item and (item[0] == ONE_OF or has_choice(item)):
            return True
    return False


def check_count(name: str, count: int, spare: int = 0) -> None:
    """Refuses a definition with too many variants. `spare` may raise the limit."""
    if count > max(MAX_VARIANTS, spare):
        message = f"{show(name)} stands for at least {count:,} constructions"
        raise FormError(f"{message}, and the limit is {MAX_VARIANTS:,}")


def choose(
    name: str, bodies: list[tuple[Form, str]], types: Mapping[str, FeatureType]
) -> list[tuple[Form, str]]:
    """Every choice of values in the bodies of a definition. Each says in words what was chosen."""
    if not any(has_choice(body) for body, _ in bodies):
        return bodies
    choices = [_Choices(body, types) for body, _ in bodies]
    check_count(name, sum([each.count for each in choices]), len(bodies))
    made: dict[Form, str] = {}
    for each, (_, wording) in zip(choices, bodies, strict=True):
        for body, notes in each:
            made.setdefault(body, ", ".join(filter(None, [wording, *notes])))
    if not made:
        raise FormError(f"in {show(name)}, the choices of one variable have no value in common")
    return list(made.items())


class _Choices:
    """The bodies that a construction's body stands for. `count` says how many, at most."""

    def __init__(self, body: Form, types: Mapping[str, FeatureType]) -> None:
        self._types = types
        self._choices: list[_Choice] = []
        self._known: dict[Hashable, _Choice] = {}
        self._seen: Counter[Hashable] = Counter()
        self._body = [self._unit(unit) for unit in body]
        self.count = _count(self._choices)

    def __iter__(self) -> Iterator[tuple[Form, list[str]]]:
        """Each body, with what was chosen for it in words."""
        for taken in _selections(self._choices):
            values: dict[Var, Term] = {}
            chosen = {choice: _filled(items, taken) for choice, items in taken.items()}
            named = [(c.variable, items[0]) for c, items in chosen.items() if c.variable]
            if all(values.setdefault(variable, value) == value for variable, value in named):
                body = _filled(self._body, taken)
                notes = _notes(self._choices, chosen)
                yield tuple([rename(x, values) for x in body]) if values else body, notes

    def _unit(self, unit: Term) -> Marked:
        """A choice that is written in both locks of a unit is made once."""
        if type(unit) is not tuple:
            return unit
        self._known, self._seen = {}, Counter()
        marked: list[Marked] = []
        for item in unit:
            if item == "--":
                self._seen = Counter()
            # Among a unit's own features, `(one-of a)` can only be a feature of that name.
            plain = is_choice(item) and item[1:] and all(type(x) is not tuple for x in item[1:])
            marked += [item] if plain else self._items((item,), ())
        return marked

    def _items(self, items: Form, path: Form) -> list[Marked]:
        marked: list[Marked] = []
        for i, item in enumerate(items):
            if "not" in items[:i]:
                marked += self._excluded(item, path)
            else:
                marked.append(
                    self._choice(item, path) if is_choice(item) else self._term(item, path)
                )
        return marked

    def _term(self, term: Term, path: Form) -> Marked:
        """Marks the choices in a feature. `one-of` is no choice as a predicate, or in a meaning."""
        if type(term) is not tuple or not term:
            return term
        start = 1 + (term[0] == HASH and len(term) > 1)
        if type(name := term[start - 1]) is not str or name == "not":
            return self._items(term, path)
        kind, values = self._types[name].kind if name in self._types else "", term[start:]
        if name == "meaning":
            return term
        if len(values) == 1 and type(value := values[0]) is tuple:
            if kind.endswith("predicates"):
                inner = (*path, name)
                parts: Marked = [self._items(p, inner) if type(p) is tuple else p for p in value]
                return [*term[:start], parts]
            if kind in ("set", "sequence") and is_choice(value):
                listed = all(type(x) is tuple for x in _split(value)[0])
                values = values if listed else (values,)  # otherwise it is the one element
        return [*term[:start], *self._items(values, (*path, name))]

    def _choice(self, term: Form, path: Form) -> _Choice:
        self._seen[path, term] += 1
        if (key := (path, term, self._seen[path, term])) in self._known:
            return self._known[key]
        (written, variable), outer, alternatives = _split(term), self._choices, []
        for alternative in written:
            self._choices = []
            together = type(alternative) is tuple and alternative[:1] == (ALL_OF,)
            if together and variable:
                raise FormError(":as names one value, so it cannot go with all-of", term)
            items = alternative[1:] if type(alternative) is tuple and together else (alternative,)
            # The path tells the choices of one alternative from those of another.
            alternatives.append((self._items(items, (alternative, *path)), self._choices))
        atoms = path and type(path[-1]) is str and not any(type(x) is tuple for x in written)
        self._known[key] = choice = _Choice(path[-1] if atoms else None, alternatives, variable)
        self._choices = outer
        outer.append(choice)
        return choice

    def _excluded(self, term: Term, path: Form) -> list[Term]:
        """To be not one of several is to be none of them, so NOT takes all the alternatives."""
        outer = self._choices, self._known
        self._choices, self._known = [], {}
        marked, inner = self._items((term,), path), self._choices
        self._choices, self._known = outer
        if _count(inner) > MAX_VARIANTS:
            raise FormError(f"a NOT may exclude {MAX_VARIANTS:,} alternatives at most", term)
        excluded = [_filled(marked, taken) for taken in _selections(inner)]
        if any(len(items) != 1 for items in excluded) or any(c.variable for c in inner):
            raise FormError("under NOT, a one-of takes neither all-of nor :as", term)
        return [items[0] for items in excluded]


def _split(choice: Form) -> tuple[Form, Var | None]:
    """The alternatives, and the variable after `:as`."""
    alternatives, variable = choice[1:], None
    if choice[-2:-1] == ("as",) and type(choice[-1]) is Var:
        alternatives, variable = choice[1:-2], choice[-1]
    if not alternatives:
        raise FormError(f"{brief(choice)} has nothing to choose from", choice)
    return alternatives, variable


def _count(choices: Sequence[_Choice]) -> int:
    return prod([sum([_count(inner) for _, inner in c.alternatives]) for c in choices])


def _selections(choices: Sequence[_Choice]) -> list[_Selection]:
    selections: list[_Selection] = [{}]
    for choice in choices:
        own = [
            {choice: items, **t} for items, inner in choice.alternatives for t in _selections(inner)
        ]
        selections = [{**earlier, **taken} for earlier in selections for taken in own]
    return selections


def _filled(marked: Sequence[Marked], taken: _Selection) -> Form:
    items: list[Term] = []
    for item in marked:
        if isinstance(item, _Choice):
            items += _filled(taken[item], taken)
        else:
            items.append(_filled(item, taken) if isinstance(item, list) else item)
    return tuple(items)


def _notes(choices: Sequence[_Choice], chosen: dict[_Choice, Form]) -> list[str]:
    """What was chosen, as in `case acc`. An alternative's note includes its own choices."""
    notes = []
    for choice in choices:
        items = chosen[choice]
        if len(choice.alternatives) == 1:
            notes += _notes(choice.alternatives[0][1], chosen)
        elif choice.feature is not None:
            notes.append(f"{show(choice.feature)} {show(items[0])}")
        else:
            notes += [" ".join(map(show, x)) if type(x) is tuple else show(x) for x in items]
    return notes
