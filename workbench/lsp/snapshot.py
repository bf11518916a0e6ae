"""One grammar as its files and the editor's buffers are now, and what its words stand for.

A file is cut into *segments*, one for each definition. A *use* is one thing that a word stands for.
With the cursor on `dog` in `(noun dog)`, `Snapshot.at` gives two uses, as the template makes both a
predicate and the name `dog-cxn` of that word.
"""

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

SAMPLE = 10  # calls of each template


def head_of(segment: Segment) -> Term | None:
    return segment.form[0] if is_list(segment.form) else None


class Snapshot:
    """It takes over the uses that an `earlier` snapshot found, if the templates are the same."""

    def __init__(
        self,
        paths: Sequence[Path],
        unsaved: Mapping[str, str],
        encoding: str,
        cache: ReadingCache,
        earlier: Snapshot | None = None,
    ) -> None:
        self.paths, self.encoding = paths, encoding
        self.loader = loader = IncrementalLoader(paths, unsaved, encoding, cache)
        self.grammar = loader.grammar
        self.documents = {os.path.realpath(name): d for name, d in loader.documents.items()}
        self.files = [*loader.files, *map(os.path.realpath, loader.absent)]
        self.unsaved = {file: unsaved[file] for file in self.files if file in unsaved}
        self._stamps = stamps(file for file in self.files if file not in unsaved)
        self._known: dict[object, Memo] = earlier._known if earlier else {}

    def is_current(self, unsaved: Mapping[str, str]) -> bool:
        same = all(unsaved.get(file) == self.unsaved.get(file) for file in self.files)
        return same and stamps(self._stamps) == self._stamps

    @cached_property
    def homes(self) -> dict[Segment, SegmentedDocument]:
        """Every segment of the grammar, with its document."""
        return {segment: d for d in self.documents.values() for segment in d.places}

    @cached_property
    def template_segments(self) -> list[Segment]:
        return [segment for segment in self.homes if head_of(segment) in TEMPLATES]

    @cached_property
    def _templates(self) -> dict[str, Template]:
        """Templates whose words know their places. One that a template defines has none."""
        written = filter(
            None, (template_of(with_sources(segment)) for segment in self.template_segments)
        )
        return self.loader.templates | {template.name: template for template in written}

    @cached_property
    def _uses(self) -> Memo:
        basis = *self.template_segments, *self._templates, *self.grammar.settings.types.items()
        if basis not in self._known:
            self._known = {basis: Memo()}
        self._known[basis].next_reading()
        return self._known[basis]

    def uses(self, segment: Segment) -> list[Occurrence]:
        """The uses in a segment. For a template's call, they are those in its expansion."""
        types = self.grammar.settings.types
        return self._uses.get(
            segment, lambda: occurrences(with_sources(segment), self._templates, types)
        )

    def words(self, segment: Segment) -> Iterator[tuple[SourceRange, Occurrence]]:
        """Each word of a segment, with each use that it has a part in.

        Some words of a template get a use only once it is called, so some calls are expanded too.
        """
        sources = [segment, *(self._some_calls if head_of(segment) in TEMPLATES else ())]
        if head_of(segment) == "def-description":
            sources += islice((other for other in self.homes if "(@" in other.text), 20 * SAMPLE)
        for source in sources:
            for use in self.uses(source):
                for token in use.atom.tokens if type(use.atom) is SourceAtom else ():
                    if token.segment is segment:
                        yield token, use

    @cached_property
    def _some_calls(self) -> list[Segment]:
        calls: dict[Term | None, list[Segment]] = {x: [] for x in (*self._templates, "for-each")}
        for segment in self.homes:
            calls.get(head_of(segment), []).append(segment)
        return [segment for alike in calls.values() for segment in alike[:SAMPLE]]

    def at(self, file: str, offset: int) -> tuple[SourceRange, list[Occurrence]] | None:
        """The word at an offset, or just before it, and all the uses that it has a part in."""
        document = self.documents.get(file)
        if document is None or (segment := document.segment(offset)) is None:
            return None
        offset -= document.places[segment]
        found: dict[SourceRange, list[Occurrence]] = {}
        for token, use in self.words(segment):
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
            document = self.loader.documents.get(cxn.position.file) if cxn.position else None
            if document and cxn.position and (segment := document.segment(cxn.position.offset)):
                made.setdefault(segment, []).append(cxn)
        return made

    def _constructions(self) -> Iterator[Construction]:
        return (cxn for builder in self.loader.all_builders for cxn in builder.constructions)
