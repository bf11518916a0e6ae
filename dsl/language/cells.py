"""The rows of a CSV or TSV file, as the values of a `for-each`.

    word,cat       (for-each (word cat) (table "words.csv")
    Hund,Noun        (def-phrase ${word}-cxn :features ((cat $cat)) :form ($word)))

A spreadsheet does not mark which cells are strings. So a cell stays a `CellText` as it is passed
from template to template, and `read_cells` reads it once its place is known: here `$word` is the
string "Hund", since a word belongs in `:form`, and `$cat` is the symbol `noun`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard, cast

from dsl.reader import read
from dsl.tables import read_table
from fcg import GrammarError, InputError, Position
from fcg.logic import Dotted, Term, Text, dotted, show
from fcg.logic.terms import NUMBER

_WRITTEN_AS_TERM = re.compile(r'\(.*\)|".*"|\?[\w-]+|nil', re.S | re.I)
# The place of the text in these predicates, calls and tests. A test may have several.
_TEXT = {
    **dict.fromkeys(("sequence", "regex", "include", "means", "says"), slice(1, 2)),
    **dict.fromkeys(("means-first", "means-only", "never-means"), slice(1, 2)),
    **dict.fromkeys(("says-first", "says-only", "never-says"), slice(1, -1)),
    **dict.fromkeys(("accepts", "rejects", "round-trip", "paraphrases"), slice(1, None)),
    "readings": slice(2, None),
    "string": slice(2, 3),
}


class CellText(str):
    """The text of a cell, as it was typed."""

    __slots__ = ()

    def term(self) -> Term:
        if not self:
            return ()
        if not _WRITTEN_AS_TERM.fullmatch(self) and not NUMBER.fullmatch(self):
            return self.lower()
        try:
            (term,) = read(self)
        except (InputError, ValueError):
            raise GrammarError(f"the cell {self[:60]} is not one list, string or number") from None
        return term

    def elements(self) -> tuple[Term, ...]:
        """As a list: `nom acc` and `(nom acc)` are the same, and an empty cell has none."""
        if self.startswith("(") and type(term := self.term()) is tuple:
            return term
        return tuple(map(CellText, self.split()))


def is_table(rows: Term) -> TypeGuard[tuple[str, Text]]:
    """A file's name must have a dot, since `(table "chair")` may be a list of two values."""
    match rows:
        case ("table", Text() as file, *_) if type(rows) is tuple:
            return "." in file and "\0" not in file
    return False


def arguments(table: tuple[Term, ...]) -> dict[Term, Term]:
    """The arguments of the templates around a table. `fill` has put them after the file's name."""
    pairs = [pair for pair in table[2:] if type(pair) is tuple and len(pair) == 2]
    if len(pairs) < len(table) - 2:
        raise GrammarError('expected (table "FILE")')
    return {pair[0]: pair[1] for pair in pairs}


def rows_of(
    path: Path, text: str, encoding: str, names: Sequence[Term], optional: Sequence[str] = ()
) -> Iterator[tuple[Position, dict[Term, Term]]]:
    """The place of each row in `text`, which is the file's, and its cells in the named columns."""
    try:
        table = read_table(path, encoding)
        places = {name: table.place(name if type(name) is str else show(name)) for name in names}
    except InputError as error:
        raise GrammarError(error.message) from None
    for name in optional:
        with suppress(InputError):
            places[name] = table.place(name)
    text = text.removeprefix("\ufeff")
    starts = [0, *(end.end() for end in re.finditer("\n", text))]
    for line, cells in table.rows:
        values: dict[Term, Term] = {name: CellText(cells[place]) for name, place in places.items()}
        yield Position(str(path), text, starts[line - 1]), values


def read_cells(form: tuple[Term, ...]) -> tuple[Term, ...]:
    """The form with its cells read. A `for-each` keeps them, as their places are not known yet."""
    return form if form[0] == "for-each" else cast("tuple[Term, ...]", _read(form))


def _read(form: Term, words: bool = False) -> Term:
    """The form with each cell read: as a string among `words`, and otherwise as a term."""
    if type(form) is CellText:
        return Text(form) if words else form.term()
    if type(form) is Dotted:
        return dotted(tuple(map(_read, form.items)), _read(form.tail))
    if type(form) is not tuple or not form:
        return form
    head = form[0]
    if type(head) is str and head.startswith("@"):  # a description will give its cells their places
        return form
    if head == "def-phrase":
        return tuple(
            [_read(item, key == "form") for key, item in zip(("", *form), form, strict=False)]
        )
    if words and (
        type(head) in (str, CellText, Text, tuple)
    ):  # not a constituent, (?name FEATURE...)
        keys = ("", *form)  # a part may have options, such as its own :meaning
        return tuple([_read(x, _is_wording(key)) for key, x in zip(keys, form, strict=False)])
    texts = range(len(form))[_TEXT[head]] if type(head) is str and head in _TEXT else ()
    return tuple(
        [_read(item, i in texts and type(item) is CellText) for i, item in enumerate(form)]
    )


def _is_wording(key: Term) -> bool:
    return type(key) is not str or key not in ("features", "meaning", "first", "last")
