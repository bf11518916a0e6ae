"""Forms whose atoms know where they were written, even once a template has moved them.

A `SourceAtom` equals the symbol that it spells, and templates pass it on like any atom. So after

    (def-template noun (name) (def-phrase ${name}-cxn :meaning (($name ?x)) ...))
    (noun dog)

is expanded, the predicate `dog` is still the atom in the call. The name `dog-cxn` is a new atom,
which was *spelled* from that one and from `${name}-cxn`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from dsl.editing.segments import Segment, tokens
from dsl.language.forms import Form
from dsl.language.templates import HOLE, Allowance, fill
from dsl.reader import MAX_NESTING, read_atom
from fcg import GrammarError
from fcg.logic import Term, Text, fresh, leaves, show

_SPELLING = fresh("spelling")  # opens a list that holds an atom with holes, and what fills them


class SourceRange(NamedTuple):
    """A stretch of the text of a segment."""

    segment: Segment
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.segment.text[self.start : self.end]


class SourceAtom(str):
    term: Term
    tokens: tuple[SourceRange, ...]  # one or, if it was spelled, the pattern and its fillers
    is_written: bool  # as it stands, and not spelled

    def __new__(
        cls, term: Term, tokens: tuple[SourceRange, ...], is_written: bool = True
    ) -> SourceAtom:
        atom = super().__new__(cls, term if isinstance(term, str) else show(term))
        atom.term, atom.tokens, atom.is_written = term, tokens, is_written
        return atom


def term_of(atom: Term) -> Term:
    return atom.term if type(atom) is SourceAtom else atom


def is_list(term: Term) -> TypeGuard[Form]:
    return type(term) is tuple and len(term) > 0


def with_sources(segment: Segment) -> Term:
    """A segment's form, closed if it is not. Dots and quotation marks are left out."""
    stack: list[list[Term]] = [[]]
    conditions: list[int] = []  # the depths at which the condition of a #+ is still to come
    for kind, start, end in tokens(segment.text, unfinished=not segment.is_sound):
        source = segment.text[start:end]
        if kind == "OPEN" and len(stack) > MAX_NESTING:
            break
        if kind == "OPEN":
            stack.append([])
        elif kind == "CONDITION":
            conditions.append(len(stack))
        elif (kind == "CLOSE" and stack[1:]) or (kind in ("ATOM", "STRING") and source != "."):
            item = (
                tuple(stack.pop()) if kind == "CLOSE" else _atom(SourceRange(segment, start, end))
            )
            if conditions[-1:] == [len(stack)]:
                conditions.pop()
            else:
                stack[-1].append(item)
    while stack[1:]:
        stack[-2].append(tuple(stack[-1]))
        stack.pop()
    return stack[0][0] if stack[0] else ()


def _atom(token: SourceRange) -> Term:
    source = token.text
    try:
        term = read_atom(source + '"' * (source[0] == '"' and not source[1:].endswith('"')))
    except ValueError:
        term = Text(source)
    return SourceAtom(term, (token,)) if term != () else ()


def holes(atom: SourceAtom) -> Iterator[tuple[str, SourceRange]]:
    """The parameters that an atom of a template's body asks for, each with where it is named."""
    segment, start, end = token = atom.tokens[0]
    if "${" in atom:
        for hole in HOLE.finditer(token.text):
            yield hole[1].lower(), SourceRange(segment, start + hole.start(1), start + hole.end(1))
    elif atom.startswith("$") and (name := atom[1:].removeprefix("@")):
        yield name, SourceRange(segment, start + token.text.index("$") + len(atom) - len(name), end)


def fillable(term: Term) -> Term:
    """Prepares a template's body for `fill`, whose result must then go through `spelled`."""
    if type(term) is tuple:
        return tuple(map(fillable, term))
    if type(term) is not SourceAtom or "$" not in term:
        return term
    if "${" in term:
        return _SPELLING, term, *(f"${name}" for name, _ in holes(term))
    return term.term if term.startswith("$") else term


def spelled(term: Term) -> Term:
    """Makes each atom that had `${name}` in it, and gives it the sources of all its parts."""
    if not is_list(term):
        return term
    if term[0] is not _SPELLING:
        return tuple(map(spelled, term))
    pattern, *fillers = map(spelled, term[1:])
    assert type(pattern) is SourceAtom
    values: dict[Term, Term] = {
        name: term_of(filler) for (name, _), filler in zip(holes(pattern), fillers, strict=True)
    }
    sources = [
        token for x in leaves((pattern, *fillers)) if type(x) is SourceAtom for token in x.tokens
    ]
    try:
        return SourceAtom(fill([pattern.term], values, Allowance())[0], tuple(sources), False)
    except GrammarError:
        return SourceAtom(pattern.term, pattern.tokens, False)
