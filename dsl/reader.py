"""Reading s-expressions as terms. Nothing that is read is ever run.

>>> document = Document('(Dog :name "Rex")\\n  (bark ?x 3)', "a.cxn")
>>> document.forms
[('dog', 'name', Text('Rex')), ('bark', ?x, 3)]
>>> print(document.position(document.forms[1]))
a.cxn:2:3

Lark parses by `sexpr.lark`, and `_Builder` makes the terms as it goes. A list is a plain tuple, so
the document keeps its offset under its `id`. The syntax is a subset of Common Lisp's.
"""

from __future__ import annotations

import math
import re
import unicodedata
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from fcg import FcgError, GrammarError, InputError, Position
from fcg.logic import Network, Real, Term, Text, Var, dotted, fresh, show
from fcg.logic.terms import NUMBER, invert_case

MAX_NESTING = 200

_PREFIXES = {"'": "quote", "#'": "function", "`": "quasiquote", ",": "unquote", ",@": "splice"}
_PIECE = re.compile(r"\|((?:[^|\\]|\\.)*)\||\\(.)|([^|\\]+)", re.S)
_SHALLOW_PIECE = re.compile(r'[()]|"[^"]*"|[^\s()"]+')
_ESCAPE = re.compile(r"\\(.)", re.S)
_AROUND_COMMENTS = re.compile(r'#\||"(?:[^"\\]++|\\.)*+"|;[^\n]*+|\\.|\|(?:[^|\\]++|\\.)*+\|', re.S)
_COMMENT_EDGE = re.compile(r"#\||\|#")


class Document:
    """The forms of one text. It knows where each list and top-level form began.

    In `lisp` text, what Lisp's own reader gets past is no error, and is listed in `remarks`.
    """

    def __init__(
        self, text: str, file: str, error: type[FcgError] = GrammarError, lisp: bool = False
    ) -> None:
        self.text = text.removeprefix("\ufeff")
        self.file = file
        self.lisp = lisp
        self.offsets: list[int] = []
        self.remarks: list[tuple[str, int]] = []
        self.left_out: dict[int, Term] = {}  # by offset, the forms under a #+ or #- that fails
        self.starts: dict[int, int] = {}  # the offset of each list, by its id
        self._lists: list[Term] = []  # kept alive, so that nothing else gets one of those ids
        self._error = error
        self._depth = 0
        token = _reading.set(self)
        try:
            self.forms: list[Term] = _parser().parse(self._without_block_comments())  # type: ignore[assignment]
        except UnexpectedCharacters as found:
            at = found.pos_in_stream or 0
            what = {'"': "this string", "|": "this |"}.get(self.text[at], "this escape")
            raise self.error(f"{what} is never closed", at) from None
        except UnexpectedToken as found:
            raise self._unbalanced(found) from None
        finally:
            _reading.reset(token)

    def position(self, form: Term) -> Position | None:
        offset = self.starts.get(id(form)) if form else None
        return None if offset is None else Position(self.file, self.text, offset)

    def error(self, message: str, offset: int | None) -> FcgError:
        return self._error(message, Position(self.file, self.text, offset or 0))

    def remark(self, fault: str, consequence: str, offset: int) -> None:
        if not self.lisp:
            raise self.error(fault, offset)
        self.remarks.append((f"{fault}, {consequence}", offset))

    def _without_block_comments(self) -> str:
        text, unclosed = blank_comments(self.text)
        if unclosed is not None:
            raise self.error("this #| comment is never closed", unclosed)
        return text

    def _unbalanced(self, found: UnexpectedToken) -> FcgError:
        stack = [item for item in found.state.value_stack if isinstance(item, Token)]
        last = [item for item in stack if item.type in ("OPEN", "PREFIX", "CONDITION")][-1]
        if last.type != "OPEN":
            return self.error(f"nothing follows this {last}", last.start_pos)
        return self.error("this ( is never closed" + self._suspect(last), last.start_pos)

    def _suspect(self, opened: Any) -> str:
        """Indentation shows where the missing parenthesis probably belongs."""
        open_lists: list[Any] = []
        line = 0
        token: Any
        for token in _parser().lex(self._without_block_comments()):
            inner = open_lists[-1] if open_lists else opened
            leads = token.type != "CLOSE" and token.line != line
            if leads and token.column <= inner.column and inner.start_pos > opened.start_pos:
                place = f"line {inner.line}, column {inner.column}"
                return f"; by the indentation, it is the ( at {place} that lacks its )"
            line = token.line
            if token.type == "OPEN":
                open_lists.append(token)
            elif token.type == "CLOSE" and open_lists:
                open_lists.pop()
        return ""

    def term(self, item: Token | tuple[Term, int]) -> Term:
        if not isinstance(item, Token):
            return item[0]
        try:
            return read_atom(item.value)
        except ValueError as error:
            raise self.error(str(error), item.start_pos) from None

    def listed(self, items: list[Term], start: int) -> tuple[Term, int]:
        """Makes a list, dotted or not, and notes where it starts."""
        if self.left_out:
            items = [item for item in items if item is not _LEFT_OUT]
        if _DOT not in items:
            term: Term = tuple(items)
        elif len(items) > 2 and items.index(_DOT) == len(items) - 2 and items[-1] is not _DOT:
            term = dotted(tuple(items[:-2]), items[-1])
        else:
            raise self.error("a dot belongs before the last element of a list", start)
        self.starts[id(term)] = start
        self._lists.append(term)
        return term, start

    def nest(self, token: Token) -> Token:
        self._depth = self._depth + 1 if token.type == "OPEN" else max(self._depth - 1, 0)
        if self._depth > MAX_NESTING:
            raise self.error(f"lists are nested more than {MAX_NESTING} deep", token.start_pos)
        return token


