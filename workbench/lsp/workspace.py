"""The editor's buffers, and the grammars that they are part of.

A lexicon that is only included cannot be checked alone. So a file's *main files* are looked for:
those that lead to it through includes, and that nothing else includes. If `a.cxn` and `b.cxn` both
include `nouns.cxn`, that is checked as part of `a.cxn`, and a name in it is renamed in both.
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
from workbench.lsp.snapshot import Snapshot

MainFiles: TypeAlias = tuple[Path, ...]  # the files that a grammar is read from, in order

ENDINGS = (".cxn", *lisp.ENDINGS)
MAX_FOLDERS = 500  # of the project, that are searched for main files
LEVELS_UP = 2  # folders above a file that are searched as well

_INCLUDES = re.compile(r"\(\s*(?:include|load|(?:\S+:)?defsystem)\s", re.I)


class Workspace:
    """Files are known by their real paths. Main files that are `named` go before others."""

    def __init__(self, encoding: str = "utf-8", named: MainFiles = ()) -> None:
        self.buffers: dict[str, str] = {}
        self.folders: list[str] = []
        self._encoding, self._named = encoding, named
        self._cache = ReadingCache()
        self._snapshots: dict[MainFiles, Snapshot] = {}
        self._mains: dict[str, list[MainFiles]] = {}

    def files_changed(self) -> None:
        self._mains.clear()

    def snapshot(self, file: str) -> Snapshot:
        """That of the first grammar that the file is part of."""
        snapshot = self._of(self._mains_of(file)[0])
        # If the includes have changed, the main files were forgotten, and may now be others.
        return snapshot if file in self._mains else self._of(self._mains_of(file)[0])

    def snapshots(self, file: str) -> list[Snapshot]:
        return [self._of(main) for main in self._mains_of(file)]

    def open_snapshots(self) -> dict[str, Snapshot]:
        """One for each buffer. The grammars that no buffer is part of are forgotten."""
        for file in self.buffers:  # an edit in one may make another part of a new grammar
            self.snapshot(file)
        found = {file: self.snapshot(file) for file in self.buffers}
        wanted = {main for file in self.buffers for main in self._mains_of(file)}
        self._snapshots = {main: x for main, x in self._snapshots.items() if main in wanted}
        return found

    def _of(self, main: MainFiles) -> Snapshot:
        earlier = self._snapshots.get(main)
        if earlier is None or not earlier.is_current(self.buffers):
            new = Snapshot(main, self.buffers, self._encoding, self._cache, earlier)
            self._snapshots[main] = new
            if earlier and earlier.files != new.files:
                self.files_changed()
        return self._snapshots[main]

    def _mains_of(self, file: str) -> list[MainFiles]:
        if file not in self._mains:
            named = [self._named] if self._named and self._reads(self._named, file) else []
            self._mains[file] = named or list(dict.fromkeys(self._tops(file, {file})))
        return self._mains[file]

    def _reads(self, main: MainFiles, file: str) -> bool:
        return file in self._of(main).loader.files

    def _tops(self, file: str, below: set[str]) -> Iterator[MainFiles]:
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
