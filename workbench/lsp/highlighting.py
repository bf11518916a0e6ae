"""A file's highlighting, and the outline of its definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dsl.editing.segments import Segment, SegmentedDocument, tokens
from dsl.editing.source_atoms import is_list
from dsl.language.constructions import GRAMMARS
from dsl.language.entities import READERS
from fcg.logic import Text, show
from workbench.lsp.references import word_of
from workbench.lsp.snapshot import Snapshot, head_of

# By role, the protocol's standard type of token, which editors have a colour for.
STYLES = {
    "construction": "class",
    "network": "class",
    "template": "macro",
    "parameter": "parameter",
    "variable": "variable",
    "feature": "property",
    "value": "enumMember",
    "predicate": "function",
    "set": "namespace",
    "string": "string",
    "file": "string",
    "number": "number",
    "keyword": "keyword",
    "option": "keyword",
    "comment": "comment",
}
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_SORTS = {
    **dict.fromkeys(GRAMMARS, "grammar"),
    **dict.fromkeys(READERS, "entity"),
    "def-fcg-cxn": "construction",
    "def-phrase": "construction",
    "def-template": "template",
    "def-description": "template",
    "def-network": "network",
    "include": "file",
    "def-tests": "tests",
    "for-each": "call",
}


class Heading(NamedTuple):
    name: str
    detail: str
    sort: str
    start: int
    end: int
    made: list[str]  # the constructions of a call


def outline(snapshot: Snapshot, document: SegmentedDocument) -> Iterator[Heading]:
    templates = snapshot.loader.templates
    for segment, start in document.places.items():
        head, form = str(head_of(segment)), segment.form
        if is_list(form) and (sort := _SORTS.get(head) or ("call" if head in templates else None)):
            first = form[1] if form[1:] and sort != "tests" else head
            name = first.value if type(first) is Text and first.value.strip() else show(first)
            names = dict.fromkeys(cxn.written_name for cxn in snapshot.made.get(segment, ()))
            made = [show(name) for name in names if sort == "call"]
            yield Heading(name[:80], head, sort, start, start + len(segment.text.rstrip()), made)


def highlights(
    snapshot: Snapshot, document: SegmentedDocument, start: int, end: int
) -> Iterator[tuple[int, int, str]]:
    """Each start, end and style, in order, over at least this stretch. None spans lines."""
    done = 0
    for segment, at in (*document.places.items(), (None, len(document.text))):
        stop = at + len(segment.text) if segment else at
        if stop >= start and done <= end:
            yield from _styled(document, done, at, {}, False)
            if segment:
                yield from _styled(
                    document, at, stop, _roles(snapshot, segment), not segment.is_sound
                )
        done = stop


def _roles(snapshot: Snapshot, segment: Segment) -> dict[int, str]:
    """By the start of each word. One that is only part of a name has the role of that name."""
    roles: dict[int, str] = {}
    for token, use in sorted(snapshot.words(segment), key=lambda x: not word_of(x[1]).is_written):
        sign = re.search(r"(\$@?)?$", segment.text[max(token.start - 2, 0) : token.start])
        roles.setdefault(token.start - len(sign[0] if sign else ""), use.kind)
    return roles


def _styled(
    document: SegmentedDocument, start: int, end: int, roles: dict[int, str], unfinished: bool
) -> Iterator[tuple[int, int, str]]:
    """Whatever is written between two tokens is a comment."""
    done = 0
    for kind, left, right in (*tokens(document.plain[start:end], unfinished), ("", end - start, 0)):
        role = "string" if kind == "STRING" else roles.get(left)
        for one, other, name in ((done, left, "comment"), (left, right, role)):
            for line in _LINE.finditer(document.text, start + one, start + other) if name else ():
                yield *line.span(), STYLES[str(name)]
        done = right
