"""The kinds of findings, and the comments that silence them.

    (def-phrase odd-cxn ...)   ; check-ignore single-variable
    ; check-ignore-all duplicate

The first is for the findings on its line or, if a definition starts there, in all of that. Alone on
a line, it is for the next line. Without a kind, it is for any. The second is for the whole grammar.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dsl.checking.positions import place
from fcg import Construction, Position
from fcg.errors import suggestion
from fcg.logic import Term
from fcg.patterns import Path

# The gravest first.
KINDS = {
    "never-applies": "constructions that can never apply",
    "endless": "constructions that apply for ever",
    "misspelt": "names that seem misspelt",
    "loading": "what was skipped, replaced or not understood",
    "duplicate": "duplicates",
    "single-variable": "variables that are used once",
}
_COMMENT = re.compile(r";+[ \t]*check-ignore(-all)?(?![\w-])([^;\n]*)", re.I)


class ConstructionPart(NamedTuple):
    """A part of a construction, as `place` takes it."""

    cxn: Construction
    unit: Term | None = None
    path: Path = ()
    holding: Term | None = None


class Finding(NamedTuple):
    start: Position | None  # of the definition
    message: str
    part: ConstructionPart | None = None
    kind: str = "loading"  # one of `KINDS`

    @property
    def position(self) -> Position | None:
        """This is found on demand, since the definition must be read again for it."""
        return place(*self.part) if self.part else self.start

    def __str__(self) -> str:
        return f"{self.position}: {self.message}" if self.start else self.message


def unsilenced(findings: Iterable[Finding], texts: Mapping[str, str]) -> Iterator[Finding]:
    """`texts` are those of the grammar's files. A comment that names no known kind is a finding."""
    everywhere: set[str] = set()
    lines: dict[tuple[str, int], set[str]] = {}
    for file, whole in texts.items():
        text = whole.removeprefix("\ufeff")
        for comment in _COMMENT.finditer(text) if "check-ignore" in text.lower() else ():
            at, kinds = Position(file, text, comment.start()), comment[2].lower().replace(",", " ")
            for kind in kinds.split():
                if kind not in KINDS:
                    close = suggestion(kind, KINDS) or f"; there are: {', '.join(KINDS)}"
                    yield Finding(at, f"{kind} is no kind of finding{close}")
            alone = not text[at.offset - at.column + 1 : at.offset].strip()
            silenced = (
                everywhere if comment[1] else lines.setdefault((file, at.line + alone), set())
            )
            silenced.update(kinds.split() or KINDS)
    files = {file for file, _ in lines}
    for finding in findings:
        near = finding.start is not None and finding.start.file in files
        places = filter(None, (finding.start, finding.position) if near else ())
        if finding.kind not in everywhere.union(*[lines.get((p.file, p.line), ()) for p in places]):
            yield finding


def grouped(findings: Sequence[Finding], most: int | None = None) -> Iterator[str]:
    """Lines that list the findings under a heading for each kind, `most` of each."""
    for kind, what in KINDS.items():
        if alike := [finding for finding in findings if finding.kind == kind]:
            yield f"{kind} ({len(alike)}): {what}"
            yield from map(str, alike[:most])
            if most and len(alike) > most:
                yield f"... and {len(alike) - most} more, which --all lists"
