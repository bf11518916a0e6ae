"""What is probably wrong with a grammar that loads.

>>> loader = Loader()
>>> loader.read_text('''(def-phrase dog :features ((args (?thing)))
...                        :meaning ((dog ?thing) (big ?thign)) :form ("dog"))''', "g.cxn")
>>> print(*check_loaded(loader))
g.cxn:2:47: ?thign is used only once in dog; did you mean ?thing?

The checks here compare names. `fcg.checks` finds the constructions that can never apply, or apply
for ever. Constructions of one shape are checked together, so that a large lexicon costs little.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from dsl.checking.findings import ConstructionPart, Finding, unsilenced
from dsl.editing.memo import Memo
from dsl.language.phrases import CONTINUED, CONTINUES
from dsl.language.word_order import REST_OF
from dsl.loading.loader import Loader
from dsl.loading.paths import Files
from dsl.treebanks.units import reads_trees
from fcg import Construction, Direction, Grammar, Position
from fcg.checks.applicability import Applicability, Groups
from fcg.checks.usage import Mention, by_shape, content, own_name
from fcg.compiler.shape import Card, Shape
from fcg.construction import HASH, Feature
from fcg.errors import suggestion
from fcg.logic import Term, Var, leaves, rename, show, variables
from fcg.patterns import FEATURE_TYPES
from fcg.settings import DEFAULT_FEATURE_TYPES

MAX_RIVALS = 2_000  # a feature with more values than this is a lexicon, not a paradigm
_MEANT_TO_BE_SINGLE = ("_", "any")


def check(files: Files, encoding: str = "utf-8") -> list[Finding]:
    """The faults of a grammar's files, in the order in which they are written."""
    return check_loaded(Loader.of(files, encoding))


def check_loaded(loader: Loader) -> list[Finding]:
    found = findings(loader, loader.builder.grammar(), Memo())
    unique = dict.fromkeys(Finding(f.position, f.message, kind=f.kind) for f in found)
    return sorted(unique, key=lambda f: (f.start.file, f.start.offset) if f.start else ())


def findings(
    loader: Loader, grammar: Grammar, memo: Memo, unread: Container[Term] = ()
) -> Iterator[Finding]:
    """The findings in no order. `memo` may be from an earlier reading with the same types.

    `unread` are the symbols of definitions that did not load. No check reports them missing.
    """
    return unsilenced(_findings(loader, grammar, memo, unread), loader.texts)


def _findings(
    loader: Loader, grammar: Grammar, memo: Memo, unread: Container[Term]
) -> Iterator[Finding]:
    views = {direction: Applicability(grammar, direction, memo.get) for direction in Direction}
    yield from (Finding(warning.position, warning.message) for warning in loader.warnings)
    misspelt = _misspellings(grammar, [v.groups for v in views.values()], loader.builder.position)
    yield from (finding._replace(kind="misspelt") for finding in misspelt)
    yield from _duplicates(grammar, memo)
    yield from _singletons(grammar, memo)
    yield from () if REST_OF in unread else _untaken_gaps(grammar)
    checks: list[tuple[str, str, Callable[[Applicability], Iterable[Any]]]] = [
        ("never-applies", "can never apply", lambda view: view.hopeless(unread)),
        ("endless", "applies for ever", Applicability.endless),
    ]
    for kind, claim, check in checks:
        faults: dict[Hashable, tuple[Finding, str, set[Direction]]] = {}
        for direction, view in views.items():
            for cxn, cause, feature in check(view):
                part = ConstructionPart(cxn, *feature) if feature else None
                finding = Finding(cxn.position, f"{show(cxn.written_name)} {claim}", part)
                key = finding.start, finding.message, cause
                faults.setdefault(key, (finding, cause, set()))[2].add(direction)
        for finding, cause, directions in faults.values():
            where = f" in {directions.pop().name.lower()}" if len(directions) == 1 else ""
            yield finding._replace(message=f"{finding.message}{where}: {cause}", kind=kind)


