"""The `:form` of a `def-phrase`, and the rows of words and constituents that it allows.

    ((one-of ?subject ?object) ?verb (any-order ?subject ?object))

allows `?subject ?verb ?object` and `?object ?verb ?subject`, since a constituent that is declared
under `:constituents` stands where it is first named, and is passed over after that.

>>> from dsl.reader import read
>>> form = tuple(read('(optional "please") (any-order "go" "now")'))
>>> for wording in wordings(form, (), lambda count: None):
...     print(wording)
"please" "go" "now"
"please" "now" "go"
"go" "now"
"now" "go"
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeGuard

from dsl.language.forms import Form, FormError, brief, number, read_options
from dsl.language.one_of import ONE_OF, is_choice
from fcg.errors import suggestion
from fcg.logic import Real, Term, Text, Var, leaves, show

GAP, REST_OF = "...", "rest-of"
OPERATORS = (ONE_OF, "optional", "any-order", "in-order", REST_OF)
PART_OPTIONS = ("features", "meaning", "first", "last", "score", "order")


class Wording(NamedTuple):
    """One row, with the features, the meaning and the scores that its parts bring."""

    parts: Form = ()
    features: Form = ()
    meaning: Form = ()
    scores: Form = ()

    def then(self, other: Wording) -> Wording:
        return Wording(*[one + more for one, more in zip(self, other, strict=True)])

    def __str__(self) -> str:
        shown = [part[0] if is_constituent(part) else part for part in self.parts]
        return " ".join([GAP if x == GAP else show(x) for x in shown if x != Text("")])


def is_constituent(part: Term) -> TypeGuard[Form]:
    return type(part) is tuple and bool(part) and type(part[0]) is Var


def is_rest(part: Term) -> TypeGuard[Form]:
    return type(part) is tuple and part[:1] == (REST_OF,)


def is_plain(form: Form) -> bool:
    """Whether it only chooses among words and constituents."""
    parts = [x for part in form for x in (part[1:] if is_choice(part) else (part,))]
    return all(type(part) is Text or is_constituent(part) for part in parts)


def listed(key: str, value: Term) -> Form:
    if type(value) is not tuple:
        raise FormError(f":{key} must be a list, not {brief(value)}")
    return value


def wordings(form: Form, constituents: Form, allow: Callable[[int], None]) -> list[Wording]:
    """Every wording of a form. `allow` is told their number as it grows, and may raise."""
    if not constituents and all(type(part) is Text or is_constituent(part) for part in form):
        return [Wording(form)]
    found = _Reader(form, constituents, allow).sequence(form, Wording())
    for unit in constituents:
        if is_constituent(unit) and unit[0] not in _names(form):
            raise FormError(f"{show(unit[0])} has no place in the :form", unit)
    return list(dict.fromkeys(map(_without_stray_rests, found)))


def _without_stray_rests(wording: Wording) -> Wording:
    """Drops `(rest-of ?name)` from a wording that leaves out ?name."""
    names = [part[0] for part in wording.parts if is_constituent(part)]
    parts = [part for part in wording.parts if not is_rest(part) or part[1] in names]
    return wording._replace(parts=tuple(parts))


class _Reader:
    """Each method gives the wordings of some parts, given the wording that comes `before`."""

    def __init__(self, form: Form, constituents: Form, allow: Callable[[int], None]) -> None:
        self._allow = allow
        self._declared: dict[Term, Form] = {}
        self._names = _names(form) if constituents or REST_OF in leaves(form) else []
        for unit in constituents:
            if not is_constituent(unit):
                raise FormError(f"expected (?name FEATURE...), found {brief(unit)}", constituents)
            if unit[0] in self._declared:
                raise FormError(f"{show(unit[0])} is declared twice", unit)
            self._declared[unit[0]] = unit

    def sequence(self, parts: Form, before: Wording) -> list[Wording]:
        return [_joined(chunks) for chunks in self._chunks(parts, before)]

    def _chunks(self, parts: Form, before: Wording) -> list[tuple[Wording, ...]]:
        """The ways to take one wording of each part."""
        rows: list[tuple[Wording, ...]] = [()]
        for part in parts:
            if self._declared:
                longer = []
                for row in rows:
                    longer += [(*row, w) for w in self._part(part, _joined((before, *row)))]
                    self._allow(len(longer))
            else:  # nothing depends on what comes before
                ways = self._part(part, before)
                self._allow(len(rows) * len(ways))
                longer = [(*row, way) for row in rows for way in ways]
            rows = list(dict.fromkeys(longer))
        return rows

    def _part(self, part: Term, before: Wording) -> list[Wording]:
        if type(part) is Text or part == GAP:
            return [Wording((part,))]
        if type(part) is Var or is_constituent(part):
            return [self._constituent(part if type(part) is tuple else (part,), part, before)]
        if type(part) is not tuple or len(part) < 2 or part[0] not in OPERATORS:
            close = suggestion(part[0], OPERATORS) if type(part) is tuple and part else ""
            kinds = f'"words", (?unit FEATURE...) or ({ONE_OF} ...)'
            close = close or f"; a part may also be {', '.join(OPERATORS[1:])} or {GAP}"
            raise FormError(f"expected {kinds}, found {brief(part)}{close}", part)
        if part[0] == REST_OF:
            if len(part) != 2 or part[1] not in self._names:
                raise FormError(f"{brief(part)} must name one constituent of this :form", part)
            return [Wording() if part in before.parts else Wording((part,))]
        at = next((i for i, x in enumerate(part) if i and type(x) is str and x != GAP), len(part))
        known = PART_OPTIONS if part[0] == "any-order" else PART_OPTIONS[:-1]
        if at < len(part) and not (at + 1 < len(part) or part[at] in known):
            raise FormError(f'expected "words" in quotation marks, found {show(part[at])}', part)
        inner, options = part[1:at], read_options(part[at:], known)
        scores = (Real(number(options.pop("score"), "a score")),) if "score" in options else ()
        values = [listed(key, options.get(key, ())) for key in PART_OPTIONS]
        features, meaning, first, last, _, order = values
        if part[0] == ONE_OF:
            ways = []
            for alternative in inner:
                ways += self._part(alternative, before)
                self._allow(len(ways))
        elif part[0] == "any-order":
            ways = self._any_order(inner, _precedences(order, inner), before, part)
        else:
            ways = self.sequence(inner, before)
        if first or last:
            ways = [_at_edge(_at_edge(way, 0, first), -1, last) for way in ways]
        if features or meaning or scores:
            ways = [way.then(Wording((), features, meaning, scores)) for way in ways]
        return [*ways, Wording()] if part[0] == "optional" else ways

    def _constituent(self, unit: Form, part: Term, before: Wording) -> Wording:
        if (declared := self._declared.get(unit[0])) is None:
            if type(part) is Var:
                close = suggestion(show(part), [*map(show, self._declared)])
                raise FormError(f"{show(part)} is not among the :constituents{close}")
            return Wording((unit,))
        if any(is_constituent(earlier) and earlier[0] == unit[0] for earlier in before.parts):
            return Wording()
        if "--" not in (*declared, *unit):
            return Wording(((*declared, *unit[1:]),))
        (one, other), (more, others) = locks(declared), locks(unit)
        return Wording(((unit[0], *one, *more, "--", *other, *others),))

    def _any_order(
        self, parts: Form, pairs: set[tuple[Term, Term]], before: Wording, source: Form
    ) -> list[Wording]:
        """Every order of the parts in which the first of each of the `pairs` comes earlier."""
        ways: list[Wording] = []
        for row in self._chunks(parts, before):
            chunks = [chunk for chunk in row if str(chunk)]
            names = [_names(chunk.parts) for chunk in chunks]
            earlier = [
                {j for j, ones in enumerate(names) if j != i and _precedes(ones, others, pairs)}
                for i, others in enumerate(names)
            ]
            orders: list[tuple[int, ...]] = [()]
            for _ in chunks:
                orders = [
                    (*order, i)
                    for order in orders
                    for i, needed in enumerate(earlier)
                    if i not in order and needed.issubset(order)
                ]
                self._allow(len(ways) + len(orders))
            if not orders:
                raise FormError("no order of these parts fits the :order", source)
            whole = _joined(row)  # what the parts bring does not depend on their order
            ways += [whole._replace(parts=_joined([chunks[i] for i in o]).parts) for o in orders]
        return ways


def locks(unit: Form) -> tuple[Form, Form]:
    """Features serve in both locks unless `--` says otherwise."""
    if "--" in unit:
        return unit[1 : unit.index("--")], unit[unit.index("--") + 1 :]
    return unit[1:], unit[1:]


def _at_edge(wording: Wording, edge: int, features: Form) -> Wording:
    """Applies `:first` or `:last`: the features replace their namesakes in that constituent."""
    parts = [part for part in wording.parts if part != Text("")]
    if not parts or not is_constituent(unit := parts[edge]):
        return wording
    names = [feature[:1] for feature in features if type(feature) is tuple]
    one, other = [
        (*[f for f in lock if type(f) is not tuple or f[:1] not in names], *features)
        for lock in locks(unit)
    ]
    parts[edge] = (unit[0], *one) if one == other else (unit[0], *one, "--", *other)
    return wording._replace(parts=tuple(parts))


def _joined(chunks: Sequence[Wording]) -> Wording:
    return Wording(*[tuple([x for chunk in chunks for x in chunk[i]]) for i in range(4)])


def _names(parts: Form) -> list[Term]:
    """The words, constituents and rests among some parts, as an `:order` names them."""
    names: list[Term] = []
    for part in parts:
        if type(part) is str and part != GAP:  # the options start here
            break
        if type(part) is not tuple or is_rest(part):
            names.append(part)
        else:
            names += part[:1] if is_constituent(part) else _names(part[1:])
    return names


def _precedences(order: Form, parts: Form) -> set[tuple[Term, Term]]:
    names, pairs = _names(parts), set[tuple[Term, Term]]()
    for chain in order:
        if type(chain) is not tuple or len(chain) < 2:
            raise FormError("expected :order ((?earlier ?later...)...)", order)
        for name in chain:
            if name not in names:
                close = suggestion(show(name), [*map(show, names)])
                raise FormError(f"{brief(name)} is no part of this any-order{close}", chain)
        pairs.update(combinations(chain, 2))
    return pairs


def _precedes(ones: list[Term], others: list[Term], pairs: set[tuple[Term, Term]]) -> bool:
    return any((one, other) in pairs for one in ones for other in others)
