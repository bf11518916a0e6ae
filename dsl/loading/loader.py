"""From the forms of .cxn, Lisp and OFEF files to a grammar."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

from dsl.babel import lisp
from dsl.babel.ofef import read_ofef
from dsl.files import read_text
from dsl.language.cells import arguments, is_table, rows_of, settle_form
from dsl.language.configuration import read_configuration
from dsl.language.constructions import read_feature_types
from dsl.language.descriptions import read_description
from dsl.language.entities import READERS
from dsl.language.examples import is_network, read_examples, read_test_table
from dsl.language.forms import Form, FormError, brief, number, read_options, symbols, unquote
from dsl.language.templates import Allowance, Template, fill
from dsl.language.variants import Variant, variants
from dsl.loading.builder import GrammarBuilder, choose
from dsl.loading.paths import Files, locate, resolve, shipped
from dsl.reader import Document
from fcg import Construction, GrammarError, GrammarWarning, Position
from fcg.errors import suggestion
from fcg.logic import Network, Real, Term, Text, dotted

Result = TypeVar("Result")

MAX_EXPANSION_DEPTH = 40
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
GRAMMARS = ("def-fcg-constructions", "def-fcg-constructions-with-type-hierarchy")
_CURRENT = "*fcg-constructions*"
_QUOTED = ((), ("quote",))


class Loader:
    """Reads forms into `draft`, the grammar in hand. Templates last from one text to the next."""

    def __init__(self, name: str = "grammar", encoding: str = "utf-8") -> None:
        self.draft = GrammarBuilder(name)
        self.files: dict[str, bool] = {}  # whether each is finished
        self.texts: dict[str, str] = {}  # of the files, by their names in messages
        self.absent: list[str] = []  # files that would have been read if they existed
        self.drafts = [self.draft]
        self._warnings: list[GrammarWarning] = []  # those that concern no one grammar
        self._encoding = encoding
        self.templates: dict[str, Template] = {}
        self._skipper = lisp.Skipper()
        self._allowance = Allowance()
        self._depth = 0
        self._nested = False
        self._typed = False
        self._expanding = False  # the form in hand was made by a template
        self._in_table = False  # the form in hand may hold cells
        self._document: Document
        self._position: Position

    @classmethod
    def of(cls, files: Files, encoding: str = "utf-8", name: str | int | None = None) -> Loader:
        paths, name = resolve(files, name)
        loader = cls(paths[0].stem, encoding)
        for path in paths:
            loader.read_file(path)
        if len(loader.drafts) == 1 and loader.draft == GrammarBuilder(loader.draft.name):
            why = "".join(f"\n{w.position}: {w.message}" for w in loader._warnings[:5])
            raise GrammarError(f"{paths[-1]}: there is no grammar here{why}")
        loader.choose(name)
        return loader

    def copy(self) -> Loader:
        """One that reads on from here, and leaves this one as it is."""
        other = Loader(self.draft.name, self._encoding)
        other.drafts = [draft.copy() for draft in self.drafts]
        other.draft, other.files = other.drafts[-1], self.files.copy()
        other._warnings, other.templates = self._warnings.copy(), self.templates.copy()
        other._skipper, other._allowance = deepcopy((self._skipper, self._allowance))
        return other

    @property
    def heads(self) -> list[str]:
        """The symbols that may open a form."""
        return [*FORMS, *self.templates]

    @property
    def warnings(self) -> list[GrammarWarning]:
        return self._warnings + self.draft.warnings

    def keep_warnings(self, kept: list[GrammarWarning]) -> None:
        self._warnings, self.draft.warnings = [], kept

    def choose(self, name: str | int | None) -> None:
        self.draft = choose(self.drafts, name)
        self.drafts = [self.draft]

    def read_file(self, path: Path) -> None:
        key = os.path.realpath(path)
        if self.files.get(key) is False:
            raise FormError(f"{path.name} ends up including itself")
        if key not in self.files:
            self.files[key] = False
            self.texts[str(path)] = text = self._text(path)
            self.read_text(text, str(path))
            self.files[key] = True

    def read_text(self, text: str, file: str, typed: bool = False) -> None:
        """A definition that is `typed` is meant to replace one of the same name."""
        self._typed = typed
        ending = Path(file).suffix.lower()
        self._allowance.earn(len(text))
        if ending == ".json" or text.lstrip("\ufeff \t\r\n").startswith("{"):
            document = read_ofef(text, file, self.draft.name)
        else:
            document = self._parse(text, file, ending in lisp.ENDINGS)
        if not document.forms and not self._depth and not document.lisp:
            raise document.error("there is no grammar here", 0)
        remarks = document.remarks + [
            (f"this form is for another Lisp and is skipped; it would {effect}", offset)
            for offset, form in document.left_out.items()
            if (effect := self._skipper.effect(form))
        ]
        self._warnings += [GrammarWarning(m, Position(file, document.text, i)) for m, i in remarks]
        for form, offset in zip(document.forms, document.offsets, strict=True):
            self._document, self._position = document, Position(file, document.text, offset)
            self._expanding = False
            self._read(form)

    # `dsl.editing.incremental` overrides these five, to read a grammar that is being edited.

    def _text(self, path: Path) -> str:
        return read_text(path, self._encoding)

    def _parse(self, text: str, file: str, is_lisp: bool) -> Document:
        return lisp.read_document(text, file) if is_lisp else Document(text, file)

    def _fail(self, error: GrammarError, form: Term) -> None:
        raise error from None

    def _once(self, form: Form, context: Hashable, compute: Callable[[], Result]) -> Result:
        """`compute` depends on nothing but the form and the context."""
        return compute()

    def _made(self, draft: GrammarBuilder, form: Form) -> tuple[Construction | None, str | None]:
        return draft.read(form, self._position, self._document.lisp)

    def _read_all(self, forms: Iterable[Term]) -> None:
        for form in forms:
            self._read(form)

    def _read(self, form: Term) -> None:
        """An expanded form has no place of its own, so it takes that of the call."""
        document, outer, expanding = self._document, self._position, self._expanding
        self._position = position = self._place(form)
        self._depth += 1
        try:
            if self._depth > MAX_EXPANSION_DEPTH:
                raise FormError(f"templates and includes go more than {MAX_EXPANSION_DEPTH} deep")
            items = form if type(form) is tuple else ()
            head = items[0] if items else None
            if type(head) is str and head in FORMS:
                FORMS[head](self, settle_form(items) if self._in_table else items)
            elif type(head) is str and head in self.templates:
                self._call(items, self.templates[head])
            elif document.lisp or lisp.is_lisp(form):
                self._lisp(form)
            else:
                close = suggestion(head, self.heads)
                raise FormError(f"expected a definition or a template, found {brief(form)}{close}")
        except GrammarError as error:
            self._document, self._position, self._expanding = document, position, expanding
            self._fail(self._located(error), form)
        finally:
            self._depth -= 1
            self._document, self._position, self._expanding = document, outer, expanding

    def _located(self, error: GrammarError) -> GrammarError:
        position = error.position or self._place(getattr(error, "part", None))
        return GrammarError(error.message, position)

    def _place(self, form: Term | None) -> Position:
        found = self._document.position(form) if isinstance(form, tuple) else None
        return found or self._position

    def _warn(self, message: str, form: Term) -> None:
        self.draft.warnings.append(GrammarWarning(message, self._place(form)))

    def _lisp(self, form: Term) -> None:
        """Takes what is plain data in Lisp's clothing, and skips the rest."""
        match form:
            case ("progn", *body) | ("eval-when", _, *body):
                self._read_all(body)
            case ("let" | "let*", ((_, ("categorial-network", _)),) | (), *body):
                self._read_all(body)
            case ("defparameter" | "defvar" | "setf" | "setq", variable, (head, *_) as value) if (
                head in GRAMMARS
            ):
                self._read(value)
                self.draft.variables.append(variable)
            case ("defsystem", *_):
                self._read_all(("include", Text(file)) for file in lisp.components(form))
            case ("load", Text() as file) if self._exists(self._beside(file)):
                self._include(form)
            case ("set-configuration", str() as variable, str() as key, value) if self._called(
                variable
            ) and (type(value) is not tuple or value[:1] in _QUOTED):
                self._configure((dotted((key,), unquote(value)),), variable)
            case ("set-configurations", variable, ("quote", entries)) if self._called(variable):
                self._configure(entries, variable)
            case _:
                self._skip(form)

    def _skip(self, form: Term) -> None:
        if message := self._skipper.skip(form):
            self._warnings.append(GrammarWarning(message, self._position))

    def _called(self, variable: Term) -> GrammarBuilder | None:
        """The grammar that a Lisp variable holds."""
        if variable == _CURRENT:  # a grammar with a variable of its own does not become current
            unnamed = [draft for draft in self.drafts if {*draft.variables} <= {_CURRENT}]
            return unnamed[-1] if unnamed and not self._nested else self.draft
        return next((draft for draft in self.drafts[::-1] if variable in draft.variables), None)

    def _target(self, inventory: Term) -> GrammarBuilder:
        match inventory:
            case ("categorial-network", variable):
                inventory = variable
        return self._called(inventory) or self.draft

    def _configure(self, entries: Term, inventory: Term = _CURRENT) -> None:
        settings = read_configuration(entries, self._warn, self._document.lisp)
        self._target(inventory).settings.update(settings)

    def _grammar(self, form: Form) -> None:
        if len(form) < 2 or type(form[1]) is not str:
            raise FormError("expected (def-fcg-constructions NAME OPTION... CONSTRUCTION...)")
        if self._nested:
            raise FormError(f"this is a second grammar, inside {self.draft.name}")
        if self.draft.position:
            self.draft = GrammarBuilder(form[1])
            self.drafts.append(self.draft)
        draft, at, self._nested = self.draft, 2, True
        draft.name, draft.position = form[1], self._position
        while at < len(form) and type(form[at]) is str:
            at += 2
        try:
            self._options(read_options(form[2:at], GRAMMAR_OPTIONS))
        except GrammarError as error:
            self._fail(self._located(error), form[:at])
        for item in form[at:]:
            if type(item) is str and item in GRAMMAR_OPTIONS:
                late = FormError(f"the option :{item} belongs before the constructions")
                self._fail(self._located(late), item)
            else:
                self._read(item)
        self._nested = False

    def _options(self, options: dict[str, Term]) -> None:
        draft = self.draft
        draft.variables += [options["cxn-inventory"]] if "cxn-inventory" in options else []
        self._configure(options.get("fcg-configurations", ()))
        if "feature-types" in options:
            draft.settings["feature_types"] = read_feature_types(options["feature-types"])
        if "hierarchy-features" in options:
            features = symbols(unquote(options["hierarchy-features"]), "hierarchy features")
            draft.settings["hierarchy_features"] = features
        draft.footprints = options.get("disable-automatic-footprints", ()) == ()
        for key in ("diagnostics", "repairs"):
            if unquote(options.get(key, ())):
                self._warn(f":{key} name Lisp code, which is not run", options[key])

    def _construction(self, form: Form) -> None:
        if form[0] == "def-fcg-cxn" and self._document.lisp:  # Babel has no choices
            return self._define([Variant(form)], not self._expanding)
        language = self.draft.language()
        own, *rests = self._once(form, language, lambda: variants(form, language, self._allowance))
        self._define(own, not self._expanding)
        for continuation in rests:  # several phrases may share one, so it replaces none
            self._define(continuation, False)

    def _description(self, form: Form) -> None:
        self.draft.describe(self._once(form, None, lambda: read_description(form)))

    def _define(self, defined: list[Variant], written: bool) -> None:
        """`defined` are the constructions that one definition stands for."""
        self._allowance.spend(50 * len(defined))
        document, form = self._document, defined[0].form
        draft = self._target(_CURRENT) if document.lisp else self.draft
        if "cxn-inventory" in form[3:-1] and not self._nested:
            draft = self._target(form[form.index("cxn-inventory", 3) + 1])
        made = []
        for variant in defined:
            cxn, remark = self._made(draft, variant.form)
            made += [variant.tagged(cxn)] if cxn else []
            draft.warnings += [GrammarWarning(remark, self._position)] if remark else []
        draft.define(made, written, warn=not self._typed)

    def _call(self, form: Form, template: Template) -> None:
        self._expand(self._once(form, template, lambda: template.expand(form[1:], self._allowance)))

    def _expand(self, forms: Iterable[Term]) -> None:
        self._expanding = True
        self._read_all(forms)

    def _for_each(self, form: Form) -> None:
        if len(form) < 4 or not is_table(table := form[2]):
            return self._expand(self._once(form, None, lambda: fill([form], {}, self._allowance)))
        path, text = self._table(table[1])
        names = form[1] if type(form[1]) is tuple else form[1:2]
        outer, in_table, self._in_table = self._position, self._in_table, True
        try:
            for position, cells in rows_of(path, text, self._encoding, names):
                self._position = position
                self._expand(fill(form[3:], arguments(table) | cells, self._allowance))
        finally:
            self._position, self._in_table = outer, in_table

    def _table(self, file: Text) -> tuple[Path, str]:
        text = read_text(path := self._beside(file), self._encoding)
        if str(path) not in self.texts:
            self._allowance.earn(len(text) + 100 * text.count("\n"))
        self.texts[str(path)], self.files[os.path.realpath(path)] = text, True
        return path, text

    def _template(self, form: Form) -> None:
        template = self._once(form, None, lambda: Template.read(form))
        if template.name in FORMS:
            raise FormError(
                f"{template.name} is part of the language, so it cannot name a template"
            )
        self.templates[template.name] = template

    def _network(self, form: Form) -> None:
        if len(form) != 3 or type(form[1]) is not str or not is_network(form[2]):
            raise FormError("expected (def-network NAME (PREDICATE...))")
        self.draft.networks[form[1]] = Network(form[2])

    def _tests(self, form: Form) -> None:
        for clause in form[1:]:
            if is_table(clause):
                self.draft.examples += read_test_table(*self._table(clause[1]), self._encoding)
            else:
                self.draft.examples += read_examples(clause, self._place(clause))

    def _entity(self, form: Form) -> None:
        name, entity = self._once(form, None, lambda: READERS[str(form[0])](form))
        self.draft.entities[name] = entity

    def _beside(self, file: Text) -> Path:
        return Path(self._document.file).parent / file.value.replace("\\", "/")

    def _exists(self, path: Path) -> bool:
        self.absent += [] if (found := os.path.isfile(path)) else [str(path)]
        return found

    def _include(self, form: Form) -> None:
        if len(form) != 2 or type(form[1]) is not Text or "\0" in form[1]:
            raise FormError('expected (include "FILE")')
        if not self._exists(path := self._beside(form[1])):
            if form[1].value.lower() not in shipped():
                raise FormError(f"cannot include {path}: no such file")
            path = locate(form[1].value)
        self.read_file(path)

    def _categories(self, form: Form) -> None:
        self.draft.categories.add(*symbols(form[1:], "categories"))

    def _link(self, form: Form) -> None:
        if len(form) not in (3, 4):
            raise FormError("expected (link CATEGORY CATEGORY [WEIGHT])")
        one, other = symbols(form[1:3], "categories")
        self.draft.categories.add(one, other)
        self.draft.categories.link(one, other, *(number(w, "a weight") for w in form[3:]))

    def _computed(self, arguments: Form) -> bool:
        return self._document.lisp and any(unquote(item) is item for item in arguments)

    def _add_categories(self, form: Form) -> None:
        if len(form) < 2:
            raise FormError("expected (add-categories '(CATEGORY...) GRAMMAR)")
        if self._computed(form[1:2]):
            return self._skip(form)
        target = self._target(form[2] if len(form) > 2 else _CURRENT)
        return target.categories.add(*symbols(unquote(form[1]), "categories"))

    def _add_link(self, form: Form) -> None:
        if len(form) < 3:
            raise FormError("expected (add-link 'CATEGORY 'CATEGORY GRAMMAR [:weight WEIGHT])")
        if self._computed(form[1:3]):
            return self._skip(form)
        one, other = symbols(tuple(map(unquote, form[1:3])), "categories")
        weight = read_options(form[4 - len(form) % 2 :]).get("weight", Real(0.5))
        network = self._target(form[3] if len(form) > 3 else _CURRENT).categories
        if self._document.lisp:  # Lisp that was skipped may have declared them
            network.add(one, other)
        return network.link(one, other, number(weight, "a weight"))


FORMS: dict[str, Callable[[Loader, Form], object]] = {
    **dict.fromkeys(GRAMMARS, Loader._grammar),
    "def-fcg-cxn": Loader._construction,
    "def-phrase": Loader._construction,
    "def-description": Loader._description,
    "def-template": Loader._template,
    "for-each": Loader._for_each,
    "def-network": Loader._network,
    "def-tests": Loader._tests,
    "include": Loader._include,
    "categories": Loader._categories,
    "link": Loader._link,
    "add-categories": Loader._add_categories,
    "add-category": Loader._add_categories,
    "add-link": Loader._add_link,
    **dict.fromkeys(READERS, Loader._entity),
}
