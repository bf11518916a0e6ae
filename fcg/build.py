"""Building constructions from Python values, without grammar text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias, cast

from fcg.construction import HASH, ConditionalUnit, Construction, ContributingUnit, Feature, Name
from fcg.errors import GrammarError, InputError
from fcg.logic import Term, Text, to_term

WrittenFeatures: TypeAlias = Mapping[str, object]

# Where a form predicate holds its text.
_TEXT_PLACES: dict[tuple[Term, int], int] = {("string", 3): 2, ("sequence", 4): 1}


class Overwrite(NamedTuple):
    """A value in a contributing unit that replaces another: `old >> new`."""

    old: object
    new: object


def construction(
    name: str,
    contributing: Mapping[str, WrittenFeatures],
    conditional: Mapping[str, tuple[WrittenFeatures, WrittenFeatures]],
    **options: Any,
) -> Construction:
    """A construction from units by name. A conditional unit is its two locks, formulation first.

    Values are read by `to_term`. A dict is nested features, "#form" is HASH form, and the key "not"
    negates features. `options` are the other fields of `Construction`, such as `score`.
    """
    try:
        given = [ContributingUnit(_name(n), _features(f)) for n, f in contributing.items()]
        needed = [ConditionalUnit(_name(n), *_locks(locks)) for n, locks in conditional.items()]
    except (GrammarError, InputError) as error:
        raise GrammarError(f"in {name}: {error.message}") from None
    if "sets" in options:
        sets = options["sets"]
        options["sets"] = (sets,) if isinstance(sets, str) else tuple(sets)
    return Construction(name, tuple(given), tuple(needed), **options)


def _name(name: str) -> Name:
    return cast(Name, to_term(name))  # a grammar refuses any other name when it takes the unit


def _locks(locks: object) -> list[tuple[Feature, ...]]:
    if not isinstance(locks, tuple | list) or len(locks) != 2:
        raise GrammarError("a conditional unit is a pair: (formulation lock, comprehension lock)")
    return [_features(lock) for lock in locks]


def _features(features: object) -> tuple[Feature, ...]:
    if not isinstance(features, Mapping) or not all(type(name) is str for name in features):
        raise GrammarError(f"expected a dict of features by name, found {features!r}")
    written = []
    for name, value in features.items():
        feature = (to_term(name.removeprefix("#")), *_items(value))
        if feature[0] == "form" and len(feature) == 2:
            feature = ("form", _with_texts(feature[1]))
        written.append((HASH, *feature) if name.startswith("#") else feature)
    return tuple(written)


def _items(value: object) -> tuple[Term, ...]:
    """What follows a feature's name."""
    if type(value) is Overwrite:
        return (*_items(value.old), ">>", *_items(value.new))
    if isinstance(value, Mapping):
        return _features(value)
    if isinstance(value, tuple | list) and any(isinstance(item, Mapping) for item in value):
        return tuple(map(_features, value))
    return (to_term(value),)


def _with_texts(form: Term) -> Term:
    """A symbol where text belongs could never match an utterance, so it is taken as text."""
    if type(form) is not tuple or not form:
        return form
    place = _TEXT_PLACES.get((form[0], len(form)))
    if place and type(text := form[place]) is str:
        return (*form[:place], Text(text), *form[place + 1 :])
    return tuple(map(_with_texts, form))
