"""The editor's buffers, and the grammars that they are part of.

A lexicon that is only included cannot be checked alone. So a file's *roots* are looked for: the
files that lead to it through includes, and that nothing else includes.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from dsl.babel import lisp
from dsl.editing.incremental import ReadingCache
from dsl.files import read_text
from fcg import FcgError
from workbench.lsp.analysis import Analysis

Root: TypeAlias = tuple[Path, ...]  # the files that a grammar is read from, in order

ENDINGS = (".cxn", *lisp.ENDINGS)
MAX_FOLDERS = 500  # of the project, that are searched for roots
LEVELS_UP = 2  # folders above a file that are searched as well

_INCLUDES = re.compile(r"\(\s*(?:include|load|(?:\S+:)?defsystem)\s", re.I)


class Workspace:
    """Files are known by their real paths. A `named` root goes before any that is found."""

    def __init__(self, encoding: str = "utf-8", named: Root = ()) -> None:
        self.buffers: dict[str, str] = {}
        self.folders: list[str] = []
        self._encoding, self._named = encoding, named
        self._memory = ReadingCache()
        self._analyses: dict[Root, Analysis] = {}
        self._roots: dict[str, list[Root]] = {}

    def files_changed(self) -> None:
        self._roots.clear()

    def analysis(self, file: str) -> Analysis:
        """That of the file's first root."""
        analysis = self._of(self._roots_of(file)[0])
        return analysis if file in self._roots else self._of(self._roots_of(file)[0])

    def analyses(self, file: str) -> list[Analysis]:
        return [self._of(root) for root in self._roots_of(file)]

    def open_analyses(self) -> dict[str, Analysis]:
        """One for each buffer. The grammars that no buffer is part of are forgotten."""
        for file in self.buffers:  # an edit in one may give another a new root
            self.analysis(file)
        found = {file: self.analysis(file) for file in self.buffers}
        wanted = {root for file in self.buffers for root in self._roots_of(file)}
        self._analyses = {root: x for root, x in self._analyses.items() if root in wanted}
        return found

    def _of(self, root: Root) -> Analysis:
        earlier = self._analyses.get(root)
        if earlier is None or not earlier.is_current(self.buffers):
            new = Analysis(root, self.buffers, self._encoding, self._memory, earlier)
            self._analyses[root] = new
            if earlier and earlier.files != new.files:
                self.files_changed()
        return self._analyses[root]

    def _roots_of(self, file: str) -> list[Root]:
        if file not in self._roots:
            named = [self._named] if self._named and self._reads(self._named, file) else []
            self._roots[file] = named or list(dict.fromkeys(self._tops(file, {file})))
        return self._roots[file]

    def _reads(self, root: Root, file: str) -> bool:
        return file in self._of(root).reading.files

    def _tops(self, file: str, below: set[str]) -> Iterator[Root]:
        above = [
            other
            for other in self._nearby(file)
            if other not in below and self._names(other, file) and self._reads((Path(other),), file)
        ]
        for other in above:
            yield from self._tops(other, {*below, *above})
        if not above:
            yield (Path(file),)

    def _names(self, other: str, file: str) -> bool:
        """A quick test of whether one file may include another."""
        with suppress(FcgError):
            text = self.buffers.get(other)
            text = read_text(Path(other), self._encoding) if text is None else text
            return Path(file).stem in text and bool(_INCLUDES.search(text))
        return False

    def _nearby(self, file: str) -> list[str]:
        """The buffers, then the grammar files around a file, then those of the project."""
        around = (next(os.walk(folder), None) for folder in Path(file).parents[: LEVELS_UP + 1])
        listings = chain(filter(None, around), *(_walk(folder) for folder in self.folders))
        found = (
            os.path.realpath(os.path.join(folder, name))
            for folder, _, names in islice(listings, MAX_FOLDERS)
            for name in sorted(names)
            if name.lower().endswith(ENDINGS)
        )
        return list(dict.fromkeys([*self.buffers, *filter(os.path.isfile, found)]))


def _walk(top: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__")))
        yield folder, inner, names