@lru_cache(maxsize=1 << 14)
def _alike(name: str, others: frozenset[str]) -> str | None:
    """The name that this may be a typing error for. Names such as arg0 and arg1 do not count."""
    letters = name.strip("0123456789-")
    rivals = [
        o for o in others if abs(len(o) - len(name)) < 3 and o.strip("0123456789-") != letters
    ]
    swapped = [other for other in rivals if len(name) > 2 and sorted(other) == sorted(name)]
    close = get_close_matches(name, swapped, 1, 0.6) or get_close_matches(name, rivals, 1, 0.8)
    return close[0] if close else None


def _misspellings(
    grammar: Grammar, views: Iterable[Groups], opening: Position | None
) -> Iterator[Finding]:
    """A name is suspect if it is written in one place only, and is nearly one that is in more."""
    # Names are grouped by their owner: the feature whose values they are, or None for features.
    # `users` has the first construction to use each name.
    users: dict[str | None, dict[str, tuple[Card, Mention]]] = defaultdict(dict)
    repeated: dict[str | None, set[str]] = defaultdict(set)
    tested: dict[str | None, set[str]] = defaultdict(set)
    places = {card: (card.cxn.position or card.name) for card in grammar.cards}
    for usage, cards in (group for groups in views for group in groups.items()):
        for (owner, _), (fact, lock) in usage.mentions.items():
            known, again, blank = users[owner], repeated[owner], fact.blank
            for card in cards if blank is not None else (cards[0], cards[-1]):
                name = fact.atom if blank is None else card.atoms[blank]
                if type(name) is str:
                    if (
                        name not in again
                        and places[known.setdefault(name, (card, fact))[0]] != places[card]
                    ):
                        again.add(name)
                    if lock:
                        tested[owner].add(name)
    for owner, known in users.items():
        if owner in ("lemma", "marker") and reads_trees(grammar):
            continue  # these are the words of a language, and many are alike
        common = frozenset(repeated[owner] & tested[owner] if owner else repeated[owner])
        for name, (card, fact) in known.items() if common and len(known) < MAX_RIVALS else ():
            rare = name not in repeated[owner] and name not in grammar.categories
            if rare and (meant := _alike(name, common)):
                what = (
                    f"the value {show(name)} of {owner}" if owner else f"the feature {show(name)}"
                )
                message = f"{what} is used only here; did you mean {show(meant)}?"
                part = ConstructionPart(card.cxn, own_name(card, fact.unit), fact.path, name)
                yield Finding(card.cxn.position, message, part)

    settings, used = grammar.settings, users[None]
    for name in (*settings.feature_types, *settings.hierarchy_features):
        undeclared = [other for other in used if other not in settings.feature_types]
        rivals = undeclared if name in settings.feature_types else used
        if (
            name not in used
            and name not in DEFAULT_FEATURE_TYPES
            and (meant := _alike(name, frozenset(rivals)))
        ):
            message = f"the feature {show(name)} is declared but not used; did you mean {meant}?"
            yield Finding(opening, message)
    declarations = [(opening, settings.feature_types)]
    declarations += [(cxn.position, cxn.feature_types) for cxn in grammar if cxn.feature_types]
    for position, types in declarations:
        for name, (kind, _) in types.items():
            if kind not in FEATURE_TYPES:
                close = suggestion(kind, FEATURE_TYPES)
                yield Finding(position, f"{show(name)} has the unknown type {show(kind)}{close}")


def _body(cxn: Construction) -> Term:
    return tuple(map(tuple, cxn.contributing)), tuple(map(tuple, cxn.conditional))


