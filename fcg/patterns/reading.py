"""From a feature as it is written to its pattern."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeGuard

from fcg.construction import FeatureType
from fcg.errors import GrammarError
from fcg.logic import Dotted, Term, show
from fcg.patterns.bundles import Bundle, FeaturePattern
from fcg.patterns.operators import Attached, Not, Overwriting
from fcg.patterns.pattern import Pattern
from fcg.patterns.positional import Ordered, Whole
from fcg.patterns.sets import Unordered

FEATURE_TYPES = (
    "default",
    "set",
    "sequence",
    "set-of-predicates",
    "sequence-of-predicates",
    "set-of-features",
    "set-of-feature-value-pairs",
)
_DEFAULT = FeatureType("default")


def is_negation(term: Term) -> TypeGuard[tuple[Term, ...]]:
    return type(term) is tuple and len(term) > 1 and term[0] == "not"


def read_feature(feature: Term, types: Mapping[str, FeatureType]) -> FeaturePattern:
    """The pattern that a written feature stands for, given the feature types."""
    if type(feature) is not tuple or not feature or isinstance(feature[0], tuple):
        raise GrammarError(f"expected a feature such as (name value), found {show(feature)}")
    kind = types.get(feature[0], _DEFAULT) if isinstance(feature[0], str) else _DEFAULT
    return FeaturePattern(feature[0], _read_value(feature[0], feature[1:], kind, types))


def _read_value(
    name: Term, rest: tuple[Term, ...], declared: FeatureType, types: Mapping[str, FeatureType]
) -> Pattern:
    kind, attachment = declared
    if ">>" in rest:
        at = rest.index(">>")
        return Overwriting(
            *(_read_value(name, r, declared, types) for r in (rest[:at], rest[at + 1 :]))
        )
    if attachment and len(rest) == 1:
        base = FeatureType(kind)
        return Attached(attachment, rest[0], lambda value: _read_value(name, (value,), base, types))
    if not rest or (len(rest) == 1 and (type(rest[0]) is not tuple or not rest[0])):
        return Whole(rest[0] if rest else ())
    if kind in ("set", "set-of-predicates", "sequence", "sequence-of-predicates"):
        if len(rest) > 1 or type(rest[0]) is not tuple:
            raise GrammarError(f"{show(name)} is a {kind}, so its value must be one list")
        if kind == "set-of-predicates" and len(rest[0]) == 3 and rest[0][1] == ">>":
            return Overwriting(Whole(rest[0][:1]), Whole(rest[0][2:]))  # ((raw ?x) >> (cooked ?x))
        if kind.startswith("set"):
            return _read_set(rest[0], kind == "set")
        if "not" in rest[0] or (kind == "sequence" and any(map(is_negation, rest[0]))):
            raise GrammarError(f"NOT cannot be used in {show(name)}, which is a sequence")
        return Ordered(rest[0])
    lists = [item for item in rest if type(item) is tuple and item]
    if len(lists) < len(rest):
        return Whole(rest)
    if kind == "default" and all(len(item) == 1 for item in lists):
        return Unordered(tuple(map(Whole, rest)))  # names without values, as in (referent (?x))
    if kind == "set-of-feature-value-pairs":
        negated = [b for item in lists if is_negation(item) for b in item[1:]]
        return Unordered(
            tuple(_read_bundle(item, types) for item in lists if not is_negation(item)),
            tuple(_read_bundle(b if type(b) is tuple else (b,), types) for b in negated),
        )
    if len(rest) == 1 and is_negation(rest[0]) and type(rest[0][1]) is not tuple:
        return Not(tuple(map(Whole, rest[0][1:])))
    return _read_bundle(rest, types, kind == "set-of-features")


def _read_set(items: tuple[Term, ...], of_atoms: bool) -> Unordered:
    at = items.index("not") if "not" in items else len(items)
    elements, excluded = [], list(items[at + 1 :])
    for item in items[:at]:
        # (not ?x) among predicates is a predicate; (NOT (p ?x)) is a negation.
        if is_negation(item) and (of_atoms or type(item[1]) in (tuple, Dotted)):
            excluded += item[1:]
        else:
            elements.append(item)
    return Unordered(tuple(map(Whole, elements)), tuple(map(Whole, excluded)))


def _read_bundle(
    features: tuple[Term, ...], types: Mapping[str, FeatureType], repeats: bool = False
) -> Bundle:
    elements = []
    excluded = [read_feature(e, types) for f in features if is_negation(f) for e in f[1:]]
    for entry in (read_feature(f, types) for f in features if not is_negation(f)):
        # Absence satisfies a purely negative feature, so it is an exclusion one level up.
        value = entry.value
        if type(value) is Not:
            excluded += [FeaturePattern(entry.name, e) for e in value.excluded]
        elif isinstance(value, Unordered) and value.excluded and not value.elements:
            excluded += [FeaturePattern(entry.name, type(value)((e,))) for e in value.excluded]
        else:
            elements.append(entry)
    return Bundle(tuple(elements), tuple(excluded), repeats)