def blank_comments(text: str) -> tuple[str, int | None]:
    """The text with `#| |#` blanked out, and the start of one that is never closed.

    These comments nest, so the lexer's regular expressions cannot skip them.
    """
    parts: list[str] = []
    done = 0
    while (found := _next_comment(text, done)) is not None:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(text, found):
            depth += 1 if edge[0] == "#|" else -1
            if not depth:
                break
        else:
            return "".join(parts) + text[done:found].ljust(len(text) - done), found
        parts += text[done:found], " " * (edge.end() - found)
        done = edge.end()
    return "".join(parts) + text[done:], None


def _next_comment(text: str, start: int) -> int | None:
    if text.find("#|", start) < 0:
        return None
    found = _AROUND_COMMENTS.finditer(text, start)
    return next((piece.start() for piece in found if piece[0] == "#|"), None)


# One parser serves all texts, so its callbacks find their document here.
_reading: ContextVar[Document] = ContextVar("reading")
# Fresh variables equal nothing that a text can spell.
_DOT = fresh(".")
_LEFT_OUT = fresh("left-out")


def _holds(condition: Term) -> bool:
    """A reader conditional, as a Lisp with no features would decide it."""
    match condition:
        case ("not", inner):
            return not _holds(inner)
        case ("and" | "or" as operator, *inner):
            return (all if operator == "and" else any)(map(_holds, inner))
    return False


class _Builder(Transformer[Token, Any]):
    """Every list is passed up as (term, offset)."""

    def start(self, items: Any) -> Any:
        document = _reading.get()
        forms = []
        for item in items:
            offset = (item.start_pos or 0) if type(item) is Token else item[1]
            if type(item) is Token and item.type == "CLOSE":
                document.remark("this ) closes nothing", "so a form may have ended early", offset)
            elif (form := document.term(item)) is not _LEFT_OUT:
                forms.append(form)
                document.offsets.append(offset)
        if _DOT in forms:
            raise document.error("a dot belongs inside a list", document.offsets[forms.index(_DOT)])
        return forms

    def list(self, items: Any) -> Any:
        document = _reading.get()
        return document.listed([document.term(item) for item in items[1:-1]], items[0].start_pos)

    def shallow(self, items: Any) -> Any:
        """A simple list comes as one token, for speed, and is taken apart here."""
        document, token = _reading.get(), items[0]
        stack: Any = [([], 0)]
        for found in _SHALLOW_PIECE.finditer(token):
            if (piece := found[0]) == "(":
                stack.append(([], token.start_pos + found.start()))
            elif piece == ")":
                term = document.listed(*stack.pop())[0]
                stack[-1][0].append(term)
            else:
                try:
                    stack[-1][0].append(read_atom(piece))
                except ValueError as error:
                    raise document.error(str(error), token.start_pos + found.start()) from None
        return term, token.start_pos

    def conditional(self, items: Any) -> Any:
        document, (sign, condition, item) = _reading.get(), items
        condition, term = document.term(condition), document.term(item)
        if _holds(condition) == (sign == "#+"):
            return term, sign.start_pos
        # #+nil and #+(or) are how Lisp programmers comment a form out.
        document.left_out[sign.start_pos] = () if condition in ((), ("or",), "ignore") else term
        return _LEFT_OUT, sign.start_pos

    def prefixed(self, items: Any) -> Any:
        document, (prefix, item) = _reading.get(), items
        term = inner = document.term(item)
        if prefix == "#.":
            document.remark("#. asks for Lisp to be run", "and it is not", prefix.start_pos)
            return term, prefix.start_pos
        for _ in range(MAX_NESTING):
            if type(inner) is not tuple or len(inner) != 2:
                return document.listed([_PREFIXES[prefix.value], term], prefix.start_pos)
            inner = inner[1]
        raise document.error(f"lists are nested more than {MAX_NESTING} deep", prefix.start_pos)


