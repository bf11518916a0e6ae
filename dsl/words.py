"""Forms whose atoms know where they were written, even once a template has moved them.

A `Word` equals the symbol that it spells, and templates pass it on as they do any atom. So after

    (def-template noun (name) (def-phrase ${name}-cxn :meaning (($name ?x)) ...))
    (noun dog)

is expanded, the predicate `dog` is still the word in the call. The name `dog-cxn` is a new word,
which was *spelled* from that one and from `${name}-cxn`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from dsl.constructions import Form
from dsl.pieces import Piece, tokens
from dsl.reader import MAX_NESTING, read_atom
from dsl.templates import HOLE, Allowance, fill
from fcg import GrammarError
from fcg.logic import Term, Text, fresh, leaves, show

_SPELLING = fresh("spelling")  # opens a list that holds a word with holes, and what fills them


class Token(NamedTuple):
    """A stretch of the text of a piece."""

    piece: Piece
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.piece.text[self.start : self.end]


class Word(str):
    term: Term
    tokens: tuple[Token, ...]  # one, or for a word that was spelled, the pattern and its fillers
    is_written: bool  # as it stands, and not spelled

    def __new__(cls, term: Term, tokens: tuple[Token, ...], is_written: bool = True) -> Word:
        word = super().__new__(cls, term if isinstance(term, str) else show(term))
        word.term, word.tokens, word.is_written = term, tokens, is_written
        return word


def term_of(atom: Term) -> Term:
    return atom.term if type(atom) is Word else atom


def is_list(term: Term) -> TypeGuard[Form]:
    return type(term) is tuple and len(term) > 0


def worded(piece: Piece) -> Term:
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
            item = tuple(stack.pop()) if kind == "CLOSE" else _word(Token(piece, start, end))
            if conditions[-1:] == [len(stack)]:
                conditions.pop()
            else:
                stack[-1].append(item)
    while stack[1:]:
        stack[-2].append(tuple(stack[-1]))
        stack.pop()
    return stack[0][0] if stack[0] else ()


def _word(token: Token) -> Term:
    source = token.text
    try:
        term = read_atom(source + '"' * (source[0] == '"' and not source[1:].endswith('"')))
    except ValueError:
        term = Text(source)
    return Word(term, (token,)) if term != () else ()


def holes(word: Word) -> Iterator[tuple[str, Token]]:
    """The parameters that a word of a template's body asks for, each with where it is named."""
    piece, start, end = token = word.tokens[0]
    if "${" in word:
        for hole in HOLE.finditer(token.text):
            yield hole[1].lower(), Token(piece, start + hole.start(1), start + hole.end(1))
    elif word.startswith("$") and (name := word[1:].removeprefix("@")):
        yield name, Token(piece, start + token.text.index("$") + len(word) - len(name), end)


def fillable(term: Term) -> Term:
    """A template's body as `fill` takes it. `spelled` finishes what comes out."""
    if type(term) is tuple:
        return tuple(map(fillable, term))
    if type(term) is not Word or "$" not in term:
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
    assert type(pattern) is Word
    values: dict[Term, Term] = {
        name: term_of(filler) for (name, _), filler in zip(holes(pattern), fillers, strict=True)
    }
    sources = [token for x in leaves((pattern, *fillers)) if type(x) is Word for token in x.tokens]
    try:
        return Word(fill([pattern.term], values, Allowance())[0], tuple(sources), False)
    except GrammarError:
        return Word(pattern.term, pattern.tokens, False)
