"""Reading a text one definition at a time, so that a fault or an edit concerns only that one.

    (noun dog "dog")
    (noun cat "cat"
    (noun owl "owl")

is three segments. The second is never closed, so it is taken to end before the next line that is
indented no further, and is read as if it were closed there. A form that holds other definitions,
such as `def-fcg-constructions`, is a segment for its opening and one for each of those.

This module only finds where forms begin and end. Each segment is read by `Document`.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from dsl.editing.memo import Memo
from dsl.reader import Document, blank_comments, terminal
from fcg import FcgError, GrammarError, Position
from fcg.logic import Term

MAX_FAULTS = 50  # in one file, since finding or explaining each costs a pass over the text

_OPENING = re.compile(
    r"\(\s*+(?:[\w-]+::?)?(?:(?P<grammar>def-fcg-constructions(?:-with-type-hierarchy)?)"
    r"|(?P<alone>progn)|defparameter|defvar|set[fq]|eval-when|let\*?)(?=\s)",
    re.I,
)
_INDENT = re.compile(r"[ \t]*")


class _Patterns(NamedTuple):
    space: re.Pattern[str]
    token: re.Pattern[str]
    line_token: re.Pattern[str]  # with strings that end with their line, closed or not
    contents: re.Pattern[str]  # of a list, as far as they are whole and not very deep


@cache
def _patterns() -> _Patterns:
    def token(string: str) -> re.Pattern[str]:
        kinds = {name: terminal(name) for name in ("OPEN", "CLOSE", "PREFIX", "CONDITION")}
        kinds |= {"STRING": string, "ATOM": terminal("ATOM"), "STRAY": r"\S"}
        choice = "|".join(f"(?P<{name}>{pattern})" for name, pattern in kinds.items())
        return re.compile(f"{space}(?:{choice})")

    space = f"(?:{terminal('SKIPPED')})?+"
    plain = rf'[^()";|\\]++|{terminal("STRING")}|;[^\n]*+|\\.|\|(?:[^|\\]++|\\.)*+\|'
    contents = f"(?:{plain})*+"
    for _ in range(8):
        contents = rf"(?:{plain}|\({contents}\))*+"
    return _Patterns(
        re.compile(space),
        token(terminal("STRING")),
        token(r'"(?:[^"\\\n]++|\\.)*+"?'),
        re.compile(contents, re.S),
    )


def tokens(text: str, unfinished: bool = False) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each. The kinds are those of sexpr.lark, and STRAY."""
    pattern, at = _patterns().line_token if unfinished else _patterns().token, 0
    while found := pattern.match(text, at):
        kind, at = str(found.lastgroup), found.end()
        yield kind, found.start(kind), at


def form_end(text: str, at: int, limit: int | None = None) -> int | None:
    """Where the form that starts here ends, or None if it does not end before the limit."""
    patterns, limit, wanted = _patterns(), len(text) if limit is None else limit, 1
    while wanted:
        found = patterns.token.match(text, at, limit)
        if not found or found.lastgroup in ("STRAY", "CLOSE"):
            return None
        at, depth = found.end(), int(found.lastgroup == "OPEN")
        wanted += {"PREFIX": 0, "CONDITION": 1}.get(str(found.lastgroup), -1)
        while depth:
            at = _after(patterns.contents, text, at, limit)
            if at == limit or text[at] not in "()":
                return None
            at, depth = at + 1, depth + (1 if text[at] == "(" else -1)
    return at


def _after(pattern: re.Pattern[str], text: str, at: int, limit: int) -> int:
    found = pattern.match(text, at, limit)
    return found.end() if found else at


def _dedent(text: str, start: int) -> int:
    """The end of the lines that are indented further than the one on which a form starts."""
    line = text.rfind("\n", 0, start) + 1
    indent = _after(_INDENT, text, line, start) - line
    found = re.compile(rf"\n[ \t]{{0,{indent}}}(?:\([^\s(?]|:)").search(text, start)
    return found.start() if found else len(text)


def _open_string(text: str) -> int | None:
    """The end of the first line that leaves a string open, if the text as a whole does."""
    if any(kind == "STRAY" and text[at] == '"' for kind, at, _ in tokens(text)):
        for kind, start, end in tokens(text, unfinished=True):
            if kind == "STRING" and form_end(text, start, end) is None:
                return end
    return None


class Segment:
    """One form, or the opening of one. Its offsets count from its own start."""

    def __init__(self, text: str, lisp: bool, is_opening: bool = False) -> None:
        self.text = text
        self.whole = text + ")" * is_opening
        self.is_sound = True  # it can be read as it stands
        try:
            self.document = Document(self.whole, "", lisp=lisp)
        except FcgError:
            self.is_sound = False
            kinds = [kind for kind, _, _ in tokens(text)]
            closing = ")" * (kinds.count("OPEN") - kinds.count("CLOSE"))
            try:
                self.document = Document(f"{text}\n{closing}", "", lisp=lisp)
            except FcgError:
                self.document = Document("", "")
        self.form: Term = self.document.forms[0] if self.document.forms else ()
        self.lists = dict.fromkeys(self.document.starts, self)


class _Span(NamedTuple):
    start: int
    end: int
    inner: list[_Span] | None = None  # the definitions that follow, if this is an opening


class _Unfinished(Exception):
    pass


