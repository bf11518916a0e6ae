"""One grammar as its files and the editor's buffers are now, and what its words stand for."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from dsl.editing.bodies import Occurrence
from dsl.editing.incremental import IncrementalLoader, ReadingCache
from dsl.editing.memo import Memo
from dsl.editing.occurrences import TEMPLATES, occurrences, template_of
from dsl.editing.segments import Segment, SegmentedDocument
from dsl.editing.source_atoms import SourceAtom, SourceRange, is_list, with_sources
from dsl.language.templates import Template
from fcg import Construction
from fcg.logic import Term
from workbench.authoring.stamps import stamps

SAMPLE = 10


def head_of(piece: Segment) -> Term | None:
    return piece.form[0] if is_list(piece.form) else None


class Analysis:
    """What is known of the words of an `earlier` one is kept while the templates stay the same."""

    def __init__(
        self,
        paths: Sequence[Path],
        unsaved: Mapping[str, str],
        encoding: str,
        memory: ReadingCache,
        earlier: Analysis | None = None,
    ) -> None:
        self.paths, self.encoding = paths, encoding
        self.reading = reading = IncrementalLoader(paths, unsaved, encoding, memory)
        self.grammar = reading.grammar
        self.documents = {os.path.realpath(name): d for name, d in reading.documents.items()}
        self.files = [*reading.files, *map(os.path.realpath, reading.absent)]
        self.unsaved = {file: unsaved[file] for file in self.files if file in unsaved}
        self._stamps = stamps(file for file in self.files if file not in unsaved)
        self._known: dict[object, Memo] = earlier._known if earlier else {}

    def is_current(self, unsaved: Mapping[str, str]) -> bool:
        same = all(unsaved.get(file) == self.unsaved.get(file) for file in self.files)
        return same and stamps(self._stamps) == self._stamps

    @cached_property
    def homes(self) -> dict[Segment, SegmentedDocument]:
        """Every piece of the grammar, with its document."""
        return {piece: d for d in self.documents.values() for piece in d.places}

    @cached_property
    def template_pieces(self) -> list[Segment]:
        return [piece for piece in self.homes if head_of(piece) in TEMPLATES]

    @cached_property
    def _templates(self) -> dict[str, Template]:
        """The loader's own serve for those that another template defines."""
        written = filter(None, (template_of(with_sources(piece)) for piece in self.template_pieces))
        return self.reading.templates | {template.name: template for template in written}

    @cached_property
    def _uses(self) -> Memo:
        basis = *self.template_pieces, *self._templates, *self.grammar.settings.types.items()
        if basis not in self._known:
            self._known = {basis: Memo()}
        self._known[basis].next_reading()
        return self._known[basis]

    def uses(self, piece: Segment) -> list[Occurrence]:
        """Those of a call are also those that the template's body has in it."""
        types = self.grammar.settings.types
        return self._uses.get(
            piece, lambda: occurrences(with_sources(piece), self._templates, types)
        )

    def words(self, piece: Segment) -> Iterator[tuple[SourceRange, Occurrence]]:
        """Each word of a piece, with each use that it has a part in.

        The rows of a `for-each` in a template have none until it is called, so calls are sampled.
        """
        sources = [piece, *(self._some_calls if head_of(piece) in TEMPLATES else ())]
        if head_of(piece) == "def-description":
            sources += islice((other for other in self.homes if "(@" in other.text), 20 * SAMPLE)
        for source in sources:
            for use in self.uses(source):
                for token in use.atom.tokens if type(use.atom) is SourceAtom else ():
                    if token.segment is piece:
                        yield token, use

    @cached_property
    def _some_calls(self) -> list[Segment]:
        calls: dict[Term | None, list[Segment]] = {x: [] for x in (*self._templates, "for-each")}
        for piece in self.homes:
            calls.get(head_of(piece), []).append(piece)
        return [piece for alike in calls.values() for piece in alike[:SAMPLE]]

    def at(self, file: str, offset: int) -> tuple[SourceRange, list[Occurrence]] | None:
        """The word at an offset, or just before it, and all the uses that it has a part in."""
        document = self.documents.get(file)
        if document is None or (piece := document.segment(offset)) is None:
            return None
        offset -= document.places[piece]
        found: dict[SourceRange, list[Occurrence]] = {}
        for token, use in self.words(piece):
            if token.start <= offset <= token.end:
                found.setdefault(token, []).append(use)
        # A parameter may be named inside another word.
        return min(found.items(), key=lambda item: item[0].end - item[0].start, default=None)

    def span(self, token: SourceRange) -> tuple[str, int, int]:
        """Its file, start and end."""
        document = self.homes[token.segment]
        start = document.places[token.segment]
        return self._real_paths[document.file], start + token.start, start + token.end

    @cached_property
    def _real_paths(self) -> dict[str, str]:
        return {document.file: file for file, document in self.documents.items()}

    @cached_property
    def made(self) -> dict[Segment, list[Construction]]:
        """The constructions that each definition stands for."""
        made: dict[Segment, list[Construction]] = {}
        for cxn in self._constructions():
            document = self.reading.documents.get(cxn.position.file) if cxn.position else None
            if document and cxn.position and (piece := document.segment(cxn.position.offset)):
                made.setdefault(piece, []).append(cxn)
        return made

    def _constructions(self) -> Iterator[Construction]:
        return (cxn for draft in self.reading.all_builders for cxn in draft.constructions)
