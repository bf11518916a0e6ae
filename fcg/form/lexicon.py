"""The texts in a grammar's locks, looked up by any way of typing them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fcg.form.spelling import Spelling, cleaned, is_invisible, marks, straightened
from fcg.logic import Term, Text, Var
from fcg.settings import Settings


class Lexicon:
    """A text is a `Text`, a variable for any text, or `(regex PATTERN [VARIABLE])`."""

    def __init__(self, settings: Settings, characters: bool, texts: Iterable[Term] = ()) -> None:
        self.settings = settings
        self.characters = characters
        self.spelling = Spelling(settings)
        self.is_open = False  # some lock takes any text
        self.regexes: dict[tuple[Term, int], None] = {}  # each with the length of its list
        self.held: set[str] = set()  # invisible characters and odd white space in some entry
        self.lengths: set[int] = set()  # of the keys, on characters
        self.holds_outer_space = False
        self.needs_runs = False  # two spaces in a row may be part of entries
        self.inner: set[str] = set()  # the pieces of those entries that are not simple words
        self.openers: dict[str, int] = {}  # the first pieces of longer words, with the most pieces
        self._spellings: dict[str, list[str]] = {}
        self.plain: dict[str, Text] = {}  # pieces that have been seen to be just one entry
        self._marks = set(marks(settings))
        escaped = re.escape(marks(settings))
        self._piece = re.compile(f" ?(?:[{escaped}]|[^ {escaped}]+)" if escaped else " ?[^ ]+")
        for text in texts:
            self.add(text)

    def add(self, text: Term) -> None:
        self.plain.clear()
        if type(text) is Text:
            self._add_entry(text.value)
        elif type(text) is Var:
            self.is_open = True
        elif type(text) is tuple and len(text) > 1 and text[0] == "regex":
            self.regexes[text[1], len(text)] = None

    def remove(self, text: Term) -> bool:
        """Takes out a simple word. False for any other text, which takes a new lexicon."""
        if type(text) is not Text or not self._is_simple(entry := text.value):
            return False
        self.plain.clear()
        for key in self.spelling.keys(entry):
            self._spellings[key] = [other for other in self._spellings[key] if other != entry]
        return True

    def _is_simple(self, entry: str) -> bool:
        return entry.isalnum() and self._marks.isdisjoint(entry)

    def _add_entry(self, entry: str) -> None:
        typed = entry
        if not self._is_simple(entry):
            self.held.update(c for c in entry if is_invisible(c) or (c.isspace() and c != " "))
            self.needs_runs |= entry != " ".join(entry.split()) and entry != " "
            self.holds_outer_space |= entry != entry.strip()
            typed = entry if self.characters else " ".join(entry.split())
            pieces = [] if self.characters else self.pieces(typed)
            self.inner.update(map(str.lstrip, pieces))
            for key in self.spelling.keys(pieces[0].lstrip()) if len(pieces) > 1 else ():
                self.openers[key] = max(self.openers.get(key, 0), len(pieces))
        for key in self.spelling.keys(typed):
            self._spellings.setdefault(key, []).append(entry)
            self.lengths.add(len(key))

    def pieces(self, text: str) -> list[str]:
        """Splits at white space and punctuation. A piece keeps the space that is before it."""
        return self._piece.findall(" " + " ".join(text.split()))

    def entries(self, key: str) -> list[str]:
        return self._spellings.get(key, [])

    def spellings(self, typed: str) -> list[str]:
        """The entries that a text may be, the closest first."""
        keys = self.spelling.keys(typed)
        found = self._spellings.get(keys[0], [])
        if len(keys) > 1:
            found = list(dict.fromkeys(found + self.entries(keys[1])))
        if len(found) > 1:
            return self.closest_first(found, typed)
        if not found and self.held and (visible := cleaned(typed)) != typed:
            return self.spellings(visible)
        return found

    def closest_first(self, entries: list[str], typed: str) -> list[str]:
        straight, lower = straightened(typed), self.spelling.lower(typed)
        return sorted(entries, key=lambda e: (e != typed, straightened(e) != straight, e != lower))