class _Splitter:
    """Cuts by parentheses. With `mending`, for a text where they fail, also by indentation."""

    def __init__(self, text: str, mending: bool) -> None:
        self._text, self._mending = text, mending
        self._cuts = 0
        self.unclosed: list[int] = []  # openings that lack their ), though all inside is sound
        self.spans = self._forms(0, 0, False)[0]

    def _skip(self, at: int) -> int:
        return _after(_patterns().space, self._text, at, len(self._text))

    def _forms(self, at: int, depth: int, in_doubt: bool) -> tuple[list[_Span], int | None]:
        text = self._text
        spans: list[_Span] = []
        while (start := self._skip(at)) < len(text):
            if text[start] == ")":
                if depth:
                    return spans, start + 1
                span = _Span(start, at := start + 1)
            elif depth < 5 and (opening := _OPENING.match(text, start)):
                span, at = self._holder(opening, depth, in_doubt)
            else:
                span = _Span(start, at := self._end(start, in_doubt))
            spans.append(span)
        return spans, None

    def _holder(self, opening: re.Match[str], depth: int, in_doubt: bool) -> tuple[_Span, int]:
        """The span of a form that holds definitions, and where that form ends."""
        text, start, at, cuts = self._text, opening.start(), opening.end(), self._cuts
        in_doubt = self._mending and (in_doubt or form_end(text, start) is None)
        wanted = 0 if opening["alone"] else 1
        while (ahead := self._skip(at)) < len(text) and text[ahead] != ")":
            if not wanted and (not opening["grammar"] or text[ahead] in "(#"):
                break
            at, wanted = self._end(ahead, in_doubt), 1 - wanted  # an option, or its value
        inner, end = self._forms(at, depth + 1, in_doubt)
        if end is None and not self._mending:
            raise _Unfinished
        self.unclosed += [start] * (end is None and cuts == self._cuts)
        return _Span(start, at, inner), end or len(text)

    def _end(self, start: int, in_doubt: bool) -> int:
        """Where a form ends. One that is `in_doubt` may have taken the ) of the form around it."""
        text = self._text
        if not self._mending:
            if (end := form_end(text, start)) is None:
                raise _Unfinished
            return end
        dedent = _dedent(text, start)
        end = form_end(text, start, dedent)
        if end is None and not in_doubt and self._cuts < MAX_FAULTS:
            end = None if _open_string(text[start:dedent]) else form_end(text, start)
        self._cuts += end is None
        return end or dedent


def segment_at(text: str, start: int) -> str:
    """The text of the form that starts here, finished or not."""
    return text[start : form_end(text, start) or _dedent(text, start)]


class SegmentedDocument(Document):
    """A document that lists its faults, and holds all that can be read in spite of them.

    A segment that `memo` knows is not read again, and its forms are the very same objects.
    """

    def __init__(self, text: str, file: str, lisp: bool, memo: Memo) -> None:
        super().__init__("", file, lisp=lisp)
        self.text = text.removeprefix("\ufeff")
        self.faults: list[FcgError] = []
        self.places: dict[Segment, int] = {}  # the offset of each, in the order of the text
        self._memo = memo
        self._owners: dict[int, Segment] = {}
        self._copies: dict[str, int] = {}
        self.plain, unclosed = blank_comments(self.text)
        if unclosed is not None:
            self.faults.append(self.error("this #| comment is never closed", unclosed))
        try:
            splitter = _Splitter(self.plain, mending=False)
        except _Unfinished:
            splitter = _Splitter(self.plain, mending=True)
        self.faults += [self.error("this ( is never closed", at) for at in splitter.unclosed]
        for span in splitter.spans:
            for form in self._read(span):
                self.forms.append(form)
                self.offsets.append(span.start)
        self._order, self._offsets = list(self.places), list(self.places.values())

    def position(self, form: Term) -> Position | None:
        if (segment := self._owners.get(id(form))) is None or not form:
            return super().position(form)
        return Position(
            self.file, self.text, self.places[segment] + segment.document.starts[id(form)]
        )

    def segment(self, offset: int) -> Segment | None:
        """The segment that an offset is in, or at the end of."""
        i = bisect_right(self._offsets, offset) - 1
        inside = i >= 0 and offset <= self._offsets[i] + len(self._order[i].text)
        return self._order[i] if inside else None

    def is_comment(self, offset: int) -> bool:
        """Whether the last thing before an offset is in a `#| |#` that goes on after it."""
        before = self.text[max(offset - 1_000, 0) : offset]
        last = offset - 1 - (len(before) - len(before.rstrip()))
        return (
            last >= 0 and self.text[last] != self.plain[last] and not before.rstrip().endswith("|#")
        )

    def _read(self, span: _Span) -> list[Term]:
        text, is_opening = self.plain[span.start : span.end], span.inner is not None
        copy = self._copies[text] = self._copies.get(text, 0) + 1
        key = text, copy, is_opening, self.file
        segment = self._memo.get(key, Segment, text, self.lisp, is_opening)
        self.places[segment] = span.start
        self._owners.update(segment.lists)
        document = segment.document
        if not segment.is_sound and len(self.faults) < MAX_FAULTS:
            self._explain(segment, span.start)
        if document.remarks or document.left_out:
            self.remarks += [(remark, span.start + at) for remark, at in document.remarks]
            self.left_out.update({span.start + at: x for at, x in document.left_out.items()})
        if span.inner is None:
            return document.forms
        opening = segment.form if segment.form and type(segment.form) is tuple else ("progn",)
        inner = [form for inner in span.inner for form in self._read(inner)]
        return [self.listed([*opening, *inner], span.start)[0]]

    def _explain(self, segment: Segment, start: int) -> None:
        """Notes a segment's fault. Padding gives it its true line, which the message may name."""
        position = Position(self.file, self.text, start)
        margin = "\n" * (position.line - 1) + " " * (position.column - 1)
        text = segment.whole[: _open_string(segment.whole)]
        try:
            Document(margin + text, self.file, lisp=self.lisp)
        except GrammarError as error:
            offset = error.position.offset - len(margin) if error.position else 0
            self.faults.append(self.error(error.message, start + offset))
