"""`def-fcg-cxn`: Babel's notation for a construction.

>>> from dsl.reader import read
>>> (form,) = read("(def-fcg-cxn c ((?u (cat np)) <- (?u (sem x) -- (syn y))) :score 0.7)")
>>> cxn = read_construction(form, True, None)
>>> cxn.score, cxn.conditional[0].comprehension_lock
(0.7, (('syn', 'y'),))
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dsl.language.forms import Form, FormError, brief, number, read_options, symbols, unquote
from fcg import ConditionalUnit, Construction, ContributingUnit, FeatureType, Position
from fcg.construction import is_hashed
from fcg.logic import Term, Text, show

GRAMMARS = ("def-fcg-constructions", "def-fcg-constructions-with-type-hierarchy")
GRAMMAR_OPTIONS = (
    "feature-types",
    "fcg-configurations",
    "hierarchy-features",
    "disable-automatic-footprints",
    "hashed",
    "cxn-inventory",
    "type-hierarchy",
    "visualization-configurations",
    "diagnostics",
    "repairs",
)
OPTIONS = (
    "score",
    "cxn-set",
    "attributes",
    "feature-types",
    "description",
    "disable-automatic-footprints",
    "cxn-inventory",
)
_ONE_LIST = ("set", "set-of-predicates", "sequence", "sequence-of-predicates")


def read_feature_types(declarations: Term) -> dict[str, FeatureType]:
    types = {}
    declarations = unquote(declarations)
    for declared in declarations if type(declarations) is tuple else (declarations,):
        if type(declared) is not tuple or len(declared) not in (2, 3):
            raise FormError(
                f"expected a feature type such as (args sequence), found {brief(declared)}",
                declared,
            )
        name, kind, *attached = symbols(declared, "a feature and its type")
        # Character sequences are built in, so they need no attachment.
        attachment = next((a for a in attached if a != "handle-regex-sequences"), None)
        types[name] = FeatureType(kind, attachment)
    return types


def read_construction(form: Form, footprints: bool, position: Position | None) -> Construction:
    """`footprints` says whether automatic footprints are on where the construction does not."""
    if len(form) < 3 or type(form[1]) is not str or type(form[2]) is not tuple:
        raise FormError("expected (def-fcg-cxn NAME (CONTRIBUTING-UNIT... <- CONDITIONAL-UNIT...))")
    name, body = form[1], form[2]
    if body.count("<-") != 1:
        raise FormError(f"{name} needs one <- between its contributing and conditional units", body)
    arrow = body.index("<-")
    for unit in body[:arrow] + body[arrow + 1 :]:
        if type(unit) is not tuple or not unit or isinstance(unit[0], tuple):
            part = unit if unit and type(unit) is tuple else body
            raise FormError(
                f"expected a unit such as (?name FEATURE...), found {brief(unit)}", part
            )
        for feature in unit[1:]:
            if feature != "--" and (type(feature) is not tuple or not feature):
                raise FormError(
                    f"expected a feature such as (cat noun), found {brief(feature)}", unit
                )
    units: Sequence[Any] = body  # their features are checked now, and their names by the grammar
    for unit in units[:arrow]:
        if "--" in unit:
            raise FormError("-- separates locks, so it belongs after <-", unit)
    return Construction(
        name,
        tuple([ContributingUnit(unit[0], unit[1:]) for unit in units[:arrow]]),
        tuple([_conditional(unit) for unit in units[arrow + 1 :]]),
        position=position,
        **_fields(read_options(form[3:], OPTIONS), footprints),
    )


def mend_arrow(form: Form) -> tuple[Form, str | None]:
    """A construction as Babel reads it, with a remark if that is not as it is written.

    Babel takes the first symbol among the units as the arrow, and passes over any other.
    """
    body = form[2] if len(form) > 2 and type(form[2]) is tuple else ("<-",)
    strays = [item for item in body if type(item) is str]
    if strays == ["<-"]:
        return form, None
    at = body.index(strays[0]) if strays else len(body)
    body = (*body[:at], "<-", *(item for item in body[at:] if type(item) is not str))
    fault = f"has {' '.join(map(show, strays))} among its units" if strays else "has no <-"
    reading = "the first is taken as <- and the rest ignored" if strays else "it has no conditions"
    return (*form[:2], body, *form[3:]), f"{show(form[1])} {fault}; as in Babel, {reading}"


def mend_values(cxn: Construction, types: Mapping[str, FeatureType]) -> Construction:
    """The construction without what Babel passes over.

    That is any value after the first of a set or sequence, and a contributed feature that has a
    list for its name, which no lock can test.
    """

    def mended(features: Form, contributed: bool, nested: bool = False) -> Any:
        kept: list[Term] = []
        for feature in features:
            if type(feature) is not tuple or not feature:
                kept.append(feature)
            elif type(feature[0]) is not tuple or not contributed:
                kept.append(one(feature, contributed, nested))
        return tuple(kept)

    def one(feature: Form, contributed: bool, nested: bool) -> Form:
        name, values = feature[0], feature[1:]
        if is_hashed(feature):
            return (name, *one(values, contributed, nested))
        if type(name) is not str or name not in types:
            return (name, *mended(values, contributed, True))
        if len(values) < 2 or ">>" in values or types[name].kind not in _ONE_LIST:
            return feature
        # Within another feature, Babel unifies all the values of a sequence.
        return (name, values if nested and "sequence" in types[name].kind else values[0])

    return replace(
        cxn,
        contributing=tuple([ContributingUnit(n, mended(fs, True)) for n, fs in cxn.contributing]),
        conditional=tuple(
            [ConditionalUnit(n, mended(a, False), mended(b, False)) for n, a, b in cxn.conditional]
        ),
    )


def _conditional(unit: tuple[Any, ...]) -> ConditionalUnit:
    if unit.count("--") > 1 or unit[0] == "--":
        raise FormError(
            "a conditional unit is (?name FORMULATION-LOCK -- COMPREHENSION-LOCK)", unit
        )
    at = unit.index("--") if "--" in unit else len(unit)
    return ConditionalUnit(unit[0], unit[1:at], unit[at + 1 :])


def _fields(options: dict[str, Term], footprints: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"automatic_footprints": footprints}
    if not options:
        return fields
    listed = unquote(options.get("attributes", ()))
    if type(listed) is not tuple:
        raise FormError(f"expected :attributes (:key value ...), found {brief(listed)}")
    fields["attributes"] = attributes = read_options(listed)
    if (score := attributes.pop("score", options.get("score"))) is not None:
        fields["score"] = number(score, "a score")
    if (sets := attributes.pop("label", options.get("cxn-set"))) is not None:
        fields["sets"] = symbols(unquote(sets), "construction sets")
    if "disable-automatic-footprints" in options:
        fields["automatic_footprints"] = options["disable-automatic-footprints"] == ()
    if "feature-types" in options:
        fields["feature_types"] = read_feature_types(options["feature-types"])
    if description := options.get("description"):
        fields["description"] = (
            description.value if type(description) is Text else show(description)
        )
    return fields
