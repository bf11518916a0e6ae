"""From the forms of a .cxn file to a grammar."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from dsl.configuration import read_configuration
from dsl.constructions import (
    FormError,
    brief,
    number,
    read_construction,
    read_feature_types,
    read_options,
    suggestion,
    symbols,
    unquote,
)
from dsl.entities import READERS
from dsl.files import locate, read_text
from dsl.phrases import expand_phrase
from dsl.reader import Document, read_meaning
from dsl.templates import Allowance, Template, fill
from fcg import (
    CategorialNetwork,
    Construction,
    Direction,
    Grammar,
    GrammarError,
    GrammarWarning,
    Position,
    Settings,
)
from fcg.logic import Network, Term, Text

MAX_EXPANSION_DEPTH = 40
GRAMMAR_OPTIONS = (
    "feature-types",
    "fcg-configurations",
    "hierarchy-features",
    "disable-automatic-footprints",
    "hashed",
    "cxn-inventory",
    "visualization-configurations",
    "diagnostics",
    "repairs",
)


def load(grammar: str | os.PathLike[str], encoding: str = "utf-8") -> Grammar:
    """Reads a grammar file or, given a bare name such as "clevr", a shipped grammar."""
    path = locate(grammar)
    loader = Loader(path.stem, encoding)
    loader.read_file(path)
    return loader.grammar()


def loads(text: str, file: str = "<text>") -> Grammar:
    """Reads a grammar from text. `file` names it in messages, and is where includes start from."""
    loader = Loader("grammar", "utf-8")
    loader.read_text(text, file)
    return loader.grammar()


class Loader:
    def __init__(self, name: str, encoding: str) -> None:
        self._name = name
        self._encoding = encoding
        self._declared = False
        self._settings: dict[str, Any] = {}
        self._footprints = True
        self._constructions: list[Construction] = []
        self._categories = CategorialNetwork()
        self._networks: dict[str, Network] = {}
        self._entities: dict[str, Any] = {}
        self._templates: dict[str, Template] = {}
        self._allowance = Allowance()
        self._files: dict[str, bool] = {}  # whether each is finished
        self._depth = 0
        self._document: Document
        self._position: Position
        self._forms: dict[str, Callable[[Term], object]] = {
            "def-fcg-constructions": self._grammar,
            "def-fcg-cxn": self._construction,
            "def-phrase": lambda form: self._read_all(expand_phrase(form, self._allowance)),
            "def-template": self._template,
            "for-each": lambda form: self._read_all(fill([form], {}, self._allowance)),
            "def-network": self._network,
            "include": self._include,
            "categories": lambda form: self._categories.add(*symbols(form[1:], "categories")),
            "link": self._link,
            "add-categories": self._add_categories,
            "add-category": self._add_categories,
            "add-link": self._add_link,
            **dict.fromkeys(READERS, self._entity),
        }

    def grammar(self) -> Grammar:
        grammar = Grammar(self._name, self._constructions, Settings(**self._settings))
        grammar.categories, grammar.networks = self._categories, self._networks
        grammar.entities = self._entities
        grammar.extensions.read_meaning = read_meaning
        for direction in Direction:
            grammar.index(direction).prepare()
        return grammar

    def read_file(self, path: Path) -> None:
        key = os.path.realpath(path)
        if self._files.get(key) is False:
            raise FormError(f"{path.name} ends up including itself")
        if key not in self._files:
            self._files[key] = False
            self.read_text(read_text(path, self._encoding), str(path))
            self._files[key] = True

    def read_text(self, text: str, file: str) -> None:
        document = Document(text, file)
        self._allowance.earn(len(text))
        if not document.forms and not self._depth:
            raise document.error("there is no grammar here", 0)
        for form, offset in zip(document.forms, document.offsets, strict=True):
            self._document, self._position = document, Position(file, document.text, offset)
            self._read(form)

    def _read_all(self, forms: Iterable[Term]) -> None:
        for form in forms:
            self._read(form)

    def _read(self, form: Term) -> None:
        """An expanded form has no place of its own, so it takes that of the call."""
        document, outer = self._document, self._position
        self._position = position = self._place(form)
        self._depth += 1
        try:
            if self._depth > MAX_EXPANSION_DEPTH:
                raise FormError(f"templates and includes go more than {MAX_EXPANSION_DEPTH} deep")
            head = form[0] if type(form) is tuple and form else None
            if head in self._forms:
                self._forms[head](form)
            elif head in self._templates:
                self._read_all(self._templates[head].expand(form[1:], self._allowance))
            else:
                close = suggestion(head, [*self._forms, *self._templates])
                raise FormError(f"expected a definition or a template, found {brief(form)}{close}")
        except GrammarError as error:
            if error.position:
                raise
            raise GrammarError(
                error.message, self._place(getattr(error, "part", None), position)
            ) from None
        finally:
            self._depth -= 1
            self._document, self._position = document, outer

    def _place(self, form: Term, otherwise: Position | None = None) -> Position:
        found = self._document.position(form) if isinstance(form, tuple) else None
        return found or otherwise or self._position

    def _warn(self, message: str, form: Term) -> None:
        warnings.warn(GrammarWarning(message, self._place(form)), stacklevel=1)

    def _grammar(self, form: Term) -> None:
        if len(form) < 2 or type(form[1]) is not str:
            raise FormError("expected (def-fcg-constructions NAME OPTION... CONSTRUCTION...)")
        if self._declared:
            raise FormError(f"this is a second grammar, after {self._name}")
        self._name, self._declared, at = form[1], True, 2
        while at < len(form) and type(form[at]) is str:
            at += 2
        options = read_options(form[2:at], GRAMMAR_OPTIONS)
        self._settings = read_configuration(options.get("fcg-configurations", ()), self._warn)
        if "feature-types" in options:
            self._settings["feature_types"] = read_feature_types(options["feature-types"])
        if "hierarchy-features" in options:
            features = symbols(options["hierarchy-features"], "hierarchy features")
            self._settings["hierarchy_features"] = features
        self._footprints = options.get("disable-automatic-footprints", ()) == ()
        for key in ("diagnostics", "repairs"):
            if unquote(options.get(key, ())):
                self._warn(f":{key} name Lisp code, which is not run", options[key])
        for item in form[at:]:
            if item in GRAMMAR_OPTIONS:
                raise FormError(f"the option :{item} belongs before the constructions")
            self._read(item)

    def _construction(self, form: Term) -> None:
        self._allowance.spend(50)
        self._constructions.append(read_construction(form, self._footprints, self._position))

    def _template(self, form: Term) -> None:
        template = Template.read(form)
        if template.name in self._forms:
            raise FormError(
                f"{template.name} is part of the language, so it cannot name a template"
            )
        self._templates[template.name] = template

    def _network(self, form: Term) -> None:
        predicates = form[2] if len(form) == 3 and type(form[1]) is str else None
        if type(predicates) is not tuple or not all(type(p) is tuple and p for p in predicates):
            raise FormError("expected (def-network NAME (PREDICATE...))")
        self._networks[form[1]] = Network(predicates)

    def _entity(self, form: Term) -> None:
        name, entity = READERS[form[0]](form)
        self._entities[name] = entity

    def _include(self, form: Term) -> None:
        if len(form) != 2 or type(form[1]) is not Text or "\0" in form[1]:
            raise FormError('expected (include "FILE")')
        path = Path(self._document.file).parent / form[1].value.replace("\\", "/")
        if not os.path.isfile(path):
            raise FormError(f"cannot include {path}: no such file")
        self.read_file(path)

    def _link(self, form: Term) -> None:
        if len(form) not in (3, 4):
            raise FormError("expected (link CATEGORY CATEGORY [WEIGHT])")
        one, other = symbols(form[1:3], "categories")
        self._categories.add(one, other)
        self._categories.link(one, other, *(number(weight, "a weight") for weight in form[3:]))

    def _add_categories(self, form: Term) -> None:
        if len(form) < 2:
            raise FormError("expected (add-categories '(CATEGORY...) GRAMMAR)")
        self._categories.add(*symbols(form[1], "categories"))

    def _add_link(self, form: Term) -> None:
        if len(form) < 3:
            raise FormError("expected (add-link 'CATEGORY 'CATEGORY GRAMMAR [:weight WEIGHT])")
        one, other = symbols(tuple(map(unquote, form[1:3])), "categories")
        weight = read_options(form[4 - len(form) % 2 :]).get("weight", 0.5)
        self._categories.link(one, other, number(weight, "a weight"))