@cache
def _parser() -> Lark:
    def nest(token: Token) -> Token:
        document = _reading.get()
        return document.nest(token)

    return Lark(
        Path(__file__).with_name("sexpr.lark").read_text("utf-8"),
        parser="lalr",
        lexer="basic",
        transformer=_Builder(),
        lexer_callbacks={"OPEN": nest, "CLOSE": nest},
    )


def terminal(name: str) -> str:
    """The regular expression for a kind of token in sexpr.lark."""
    return _parser().get_terminal(name).pattern.to_regexp()


def read_atom(source: str) -> Term:
    """The term for one token. It raises ValueError for one that is not allowed."""
    return _string(source) if source[0] == '"' else _atom(source)


def _string(source: str) -> Text:
    return Text(unicodedata.normalize("NFC", _ESCAPE.sub(r"\1", source[1:-1])))


@lru_cache(maxsize=1 << 14)
def _atom(source: str) -> Term:
    if source == ".":
        return _DOT
    if source[0] in "“”„":
        raise ValueError(f'{source[0]} is a typographic quotation mark: write strings with plain "')
    if NUMBER.fullmatch(source):
        if len(source) > 1000 or math.isinf(float(source)):
            raise ValueError("this number is too large")
        return (
            int(source.rstrip(".")) if source.lstrip("+-").rstrip(".").isdigit() else Real(source)
        )
    name, variable, escaped = "", False, False
    for piece in _PIECE.finditer(unicodedata.normalize("NFC", source)):
        if piece[3] is None:
            name, escaped = name + invert_case(piece[2] or _ESCAPE.sub(r"\1", piece[1])), True
            continue
        plain = piece[3].lower()
        if ":" in plain and not source.endswith(":"):  # a package prefix, or a keyword's colon
            name, variable, plain = "", False, plain.rpartition(":")[2]
        variable = variable or (not name and plain.startswith("?"))
        name += plain
    if variable and (len(name) > 1 or escaped):
        return Var(name)
    if len(name) > 1 and name[0] == name[-1] == '"':
        raise ValueError("a symbol cannot be written as a string between bars")
    return () if name == "nil" and not escaped else name


def read(text: str, file: str = "<text>") -> list[Term]:
    """Every s-expression in a text."""
    return Document(text, file, InputError).forms


def read_meaning(text: str, file: str = "<meaning>") -> Network:
    """A network, with or without its outer parentheses: `((dog x) (big x))`."""
    document = Document(text, file, InputError)
    predicates, offsets = document.forms, document.offsets
    if not predicates:
        raise document.error("expected a meaning such as ((dog x) (big x))", 0)
    only = predicates[0]
    if len(predicates) == 1 and type(only) is tuple and not (only and type(only[0]) is str):
        predicates, offsets = list(only), offsets * len(only)
    checked = []
    for predicate, offset in zip(predicates, offsets, strict=True):
        if type(predicate) is not tuple or not predicate or type(predicate[0]) is not str:
            position = document.position(predicate) if type(predicate) is tuple else None
            message = f"expected a predicate such as (dog x), found {show(predicate)[:60]}"
            raise document.error(message, position.offset if position else offset)
        checked.append(predicate)
    return Network(checked)
