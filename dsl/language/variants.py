"""From one definition to its *variants*: the plain constructions that it stands for.

Descriptions are put in first, then a phrase's wordings are listed, and then the choices of values
in each. The engine sees only variants. Each knows its definition, and in words what was chosen, so
that a message can say `article-cxn ("den", case acc)` where the engine has `article-cxn-7`.

>>> from dsl.reader import read
>>> (form,) = read('(def-phrase the :features ((n (one-of sg pl))) :form ((one-of "de" "het")))')
>>> own, = variants(form, GrammarContext(False, True, {}, {}), Allowance())
>>> [(variant.form[1], variant.choice) for variant in own]
[('the', '"de", n sg'), ('the-2', '"de", n pl'), ('the-3', '"het", n sg'), ('the-4', '"het", n pl')]
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dsl.language.cells import read_cells
from dsl.language.constructions import read_feature_types
from dsl.language.descriptions import describe, joined
from dsl.language.forms import Form, read_options
from dsl.language.one_of import choose
from dsl.language.phrases import PhraseVariant, continuations, numbered, read_phrase
from dsl.language.templates import Allowance, Template
from fcg import Construction, FeatureType
from fcg.construction import is_hashed
from fcg.logic import Term


class Variant(NamedTuple):
    form: Form  # a `def-fcg-cxn`
    definition: str = ""  # the definition's name, if it has several variants
    choice: str = ""  # what was chosen, in words

    def tagged(self, cxn: Construction) -> Construction:
        if not self.definition:
            return cxn
        return replace(cxn, definition=self.definition, choice=self.choice)


@dataclass(frozen=True)
class GrammarContext:
    """All that the reading of a definition takes from the rest of its grammar."""

    characters: bool
    footprints: bool
    types: Mapping[str, FeatureType] = field(hash=False)
    descriptions: Mapping[str, Template] = field(hash=False)


def variants(form: Form, context: GrammarContext, allowance: Allowance) -> list[list[Variant]]:
    """A list of the definition's own variants, and then one for each continuation after a gap.

    What is malformed is left for the reader of constructions to refuse.
    """
    written, types = form, context.types
    if context.descriptions:
        form = describe(form, context.descriptions, allowance)
        form = written if form == written else read_cells(form)
    if "feature-types" in form[2:-1]:
        types = {**types, **read_feature_types(form[form.index("feature-types", 2) + 1])}
    if form[0] == "def-phrase":
        made = read_phrase(form, allowance, context.characters, types)
    elif len(form) > 2 and type(form[1]) is str and type(form[2]) is tuple:
        bodies, options = choose(form[1], [(form[2], "")], types), form[3:]
        allowance.spend(100 * (len(bodies) - 1))
        flag = read_options(options).get("disable-automatic-footprints") if bodies[1:] else "t"
        if context.footprints if flag is None else flag == ():
            bodies = [(_with_footprints(body, form[1]), choice) for body, choice in bodies]
            options = (*options, "disable-automatic-footprints", "t")
        made = [PhraseVariant(body, choice, options, None) for body, choice in bodies]
    else:
        return [[Variant(form)]]
    name = str(form[1])
    forms = numbered(name, made) + continuations(made)
    if form is not written or "constituents" in form:  # features may come from several places
        forms = [(*each[:2], _joined(each[2], types), *each[3:]) for each in forms]
    own = [Variant(each, name, one.choice) for each, one in zip(forms, made, strict=False)]
    return [own if own[1:] else [Variant(forms[0])], *([Variant(x)] for x in forms[len(own) :])]


def _joined(body: Term, types: Mapping[str, FeatureType]) -> Form:
    assert type(body) is tuple
    return tuple([(*u[:1], *joined(u[1:], types)) if type(u) is tuple else u for u in body])


def _with_footprints(body: Form, name: str) -> Form:
    """Gives all variants the definition's footprint, so that only one applies to a unit."""
    if body.count("<-") != 1:
        return body
    at, free = body.index("<-"), ("footprints", ("not", name))
    given, units = list(body[:at]), []
    for unit in body[at + 1 :]:
        if type(unit) is tuple and unit and unit[0] != "root":
            cut = unit.index("--") if "--" in unit else len(unit)
            locks = unit[1:cut], unit[cut + 1 :]
            one, other = [x if all(map(is_hashed, x)) else (*x, free) for x in locks]
            if (one, other) != locks:
                _contribute(given, unit[0], ("footprints", (name,)))
            unit = (unit[0], *one, "--", *other)
        units.append(unit)
    return (*given, "<-", *units)


def _contribute(units: list[Term], name: Term, feature: Form) -> None:
    for i, unit in enumerate(units):
        if type(unit) is tuple and unit[:1] == (name,):
            units[i] = (*unit, feature)
            return
    units.append((name, feature))
