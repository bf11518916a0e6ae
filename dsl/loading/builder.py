"""What the forms of one grammar have defined so far, and the `Grammar` that it makes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from dsl.babel.regexes import from_babel
from dsl.language.constructions import mend_arrow, mend_values, read_construction
from dsl.language.descriptions import check_unused
from dsl.language.forms import Form
from dsl.language.templates import Template
from dsl.language.variants import GrammarContext
from dsl.loading.unique_names import UniqueNames
from dsl.notations import Notation
from fcg import (
    CategorialNetwork,
    Construction,
    Example,
    FeatureType,
    Grammar,
    GrammarError,
    GrammarWarning,
    Position,
    Settings,
)
from fcg.compiler.plan import validate
from fcg.logic import Network, Term, show
from fcg.settings import DEFAULT_FEATURE_TYPES, ESSENTIAL_FEATURE_TYPES, FeatureTypes


@dataclass
class GrammarBuilder:
    name: str
    position: Position | None = None  # of its def-fcg-constructions, once that is read
    variables: list[Term] = field(default_factory=list)  # the Lisp variables that hold it
    settings: dict[str, Any] = field(default_factory=dict)
    footprints: bool = True
    constructions: list[Construction] = field(default_factory=list)  # in order of definition
    names: UniqueNames = field(default_factory=UniqueNames)
    categories: CategorialNetwork = field(default_factory=CategorialNetwork)
    networks: dict[str, Network] = field(default_factory=dict)
    entities: dict[str, Any] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    warnings: list[GrammarWarning] = field(default_factory=list)
    descriptions: Mapping[str, Template] = field(default_factory=dict)  # copied on each change

    def describe(self, description: Template) -> None:
        if not self.descriptions:  # until now, `@np` could be the name of a feature
            check_unused(description.name, self.constructions)
        self.descriptions = {**self.descriptions, description.name: description}

    def context(self) -> GrammarContext:
        characters = self.settings.get("form") == "characters"
        return GrammarContext(characters, self.footprints, self._types, self.descriptions)

    def define(self, made: Sequence[Construction], written: bool, warn: bool) -> None:
        """Adds what one definition stands for. It is `written` out, or made by a template."""
        added, dropped, warnings = self.names.assign(made, written)
        if dropped:
            self.constructions = [cxn for cxn in self.constructions if cxn.name not in dropped]
        self.constructions += added
        self.warnings += warnings if warn else []

    def reading_key(self, lenient: bool) -> Hashable:
        """All that `read` depends on, as a key for a cache."""
        return self.footprints, *([self._types] if lenient else [])

    @property
    def _types(self) -> FeatureTypes:
        return _feature_types(*self.settings.get("feature_types", DEFAULT_FEATURE_TYPES).items())

    def read(
        self, form: Form, position: Position | None, lenient: bool
    ) -> tuple[Construction | None, str | None]:
        """A construction, and perhaps a warning about it.

        Babel loads faulty constructions. So if `lenient`, one is mended or left out, not refused.
        """
        if not lenient:
            return read_construction(form, self.footprints, position), None
        form, on_text = from_babel(form)
        form, remark = mend_arrow(form)
        cxn = read_construction(form, self.footprints, position)
        types = _feature_types(*{**self._types, **cxn.feature_types}.items())
        if fault := _fault(cxn, types):
            cxn = mend_values(cxn, types)
            part = "the construction" if _fault(cxn, types) else "what Babel passes over"
            remark = f"{fault}; {part} is left out"
        return None if fault and _fault(cxn, types) else cxn, remark or on_text

    def copy(self) -> GrammarBuilder:
        return GrammarBuilder(**{name: copy(value) for name, value in vars(self).items()})

    def grammar(self) -> Grammar:
        return self.completed(Grammar(self.name, self.constructions, Settings(**self.settings)))

    def grammar_after(self, earlier: GrammarBuilder, grammar: Grammar) -> Grammar:
        """Adds to `grammar` what was defined since `earlier`. A fault leaves it unchanged."""
        known = len(earlier.constructions)
        same = (self.name, self.settings) == (earlier.name, earlier.settings)
        if not same or self.constructions[:known] != earlier.constructions:
            return self.grammar()
        for cxn in Grammar(self.name, self.constructions[known:], grammar.settings):
            grammar.add(cxn)
        return self.completed(grammar)

    def completed(self, grammar: Grammar) -> Grammar:
        grammar.categories, grammar.networks = self.categories, self.networks
        grammar.entities, grammar.examples = self.entities, self.examples
        grammar.extensions.read_meaning = Notation.of(grammar.settings).read_typed
        return grammar


@lru_cache(maxsize=16)  # the engine keeps the features that it has read in this object
def _feature_types(*declared: tuple[str, FeatureType]) -> FeatureTypes:
    return FeatureTypes({**ESSENTIAL_FEATURE_TYPES, **dict(declared)})


def _fault(cxn: Construction, types: FeatureTypes) -> str | None:
    try:
        validate(cxn, types)
    except GrammarError as error:
        return error.message
    return None


def choose(builders: Sequence[GrammarBuilder], choice: str | int | None) -> GrammarBuilder:
    """A grammar by its name or its number from 1. The default is the last, as in Lisp."""
    listed = ", ".join(f"{i} {show(builder.name)}" for i, builder in enumerate(builders, 1))
    if choice is None:
        if len(builders) > 1:
            message = f"the last of these grammars is used: {listed}; FILE#1 picks the first"
            builders[-1].warnings.append(GrammarWarning(message, builders[-1].position))
        return builders[-1]
    for i, builder in reversed(list(enumerate(builders, 1))):
        if str(choice).lower() in (str(i), builder.name):
            return builder
    raise GrammarError(f"there is no grammar {choice} here; there are: {listed}")