def _duplicates(grammar: Grammar, memo: Memo) -> Iterator[Finding]:
    """Only constructions that have the same atoms need to be compared."""
    alike: dict[Hashable, list[Card]] = defaultdict(list)
    for shape, cards in by_shape(grammar.cards).items():
        fixed = frozenset(shape.fixed)
        for card in cards:
            alike[fixed, frozenset(card.atoms), card.sets].append(card)
    for cards in alike.values():
        bodies: dict[Term, Construction] = {}
        for card in sorted(cards, key=lambda card: card.order) if len(cards) > 1 else ():
            cxn = card.cxn
            first = bodies.setdefault(memo.get((content(card), "canonical"), _canonical, cxn), cxn)
            if first is not cxn:
                message = f"{cxn.label} is a duplicate of {first.label} at {first.position}"
                yield Finding(cxn.position, message, kind="duplicate")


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


def _singletons(grammar: Grammar, memo: Memo) -> Iterator[Finding]:
    """Variables that are used once. One is in order if another variant uses it twice."""
    repeated = cache(lambda: _repeated(grammar, memo))
    for shape, cards in by_shape(grammar.cards).items():
        suspects = memo.get(shape, _suspects, shape)
        for card in cards if suspects else ():
            cxn, names = card.cxn, [str(own_name(card, blank))[1:] for blank in suspects]
            if all(name.startswith(_MEANT_TO_BE_SINGLE) for name in names):
                continue
            for variable, message in memo.get((content(card), "single"), _used_once, cxn):
                if not (cxn.definition and (cxn.definition, variable) in repeated()):
                    part = ConstructionPart(cxn, holding=variable)
                    yield Finding(cxn.position, message, part, "single-variable")


def _repeated(grammar: Grammar, memo: Memo) -> set[tuple[str, Term]]:
    """Each definition that has variants, with each variable that is in order in one of them."""
    found: set[tuple[str, Term]] = set()
    for card in grammar.cards:
        if definition := card.cxn.definition:
            suspects = memo.get(card.shape, _suspects, card.shape)
            used = [x for x in card.shape.blanks if type(x) is Var and x not in suspects]
            found.update([(definition, own_name(card, blank)) for blank in used])
    return found


def _untaken_gaps(grammar: Grammar) -> Iterator[Finding]:
    """Phrases with a gap, in a grammar that has no `rest-of` to take them."""
    shapes = by_shape(grammar.cards)
    if all(CONTINUES not in leaves(shape.body[1]) for shape in shapes if CONTINUES in shape.fixed):
        for cxn in [c.cxn for s, cards in shapes.items() if CONTINUED in s.fixed for c in cards]:
            message = f"{show(cxn.written_name)} has a gap, but no phrase takes its (rest-of ...)"
            yield Finding(cxn.position, message, kind="never-applies")


def _suspects(shape: Shape) -> list[Var]:
    return _single(shape.construction("shape"))[0]


def _single(cxn: Construction) -> tuple[list[Var], Counter[Var]]:
    """The variables that are used once without good reason, and the count of every variable."""
    # A feature that is in both locks is matched once.
    locks = [(name, *dict.fromkeys(one + other)) for name, one, other in cxn.conditional]
    body = (*map(tuple, cxn.contributing), *locks)
    counts = Counter(leaf for leaf in leaves(body) if type(leaf) is Var)
    intended = {unit.name for unit in cxn.conditional} | set(_left_open(body, counts))
    return [v for v, n in counts.items() if n == 1 and v not in intended], counts


def _used_once(cxn: Construction) -> list[tuple[Var, str]]:
    (single, counts), made, found = _single(cxn), [unit.name for unit in cxn.contributing], []
    for variable in single:
        meant = _alike(variable.name, frozenset(v.name for v in counts if v is not variable))
        # A new unit's name is needed only once, and so are the names of two units that are alike.
        if variable.name.startswith(_MEANT_TO_BE_SINGLE) or (variable in made and not meant):
            continue
        advice = (
            f"did you mean ?{meant}?" if meant else f"if that is meant, call it ?_{variable.name}"
        )
        found.append(
            (variable, f"{show(variable)} is used only once in {show(cxn.written_name)}; {advice}")
        )
    return found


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
