"""The Open FCG Exchange Format, the JSON that PyFCG reads.

Reading turns it into the forms of a .cxn file. It has no specification, so the shapes are those of
PyFCG 3.3 and of Babel's exporter.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeGuard

from dsl.babel.keywords import COLON
from dsl.babel.regexes import from_babel
from dsl.babel.writer import babel_configuration, babel_constructions, babel_losses, babel_types
from dsl.language.constructions import read_construction
from dsl.language.forms import Form
from dsl.reader import MAX_NESTING, Document, read
from dsl.writer import is_keyword
from fcg import Construction, FcgError, FeatureType, Grammar, GrammarError
from fcg.construction import HASH, Feature, is_hashed
from fcg.logic import Dotted, Real, Term, Text, dotted, show
from fcg.patterns import is_negation
from fcg.settings import DEFAULT_FEATURE_TYPES, ESSENTIAL_FEATURE_TYPES

# The types under which a feature has several values, each a list, and not one.
_SPREAD = ("set-of-feature-value-pairs", "set-of-features")
_Types = Mapping[str, FeatureType]


def dumps_ofef(grammar: Grammar) -> str:
    types = babel_types(grammar)
    document = {
        "feature-types": _types(types),
        "hierarchy-features": _json(grammar.settings.hierarchy_features),
        "configuration": {
            key: _setting(key, value) for key, value in babel_configuration(grammar, False)
        },
        "hashed": False,
        "categorial-network": {
            "nodes": _json(tuple(grammar.categories)),
            "edges": [_json(link[:2]) for link in grammar.categories.links()],
        },
        "cxns": {show(cxn.name): _construction(cxn, types) for cxn in babel_constructions(grammar)},
    }
    # PyFCG reads the file in the system's encoding, so only ASCII is safe.
    return json.dumps(document, indent=1).replace(json.dumps(COLON)[1:-1], ":") + "\n"


def ofef_losses(grammar: Grammar) -> list[str]:
    """What OFEF cannot hold of this grammar, or PyFCG cannot do with it."""
    losses, types = babel_losses(grammar, "PyFCG"), babel_types(grammar)
    if any(weight != 0.5 for _, _, weight in grammar.categories.links()):
        losses.append("OFEF has no weights: every categorial link will weigh 0.5.")
    changed = [cxn.name for cxn in grammar if not _survives(cxn, types)]
    if changed:
        names = ", ".join(map(show, changed[:10])) + ", ..." * (len(changed) > 10)
        losses.append(f"OFEF holds one value for each feature of a unit, which changes {names}.")
    if any(not cxn.automatic_footprints for cxn in grammar):
        losses.append("PyFCG does not read disable-automatic-footprints, and so keeps them on.")
    return losses


def _survives(cxn: Construction, types: _Types) -> bool:
    form = _Reader(types).construction(_construction(cxn, types), cxn.name)
    return read_construction(form, True, None) == replace(cxn, description="")


def _json(term: Term) -> Any:
    if type(term) is Dotted:
        return {show(term.items[0]): _json(dotted(term.items[1:], term.tail))}
    if isinstance(term, tuple):
        return [_json(item) for item in term]
    if type(term) is Text:
        return str(term)
    return term if isinstance(term, int | float) else show(term)


def _setting(key: str, value: Term) -> Any:
    if type(value) is tuple:
        return [_setting(key, item) for item in value]
    if type(value) is str and is_keyword(key, value):
        return ":" + show(value)
    return True if value == "t" else _json(value)


def _types(types: _Types) -> list[list[str]]:
    return [
        [show(name), show(kind), *([f":{show(attachment)}"] if attachment else [])]
        for name, (kind, attachment) in types.items()
    ]


def _construction(cxn: Construction, types: _Types) -> dict[str, Any]:
    types = {**types, **cxn.feature_types}
    attributes = {show(key): _json(value) for key, value in cxn.attributes.items()}
    label = _json(cxn.sets[0] if len(cxn.sets) == 1 else cxn.sets)
    written = {
        "name": show(cxn.name),
        "contributing-pole": [[show(n), _features(fs, types)] for n, fs in cxn.contributing],
        "conditional-pole": [
            [show(name), _features(one, types), _features(other, types)]
            for name, one, other in cxn.conditional
        ],
        "attributes": {"score": cxn.score, "label": label, **attributes},
        "feature-types": _types(cxn.feature_types),
    }
    return written if cxn.automatic_footprints else written | {"disable-automatic-footprints": True}


def _features(features: Iterable[Feature], types: _Types) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for feature in features:
        hashed = is_hashed(feature)
        name, rest = (feature[1], feature[2:]) if hashed else (feature[0], feature[1:])
        kind = types[name].kind if type(name) is str and name in types else "default"
        if kind in _SPREAD:
            value = _json(rest if all(type(item) is tuple for item in rest) else rest[0])
        elif kind == "default" and rest and _are_features(rest):
            value = _features(rest, types)
        else:
            value = _json(rest[0] if len(rest) == 1 else rest)
        key = "#" * hashed + show(name)
        if is_negation(feature) and type(value) is dict and type(written.get(key)) is dict:
            value = written[key] | value
        written[key] = value
    return written


def _are_features(terms: tuple[Term, ...]) -> TypeGuard[tuple[Feature, ...]]:
    return all(type(x) is tuple and len(x) > 1 and not isinstance(x[0], tuple) for x in terms)


def read_ofef(text: str, file: str, name: str) -> Document:
    document = Document("", file)
    document.text = text = text.removeprefix("\ufeff")
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise document.error(f"this is not JSON: {error.msg}", error.pos) from None
    except (RecursionError, ValueError):
        raise document.error("this JSON is nested too deep, or a number is too large", 0) from None
    if type(data) is not dict or type(data.get("cxns")) not in (dict, list, bool):
        raise document.error('an OFEF grammar is an object with its constructions in "cxns"', 0)

    types = ESSENTIAL_FEATURE_TYPES if "feature-types" in data else DEFAULT_FEATURE_TYPES
    reader, offset = _Reader(types), 0
    try:
        document.forms = reader.opening(data, name)
        document.offsets = [0] * len(document.forms)
        listed = data["cxns"] or {}
        offset = max(text.find('"cxns"'), 0)
        for key, cxn in listed.items() if type(listed) is dict else enumerate(_list(listed)):
            places = (
                text.find(json.dumps(key, ensure_ascii=plain), offset) for plain in (True, False)
            )
            offset = max(*places, offset)
            form, remark = from_babel(reader.construction(cxn, key))
            document.remarks += [(remark, offset)] if remark else []
            document.forms.append(form)
            document.offsets.append(offset)
    except FcgError as error:
        raise document.error(error.message, offset) from None
    return document


def _expected(what: str, found: Any) -> GrammarError:
    return GrammarError(f"expected {what}, found {json.dumps(found, ensure_ascii=False)[:60]}")


def _list(value: Any) -> list[Any]:
    """Babel writes an empty list as false."""
    if value and type(value) is not list:
        raise _expected("a list", value)
    return value or []


def _object(value: Any) -> dict[str, Any]:
    if value and type(value) is not dict:
        raise _expected("an object", value)
    return value or {}


def _term(value: Any, depth: int = 0) -> Term:
    if depth > MAX_NESTING // 2:
        raise GrammarError(f"lists are nested more than {MAX_NESTING // 2} deep")
    if type(value) is list:
        return tuple([_term(item, depth + 1) for item in value])
    if type(value) is dict:
        pairs = [dotted((_term(key),), _term(item, depth + 1)) for key, item in value.items()]
        return pairs[0] if len(pairs) == 1 else tuple(pairs)
    if type(value) is float and not math.isfinite(value):
        raise _expected("a finite number", value)
    if value is None or type(value) is bool:
        return "t" if value else ()
    if type(value) is not str:
        return Real(value) if type(value) is float else value
    if len(value) > 1 and value[0] == value[-1] == '"':
        return read(show(Text(value[1:-1])))[0]
    # Babel's exporter leaves out the bars of a symbol that needs them.
    plain = re.fullmatch(r"\??\|.*\||[^\s()\";'`,|\\#]+", value, re.S) and value != "."
    return read(value)[0] if plain else value.lower()


def _terms(value: Any) -> list[Term]:
    return [_term(item, 1) for item in _list(value)]


class _Reader:
    def __init__(self, types: _Types) -> None:
        self._kinds: dict[Term, Term] = {name: kind for name, (kind, _) in types.items()}

    def opening(self, data: dict[str, Any], name: str) -> list[Term]:
        entries = _object(data.get("configuration")).items()
        settings = tuple([dotted((_term(key),), _term(value)) for key, value in entries])
        options: list[Term] = ["fcg-configurations", settings]
        for key in ("feature-types", "hierarchy-features"):
            options += [key, _term(data[key])] if key in data else []
        self._kinds = {**self._kinds, **_kinds(data)}
        network = _object(data.get("categorial-network"))
        edges = _list(network.get("edges", network.get("links")))
        return [
            ("def-fcg-constructions", name, *options),
            ("categories", *_terms(network.get("nodes"))),
            *(("link", *_terms(_list(edge)[:2])) for edge in edges),
        ]

    def construction(self, data: Any, key: Any) -> Form:
        if type(data) is not dict or "conditional-pole" not in data:
            raise GrammarError(f'the construction {key} needs a "conditional-pole"')
        kinds = {**self._kinds, **_kinds(data)}
        body: list[Term] = []
        for unit in map(_list, _list(data.get("contributing-pole"))):
            if len(unit) != 2:
                raise _expected("a contributing unit: [name, features]", unit)
            body.append((_term(unit[0]), *_read_features(unit[1], kinds)))
        body.append("<-")
        for unit in map(_list, _list(data["conditional-pole"])):
            if len(unit) != 3:
                raise _expected("a conditional unit: [name, lock, lock]", unit)
            one, other = (_read_features(lock, kinds) for lock in unit[1:])
            body.append((_term(unit[0]), *one, "--", *other))
        attributes = [_term(x) for pair in _object(data.get("attributes")).items() for x in pair]
        options: list[Term] = ["attributes", tuple(attributes)]
        for option in ("feature-types", "disable-automatic-footprints"):
            options += [option, _term(data[option])] if option in data else []
        return ("def-fcg-cxn", _term(data.get("name", key)), tuple(body), *options)


def _kinds(data: dict[str, Any]) -> dict[Term, Term]:
    declared = [_terms(item) for item in _list(data.get("feature-types"))]
    return {item[0]: item[1] for item in declared if len(item) > 1}


def _read_features(features: Any, kinds: Mapping[Term, Term], depth: int = 0) -> list[Term]:
    if depth > MAX_NESTING // 2:
        raise GrammarError(f"features are nested more than {MAX_NESTING // 2} deep")
    found: list[Term] = []
    for key, value in _object(features).items():
        name = _term(key.removeprefix("#"))
        kind = kinds.get(name, "default")
        if type(value) is dict and kind in ("default", *_SPREAD):
            rest = _read_features(value, kinds, depth + 1)
        elif type(value) is list and (
            kind in _SPREAD or (kind == "default" and value and type(value[0]) is list)
        ):
            rest = _terms(value)
        else:
            rest = [_term(value)]
        if name == "not":  # Babel wants a NOT for each exclusion
            found += [("not", item) for item in rest]
        else:
            found.append((HASH, name, *rest) if key.startswith("#") else (name, *rest))
    return found
