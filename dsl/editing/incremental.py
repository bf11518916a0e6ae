"""Reading a grammar again and again while it is edited.

It is the ordinary loader and checker, with three differences. Unsaved texts stand in for their
files. A definition with a fault is passed over, so that the rest can still be checked. And what was
worked out for a definition is used again as long as that definition's text stays the same.

>>> text = '(def-phrase a :form (3)) (def-phrase b :form ("b"))'
>>> loader = IncrementalLoader([Path("g.cxn")], {os.path.realpath("g.cxn"): text})
>>> [cxn.name for cxn in loader.grammar], [str(error.position) for error in loader.errors]
(['b'], ['g.cxn:1:1'])
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dsl.checking.checker import findings
from dsl.checking.findings import Finding
from dsl.editing.memo import Memo
from dsl.editing.segments import SegmentedDocument
from dsl.editing.source_atoms import is_list, term_of, with_sources
from dsl.language.forms import Form
from dsl.language.templates import Template
from dsl.loading.builder import GrammarBuilder
from dsl.loading.loader import Loader, Result
from dsl.reader import Document
from fcg import Construction, FcgError, Grammar, GrammarError, Position, Settings
from fcg.compiler.plan import validate
from fcg.compiler.shape import Body, Card, Shape, split
from fcg.logic import Term, Var, leaves
from fcg.settings import FeatureTypes


class ReadingCache:
    """What one reading of a grammar keeps for the next."""

    def __init__(self) -> None:
        self.documents: dict[str, SegmentedDocument] = {}
        self.forms = Memo()
        self._constructions: dict[Hashable, Memo] = {}

    def constructions(self, types: FeatureTypes) -> Memo:
        """What is known of a construction depends on the feature types. The latest few are kept."""
        key = tuple(types.items())
        memo = self._constructions.pop(key, None) or Memo()
        self._constructions = dict([*self._constructions.items(), (key, memo)][-3:])
        return memo

    def next_reading(self) -> None:
        for memo in (self.forms, *self._constructions.values()):
            memo.next_reading()


class IncrementalLoader(Loader):
    """`unsaved` has texts by their files' real paths. Faults are listed in `errors`."""

    def __init__(
        self,
        paths: Sequence[Path],
        unsaved: Mapping[str, str],
        encoding: str = "utf-8",
        cache: ReadingCache | None = None,
    ) -> None:
        super().__init__(paths[0].stem, encoding)
        self.cache = cache or ReadingCache()
        self.cache.next_reading()
        self.errors: list[FcgError] = []
        self.documents: dict[str, SegmentedDocument] = {}  # by the files' names in messages
        self.included: dict[Position, Path] = {}  # by the form that includes each
        self._unsaved = unsaved
        self._unread: set[Term] = set()  # the atoms of definitions that did not load
        self._unfinished: set[Term] = set()  # names of templates
        for path in paths:
            try:
                self.read_file(path)
            except FcgError as error:
                if str(path) not in self.documents:  # otherwise it is only empty so far
                    self.errors.append(error)
        self.all_builders = self.builders
        self.choose(None)
        self.grammar = self._grammar_of(self.builder)

    @cached_property
    def findings(self) -> list[Finding]:
        memo = self.cache.constructions(self.grammar.settings.types)
        return list(findings(self, self.grammar, memo, self._unread))

    def text_of(self, file: str) -> str:
        """The text of the file with this real path, or nothing if it could not be read."""
        texts = (text for name, text in self.texts.items() if os.path.realpath(name) == file)
        return next(texts, "").removeprefix("\ufeff")

    def read_file(self, path: Path) -> None:
        if self._depth:
            self.included[self._position] = path
        super().read_file(path)

    def _exists(self, path: Path) -> bool:
        return os.path.realpath(path) in self._unsaved or super()._exists(path)

    def _text(self, path: Path) -> str:
        text = self._unsaved.get(os.path.realpath(path))
        return super()._text(path) if text is None else text

    def _parse(self, text: str, file: str, is_lisp: bool) -> Document:
        document = self.cache.documents.get(file)
        if document is None or document.text != text.removeprefix("\ufeff"):
            document = self.cache.documents[file] = SegmentedDocument(
                text, file, is_lisp, self.cache.forms
            )
        self.documents[file] = document
        self.errors += document.faults
        for segment in document.places if document.faults else ():
            if not segment.is_sound:
                self._unread.update(map(term_of, leaves(form := with_sources(segment))))
                if is_list(form) and form[0] == "def-template":
                    self._unfinished.update(form[1:2])
        return document

    def _call(self, form: Form, template: Template) -> None:
        """Calls of an unfinished template are passed over, so that each does not get an error."""
        if template.name in self._unfinished:
            self._pass_over(form[1:])
        else:
            super()._call(form, template)

    def _fail(self, error: GrammarError, form: Term) -> None:
        if self._expanding:  # a call fails as a whole, however many forms it makes
            raise error
        head = form[0] if type(form) is tuple and form else None
        is_unknown = type(head) is str and head not in self.heads
        if not (is_unknown and head in self._unread) and self._is_sound(error.position):
            self.errors.append(error)
        self._pass_over(form[1:] if is_unknown and is_list(form) else form)

    def _is_sound(self, position: Position | None) -> bool:
        """Whether a position is in a finished form. Any other has an error from the reader."""
        document = self.documents.get(position.file) if position else None
        segment = document.segment(position.offset) if document and position else None
        return segment is None or segment.is_sound

    def _pass_over(self, form: Term) -> None:
        """Notes the atoms of a form that did not load, so that no check reports them missing."""
        for atom in set(leaves(form)) - self._unread:
            self._unread.add(atom)
            if type(atom) is str and atom in self.templates:
                self._pass_over(self.templates[atom].body)

    def _once(self, form: Form, context: Hashable, compute: Callable[[], Result]) -> Result:
        left = self._allowance.left
        result: Result
        _, result, cost = self.cache.forms.get((id(form), context), self._costed, form, compute)
        self._allowance.left = left
        self._allowance.spend(cost)
        return result

    def _costed(self, form: Form, compute: Callable[[], Result]) -> tuple[Form, Result, int]:
        """The form is kept with its result, so that no other gets its id."""
        left = self._allowance.left
        return form, compute(), left - self._allowance.left

    def _read_construction(
        self, builder: GrammarBuilder, form: Form
    ) -> tuple[Construction | None, str | None]:
        """The cached construction has no position, which would keep the whole text alive."""
        lenient = self._document.lisp
        cxn, remark = self._once(
            form, builder.reading_key(lenient), lambda: builder.read(form, None, lenient)
        )
        return cxn and replace(cxn, position=self._position), remark

    def _grammar_of(self, builder: GrammarBuilder) -> Grammar:
        try:
            grammar = Grammar(builder.name, (), Settings(**builder.settings))
        except GrammarError as error:
            self.errors.append(GrammarError(error.message, builder.position))
            grammar = Grammar(builder.name, (), Settings(**{**builder.settings, "top": ()}))
        types, cards = grammar.settings.types, []
        memo = self.cache.constructions(types)
        for cxn in builder.constructions:
            key = (
                cxn.contributing,
                cxn.conditional,
                cxn.automatic_footprints,
                *cxn.feature_types.items(),
            )
            try:
                shape, atoms, variables = memo.get(key, _split, cxn, types, memo)
            except GrammarError as error:
                self.errors += [error.with_traceback(None)] * self._is_sound(error.position)
                self._pass_over((cxn.contributing, cxn.conditional))
            else:
                cards.append(Card(cxn.name, shape, atoms, cxn.score, cxn.sets, cxn, variables))
        grammar.add_cards(cards)
        return builder.completed(grammar)


def _split(
    cxn: Construction, types: FeatureTypes, memo: Memo
) -> tuple[Shape, tuple[Term, ...], list[Var]]:
    body, atoms, variables = split(cxn, types)
    return memo.get(("shape", body), _shape, body, cxn, types), atoms, variables


def _shape(body: Body, cxn: Construction, types: FeatureTypes) -> Shape:
    validate(cxn, types)
    return Shape(body)
