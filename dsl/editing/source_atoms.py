"""Forms whose atoms know where they were written, even once a template has moved them.

A `SourceAtom` equals the symbol that it spells, and templates pass it on like any atom. So after

    (def-template noun (name) (def-phrase ${name}-cxn :meaning (($name ?x)) ...))
    (noun dog)

is expanded, the predicate `dog` is still the word in the call. The name `dog-cxn` is a new word,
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

_SPELLING = fresh("spelling")  # opens a list that holds a word with holes, and what fills them


class SourceRange(NamedTuple):
    """A stretch of the text of a piece."""

    piece: Segment
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.piece.text[self.start : self.end]


class SourceAtom(str):
    term: Term
    tokens: tuple[
        SourceRange, ...
    ]  # one, or for a word that was spelled, the pattern and its fillers
    is_written: bool  # as it stands, and not spelled

    def __new__(
        cls, term: Term, tokens: tuple[SourceRange, ...], is_written: bool = True
    ) -> SourceAtom:
        word = super().__new__(cls, term if isinstance(term, str) else show(term))
        word.term, word.tokens, word.is_written = term, tokens, is_written
        return word


def term_of(atom: Term) -> Term:
    return atom.term if type(atom) is SourceAtom else atom


def is_list(term: Term) -> TypeGuard[Form]:
    return type(term) is tuple and len(term) > 0


def with_sources(piece: Segment) -> Term:
    """A piece's form, closed if it is not. Dots and quotation marks are left out."""
    stack: list[list[Term]] = [[]]
    conditions: list[int] = []  # the depths at which the condition of a #+ is still to come
    for kind, start, end in tokens(piece.text, unfinished=not piece.is_sound):
        source = piece.text[start:end]
        if kind == "OPEN" and len(stack) > MAX_NESTING:
            break
        if kind == "OPEN":
            stack.append([])
        elif kind == "CONDITION":
            conditions.append(len(stack))
        elif (kind == "CLOSE" and stack[1:]) or (kind in ("ATOM", "STRING") and source != "."):
            item = tuple(stack.pop()) if kind == "CLOSE" else _word(SourceRange(piece, start, end))
            if conditions[-1:] == [len(stack)]:
                conditions.pop()
            else:
                stack[-1].append(item)
    while stack[1:]:
        stack[-2].append(tuple(stack[-1]))
        stack.pop()
    return stack[0][0] if stack[0] else ()


def _word(token: SourceRange) -> Term:
    source = token.text
    try:
        term = read_atom(source + '"' * (source[0] == '"' and not source[1:].endswith('"')))
    except ValueError:
        term = Text(source)
    return SourceAtom(term, (token,)) if term != () else ()


def holes(word: SourceAtom) -> Iterator[tuple[str, SourceRange]]:
    """The parameters that a word of a template's body asks for, each with where it is named."""
    piece, start, end = token = word.tokens[0]
    if "${" in word:
        for hole in HOLE.finditer(token.text):
            yield hole[1].lower(), SourceRange(piece, start + hole.start(1), start + hole.end(1))
    elif word.startswith("$") and (name := word[1:].removeprefix("@")):
        yield name, SourceRange(piece, start + token.text.index("$") + len(word) - len(name), end)


def fillable(term: Term) -> Term:
    """A template's body as `fill` takes it. `spelled` finishes what comes out."""
    if type(term) is tuple:
        return tuple(map(fillable, term))
    if type(term) is not SourceAtom or "$" not in term:
        return term
    if "${" in term:
        return _SPELLING, term, *(f"${name}" for name, _ in holes(term))
    return term.term if term.startswith("$") else term


def spelled(term: Term) -> Term:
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
