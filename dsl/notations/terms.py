"""Meanings as nested terms. Each subterm is a predicate whose first variable stands for it.

    capital(stateid('ohio'))   (capital ?x1 ?x2) (stateid ?x2 ?x3) (quoted ?x3 "ohio")
    eat(agent = * cat)         (agent= ?x1 ?x2 ?x3) (eat ?x2) (* ?x3 ?x4) (cat ?x4)

A keyword argument extends the term so far, so a verb is a predicate apart from its roles, and the
order of the roles is kept. A mark before a name is a function of that name.

Lists of words often give `LAMBDA a . dog ( a )` for "dog". Such an abstraction over one name is
read as the name.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TypeAlias

from dsl.notations.trees import Subterm, tree_of
from fcg import InputError, Position
from fcg.logic import MAX_DEPTH, Predicate, Text

QUOTED = "quoted"
STYLES = ("spaced", "double-quotes")
_LAMBDAS = re.compile(r"\s*(?:(?:lambda\s|λ)\s*\w+\s*\.\s*)+", re.IGNORECASE)
_MARK = r"""[^\w\s(),='"]+"""  # as the * in `* cat`
_TOKEN = re.compile(
    r"""\s*(?:(?P<sign>[(),=])|(?P<quoted>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    rf"""|(?P<prefix>{_MARK})\s+(?=[^\s(),=])|(?P<name>[^\s(),='"][^(),=]*)|(?P<end>$))""",
    re.DOTALL,
)
_Token: TypeAlias = tuple[str, str, int]  # its kind, its text and its offset


def read_term(text: str) -> Subterm:
    if lambdas := _LAMBDAS.match(text):
        conjuncts = re.split(r"\sAND\s|[&∧]", text[lambdas.end() :])
        names = {re.split(r"[.(]", conjunct)[0].strip() for conjunct in conjuncts}
        if len(names) == 1 and text.count("(") == len(conjuncts) and all(names):
            return Subterm((names.pop(),))
    reader = _Reader(text)
    term = reader.term(0)
    reader.expect("end", "the end of the term")
    return term


class _Reader:
    """A recursive descent. `_tokens` is reversed, so the next token is the last."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[_Token] = []
        at, kind = 0, ""
        while kind != "end":
            if not (found := _TOKEN.match(text, at)):
                raise self._error("this quote is never closed", len(text) - len(text[at:].lstrip()))
            at, kind = found.end(), found.lastgroup or ""
            self._tokens.append(
                (found[kind] if kind == "sign" else kind, found[kind], found.start(kind))
            )
        self._tokens.reverse()

    def _error(self, message: str, offset: int) -> InputError:
        return InputError(message, Position("<meaning>", self._text, offset))

    def _takes(self, kind: str) -> str | None:
        return self._tokens.pop()[1] if self._tokens[-1][0] == kind else None

    def expect(self, kind: str, what: str) -> str:
        found, text, offset = self._tokens[-1]
        if found != kind:
            raise self._error(
                f"expected {what}, found {text.strip()[:30] or 'nothing more'}", offset
            )
        return self._tokens.pop()[1]

    def term(self, depth: int) -> Subterm:
        if depth > MAX_DEPTH:
            raise self._error(f"a term may be nested {MAX_DEPTH} deep", self._tokens[-1][2])
        prefix = self._takes("prefix")
        keyed: list[tuple[str, Subterm]] = []
        if quoted := self._takes("quoted"):
            node = Subterm((QUOTED, Text(re.sub(r"\\([\\'\"])", r"\1", quoted[1:-1]))))
        else:
            name = " ".join(self.expect("name", "a term such as capital(ohio)").split())
            plain: list[Subterm] = []
            if self._takes("("):
                self._arguments(plain, keyed, depth + 1)
                name += "" if plain or keyed else "()"
            node = Subterm((name,), tuple(plain))
        if prefix:
            node = Subterm((prefix,), (node,))
        for keyword, value in keyed:
            node = Subterm((f"{keyword}=",), (node, value))
        return node

    def _arguments(
        self, plain: list[Subterm], keyed: list[tuple[str, Subterm]], depth: int
    ) -> None:
        while not self._takes(")"):
            if plain or keyed:
                self.expect(",", "a comma or )")
            if self._tokens[-1][0] == "name" and self._tokens[-2][0] == "=":
                keyword, _ = self._tokens.pop()[1], self._tokens.pop()
                keyed.append((" ".join(keyword.split()), self.term(depth + len(keyed))))
            elif keyed:
                keyed.append(("", self.term(depth + len(keyed))))
            else:
                plain.append(self.term(depth))


def style_of(texts: Sequence[str]) -> tuple[str, ...]:
    """The ways of writing that most of the texts follow."""
    spacing = sum([text.count(" ( ") - text.count("(") / 2 for text in texts])
    quotes = sum([text.count('"') - text.count("'") for text in texts])
    follows = {"spaced": spacing > 0, "double-quotes": quotes > 0}
    return tuple([style for style in STYLES if follows[style]])


def _is_mark(node: Subterm) -> bool:
    return bool(re.fullmatch(_MARK, node.name))


def _takes_mark(node: Subterm) -> bool:
    """Whether `* node` would be read back as `*(node)`."""
    return not node.name.endswith("=") and not _is_mark(node)


def write_term(meaning: Sequence[Predicate], style: Collection[str]) -> str:
    opening, comma, equals, closing = (
        (" ( ", " , ", " = ", " )") if "spaced" in style else ("(", ", ", "=", ")")
    )
    quote = '"' if "double-quotes" in style else "'"

    def written(node: Subterm) -> str:
        keyed: list[str] = []
        while node.name.endswith("=") and len(node.children) == 2:
            keyword, (node, value) = node.name[:-1], node.children
            keyed.insert(0, keyword + equals * bool(keyword) + written(value))
        prefix = ""
        if len(node.children) == 1 and _is_mark(node) and _takes_mark(node.children[0]):
            prefix, node = f"{node.name} ", node.children[0]
        name = node.name
        if node.label[1:]:
            if name != QUOTED or type(text := node.label[1]) is not Text:
                raise InputError(f"a term cannot hold the constant in ({name} ...)")
            name = quote + re.sub(rf"([\\{quote}])", r"\\\1", text.value) + quote
        arguments = [*map(written, node.children), *keyed]
        return prefix + name + (opening + comma.join(arguments) + closing if arguments else "")

    return written(tree_of(meaning))
