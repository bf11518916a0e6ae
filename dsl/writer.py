"""Writing a grammar as .cxn text that reads back as an equal grammar."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping

from dsl.babel.keywords import COLON, with_colons
from dsl.files import save
from dsl.language.configuration import configuration
from dsl.language.entities import show_entity
from dsl.language.examples import show_example
from fcg import Construction, FeatureType, Grammar, Settings
from fcg.construction import is_hashed
from fcg.logic import Real, Term, Text, show

WIDTH = 100


def dump(grammar: Grammar, path: str | os.PathLike[str]) -> None:
    save(path, dumps(grammar))


def dumps(grammar: Grammar) -> str:
    """The grammar in one text, with templates expanded and includes put in."""
    settings, default = grammar.settings, Settings()
    types = None if settings.feature_types == default.feature_types else settings.feature_types
    parts = [header(grammar, types, configuration(settings)) + ")"]
    parts += map(show_construction, with_colons(grammar))
    if grammar.categories:
        links = (show(("link", a, b, Real(weight))) for a, b, weight in grammar.categories.links())
        parts.append(
            "\n".join([wrap("(categories", map(show, grammar.categories), 2) + ")", *links])
        )
    for name, network in grammar.networks.items():
        parts.append(f"(def-network {show(name)}\n{wrap('  (', map(show, network), 3)}))")
    parts += [show_entity(name, entity) for name, entity in grammar.entities.items()]
    if grammar.examples:
        parts.append("\n  ".join(["(def-tests", *map(show_example, grammar.examples)]) + ")")
    return "\n\n".join(parts) + "\n"


def header(
    grammar: Grammar, types: Mapping[str, FeatureType] | None, entries: Iterable[tuple[str, Term]]
) -> str:
    """The opening of `def-fcg-constructions`, without its closing parenthesis."""
    lines = [f"(def-fcg-constructions {show(grammar.name)}"]
    if types is not None:
        lines.append(wrap("  :feature-types (", _feature_types(types), 18) + ")")
    if grammar.settings.hierarchy_features != Settings().hierarchy_features:
        lines.append(f"  :hierarchy-features {show(grammar.settings.hierarchy_features)}")
    lines.append("  :fcg-configurations (" + ("\n" + " " * 23).join(map(_entry, entries)) + ")")
    return "\n".join(lines)


def show_construction(cxn: Construction) -> str:
    units = [_unit(unit.name, unit.features) for unit in cxn.contributing] + ["<-"]
    units += [_unit(name, (*one, "--", *other)) for name, one, other in cxn.conditional]
    lines = [f"(def-fcg-cxn {show(cxn.name)}", "  (" + "\n   ".join(units) + ")"]
    if cxn.score != 0.5:
        lines.append(f"  :score {cxn.score!r}")
    if cxn.sets != ("cxn",):
        lines.append(f"  :cxn-set {show(cxn.sets[0] if len(cxn.sets) == 1 else cxn.sets)}")
    if not cxn.automatic_footprints:
        lines.append("  :disable-automatic-footprints t")
    if cxn.feature_types:
        lines.append(wrap("  :feature-types (", _feature_types(cxn.feature_types), 18) + ")")
    if cxn.attributes:
        pairs = (f":{show(key)} {show(value)}" for key, value in cxn.attributes.items())
        lines.append(wrap("  :attributes (", pairs, 15) + ")")
    if cxn.description:
        lines.append(f"  :description {show(Text(cxn.description))}")
    return "\n".join(lines).replace(COLON, ":") + ")"


def show_phrase(form: tuple[Term, ...]) -> str:
    """A `def-phrase`, as it was read."""
    lines = ["(" + " ".join(map(show, form[:2]))]
    for key, value in zip(form[2::2], form[3::2], strict=False):
        opening = f"  :{show(key)} "
        if type(value) is tuple:
            lines.append(wrap(f"{opening}(", map(_negations, value), len(opening) + 1) + ")")
        else:
            lines.append(opening + show(value))
    return "\n".join(lines) + ")"


def construction_form(cxn: Construction) -> Term:
    """Its units, sets and own feature types, as the reader would give them."""
    units = [(name, *features) for name, features in cxn.contributing]
    locks = [(name, *one, "--", *other) for name, one, other in cxn.conditional]
    types = tuple([(name, kind) for name, (kind, _) in cxn.feature_types.items()])
    options = "cxn-set", cxn.sets, "feature-types", types
    return "def-fcg-cxn", cxn.name, (*units, "<-", *locks), *options


def wrap(opening: str, items: Iterable[str], indent: int, start: int = 0) -> str:
    """The items after `opening`, as many to a line as fit."""
    parts, column, gap = [opening], start + len(opening), "" if opening.endswith("(") else " "
    for item in items:
        if gap and column + len(item) >= WIDTH - 3:
            gap, column = "\n" + " " * indent, indent - 1
        parts += gap, item
        gap, column = " ", column + len(item) + 1
    return "".join(parts)


def _unit(name: Term, features: Iterable[Term]) -> str:
    lines = [_feature(feature) for feature in features]
    flat = "(" + " ".join([show(name), *lines]) + ")"
    return flat if len(flat) <= WIDTH - 6 else "(" + "\n    ".join([show(name), *lines]) + ")"


def _feature(feature: Term) -> str:
    match feature:
        case (_, str() as name, tuple() as predicates) if (
            is_hashed(feature) and type(predicates) is tuple
        ):
            opening = f"(HASH {show(name)} ("
            return wrap(opening, map(_negations, predicates), 4 + len(opening), 4) + "))"
    return _negations(feature)


def _negations(term: Term) -> str:
    if type(term) is not tuple:
        return "NOT" if term == "not" else show(term)
    return "(" + " ".join(map(_negations, term)) + ")"


def _feature_types(types: Mapping[str, FeatureType]) -> Iterator[str]:
    for name, (kind, attachment) in types.items():
        yield f"({show(name)} {show(kind)}{f' :{show(attachment)}' if attachment else ''})"


def is_keyword(key: str, value: Term) -> bool:
    """Babel tells keywords from symbols in a setting: sets, predicates and flags are symbols."""
    plain = ("world", "form-predicates", "update-boundaries-feature", "top", "repairs")
    return not (key.endswith("-order") or key in plain or value == "t")


def _entry(entry: tuple[str, Term]) -> str:
    key, value = entry
    colon = ":" * is_keyword(key, value)
    if type(value) is tuple:
        return "(" + " ".join([f":{key}", *(colon + show(item) for item in value)]) + ")"
    return f"(:{key} . {colon if type(value) is str else ''}{show(value)})"
