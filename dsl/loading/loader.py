"""From the forms of .cxn, Lisp and OFEF files to a grammar.

>>> loader = Loader()
>>> loader.read_text('''
...     (def-template noun (name) (def-phrase ${name}-cxn :form ("${name}")))
...     (noun dog)''', "pets.cxn")
>>> [(cxn.name, str(cxn.position)) for cxn in loader.builder.grammar()]
[('dog-cxn', 'pets.cxn:3:5')]

The head of each form picks its reader from `FORMS`, or else names a template. The forms that a
template makes are read in the same way, and take the position of its call.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from pathlib import Path
from typing import TypeVar

from dsl.babel import calls, lisp
from dsl.babel.ofef import read_ofef
from dsl.files import read_text
from dsl.language.cells import arguments, is_table, read_cells, rows_of
from dsl.language.configuration import read_configuration
from dsl.language.constructions import GRAMMAR_OPTIONS, GRAMMARS, read_feature_types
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
from fcg.logic import Network, Term, Text

Result = TypeVar("Result")

MAX_EXPANSION_DEPTH = 40


class Loader:
    """Reads forms into `builder`, the current grammar. Templates last from one text to the next."""

    def __init__(self, name: str = "grammar", encoding: str = "utf-8") -> None:
        self.builder = GrammarBuilder(name)
        self.files: dict[str, bool] = {}  # by real path, whether each has been read to its end
        self.texts: dict[str, str] = {}  # of the files, by their names in messages
        self.absent: list[str] = []  # files that would have been read if they existed
        self.builders = [self.builder]  # a Lisp file may define several grammars
        self._warnings: list[GrammarWarning] = []  # those that concern the files, not a grammar
        self._encoding = encoding
        self.templates: dict[str, Template] = {}
        self._skipper = lisp.Skipper()
        self._allowance = Allowance()
        self._depth = 0
        self._nested = False  # the form is inside a def-fcg-constructions
        self._typed = False  # the text was typed at the REPL
        self._expanding = False  # the form was made by a template
        self._in_table = False  # the form may hold a table's cells
        self._document: Document
        self._position: Position

    @classmethod
    def of(cls, files: Files, encoding: str = "utf-8", name: str | int | None = None) -> Loader:
        paths, name = resolve(files, name)
        loader = cls(paths[0].stem, encoding)
        for path in paths:
            loader.read_file(path)
        if len(loader.builders) == 1 and loader.builder == GrammarBuilder(loader.builder.name):
            why = "".join(f"\n{w.position}: {w.message}" for w in loader._warnings[:5])
            raise GrammarError(f"{paths[-1]}: there is no grammar here{why}")
        loader.choose(name)
        return loader

    def copy(self) -> Loader:
        """A loader that can read further forms without changing this one."""
        other = Loader(self.builder.name, self._encoding)
        other.builders = [builder.copy() for builder in self.builders]
        other.builder, other.files = other.builders[-1], self.files.copy()
        other._warnings, other.templates = self._warnings.copy(), self.templates.copy()
        other._skipper, other._allowance = deepcopy((self._skipper, self._allowance))
        return other

    @property
    def heads(self) -> list[str]:
        """The symbols that may open a form."""
        return [*FORMS, *self.templates]

    @property
    def warnings(self) -> list[GrammarWarning]:
        return self._warnings + self.builder.warnings

    def keep_warnings(self, kept: list[GrammarWarning]) -> None:
        self._warnings, self.builder.warnings = [], kept

    def choose(self, name: str | int | None) -> None:
        self.builder = choose(self.builders, name)
        self.builders = [self.builder]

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
            document = read_ofef(text, file, self.builder.name)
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
        """A subclass may cache the result, so it must depend only on the form and the context."""
        return compute()

    def _read_construction(
        self, builder: GrammarBuilder, form: Form
    ) -> tuple[Construction | None, str | None]:
        return builder.read(form, self._position, self._document.lisp)

    def _read_all(self, forms: Iterable[Term]) -> None:
        for form in forms:
            self._read(form)

    def _read(self, form: Term) -> None:
        """Reads one form, and gives its position to any error in it."""
        document, outer, expanding = self._document, self._position, self._expanding
        self._position = position = self._place(form)
        self._depth += 1
        try:
            if self._depth > MAX_EXPANSION_DEPTH:
                raise FormError(f"templates and includes go more than {MAX_EXPANSION_DEPTH} deep")
            items = form if type(form) is tuple else ()
            head = items[0] if items else None
            if type(head) is str and head in FORMS:
                FORMS[head](self, read_cells(items) if self._in_table else items)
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
        self.builder.warnings.append(GrammarWarning(message, self._place(form)))

    def _lisp(self, form: Term) -> None:
        """Follows the Lisp whose effect is known without running it, and skips the rest."""
        if (inner := calls.inner_forms(form)) is not None:
            self._read_all(inner)
        elif assigned := calls.assigned_grammar(form):
            self._read(assigned.value)
            self.builder.variables.append(assigned.variable)
        elif (file := calls.loaded_file(form)) and self._exists(self._beside(file)):
            self._include(("include", file))
        elif (call := calls.new_settings(form)) and self._held_by(call.variable):
            self._configure(call.value, call.variable)
        else:
            self._skip(form)

    def _skip(self, form: Term) -> None:
        if message := self._skipper.skip(form):
            self._warnings.append(GrammarWarning(message, self._position))

    def _held_by(self, variable: Term) -> GrammarBuilder | None:
        """The grammar that a Lisp variable holds."""
        if variable == calls.CURRENT:  # a grammar with a variable of its own is never current
            unnamed = [each for each in self.builders if {*each.variables} <= {calls.CURRENT}]
            return unnamed[-1] if unnamed and not self._nested else self.builder
        return next((each for each in self.builders[::-1] if variable in each.variables), None)

    def _target(self, variable: Term) -> GrammarBuilder:
        return self._held_by(variable) or self.builder

    def _configure(self, entries: Term, variable: Term = calls.CURRENT) -> None:
        settings = read_configuration(entries, self._warn, self._document.lisp)
        self._target(variable).settings.update(settings)

    def _grammar(self, form: Form) -> None:
        if len(form) < 2 or type(form[1]) is not str:
            raise FormError("expected (def-fcg-constructions NAME OPTION... CONSTRUCTION...)")
        if self._nested:
            raise FormError(f"this is a second grammar, inside {self.builder.name}")
        if self.builder.position:
            self.builder = GrammarBuilder(form[1])
            self.builders.append(self.builder)
        builder, at, self._nested = self.builder, 2, True
        builder.name, builder.position = form[1], self._position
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
        builder = self.builder
        builder.variables += [options["cxn-inventory"]] if "cxn-inventory" in options else []
        self._configure(options.get("fcg-configurations", ()))
        if "feature-types" in options:
            builder.settings["feature_types"] = read_feature_types(options["feature-types"])
        if "hierarchy-features" in options:
            features = symbols(unquote(options["hierarchy-features"]), "hierarchy features")
            builder.settings["hierarchy_features"] = features
        builder.footprints = options.get("disable-automatic-footprints", ()) == ()
        for key in ("diagnostics", "repairs"):
            if unquote(options.get(key, ())):
                self._warn(f":{key} name Lisp code, which is not run", options[key])

    def _construction(self, form: Form) -> None:
        if form[0] == "def-fcg-cxn" and self._document.lisp:  # Babel has no choices
            return self._define([Variant(form)], not self._expanding)
        context = self.builder.context()
        own, *rests = self._once(form, context, lambda: variants(form, context, self._allowance))
        self._define(own, not self._expanding)
        for continuation in rests:  # phrases may share one, so it must not replace its like
            self._define(continuation, False)

    def _description(self, form: Form) -> None:
        self.builder.describe(self._once(form, None, lambda: read_description(form)))

    def _define(self, defined: list[Variant], written: bool) -> None:
        """`defined` are the constructions that one definition stands for."""
        self._allowance.spend(50 * len(defined))  # a construction has about 50 terms
        document, form = self._document, defined[0].form
        builder = self._target(calls.CURRENT) if document.lisp else self.builder
        if "cxn-inventory" in form[3:-1] and not self._nested:
            builder = self._target(form[form.index("cxn-inventory", 3) + 1])
        made = []
        for variant in defined:
            cxn, remark = self._read_construction(builder, variant.form)
            made += [variant.tagged(cxn)] if cxn else []
            builder.warnings += [GrammarWarning(remark, self._position)] if remark else []
        builder.define(made, written, warn=not self._typed)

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
        self.builder.networks[form[1]] = Network(form[2])

    def _tests(self, form: Form) -> None:
        for clause in form[1:]:
            if is_table(clause):
                self.builder.examples += read_test_table(*self._table(clause[1]), self._encoding)
            else:
                self.builder.examples += read_examples(clause, self._place(clause))

    def _entity(self, form: Form) -> None:
        name, entity = self._once(form, None, lambda: READERS[str(form[0])](form))
        self.builder.entities[name] = entity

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
        self.builder.categories.add(*symbols(form[1:], "categories"))

    def _link(self, form: Form) -> None:
        if len(form) not in (3, 4):
            raise FormError("expected (link CATEGORY CATEGORY [WEIGHT])")
        one, other = symbols(form[1:3], "categories")
        self.builder.categories.add(one, other)
        self.builder.categories.link(one, other, *(number(w, "a weight") for w in form[3:]))

    def _add_categories(self, form: Form) -> None:
        if not (call := calls.added_categories(form, self._document.lisp)):
            return self._skip(form)
        variable, names = call
        return self._target(variable).categories.add(*names)

    def _add_link(self, form: Form) -> None:
        if not (call := calls.added_link(form, self._document.lisp)):
            return self._skip(form)
        variable, one, other, weight = call
        network = self._target(variable).categories
        if self._document.lisp:  # Lisp that was skipped may have declared them
            network.add(one, other)
        return network.link(one, other, weight)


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
