"""Which differences between two texts make no difference: case, quotes, invisible characters."""

from __future__ import annotations

import unicodedata
from collections.abc import Container

from fcg.settings import Settings

APOSTROPHES = "'‘’‚‛ʼ"
QUOTES = '"“”„‟'
_STRAIGHT = str.maketrans({c: family[0] for family in (APOSTROPHES, QUOTES) for c in family})
# Unicode's CaseFolding.txt has special rules for these two languages alone.
_TURKIC = ("tr", "az")
_DOTLESS = str.maketrans({"I": "ı", "İ": "i"})


def is_invisible(character: str) -> bool:
    """A format character, the grapheme joiner or a variation selector."""
    return (
        unicodedata.category(character) == "Cf"
        or character == "\u034f"
        or "\ufe00" <= character <= "\ufe0f"
        or "\U000e0100" <= character <= "\U000e01ef"
    )


def cleaned(text: str, kept: Container[str] = ()) -> str:
    """The text in Unicode's composed form, with no invisible characters but those `kept`."""
    if text.isascii():
        return text
    dropped = {ord(c): None for c in set(text) if is_invisible(c) and c not in kept}
    return unicodedata.normalize("NFC", text.translate(dropped))


def straightened(text: str) -> str:
    return text if text.isascii() else text.translate(_STRAIGHT)


def marks(settings: Settings) -> str:
    """The grammar's punctuation, with every shape of an apostrophe or quote that is in it."""
    named = straightened(settings.punctuation)
    return settings.punctuation + APOSTROPHES * ("'" in named) + QUOTES * ('"' in named)


def language(settings: Settings) -> str:
    """The language without its region: "tr" for "tr-TR"."""
    return settings.language.replace("_", "-").partition("-")[0].lower()


class Spelling:
    def __init__(self, settings: Settings) -> None:
        self._folds = settings.fold_case
        self._turkic = language(settings) in _TURKIC
        self._maybe_turkic = not settings.language

    def keys(self, text: str) -> tuple[str, ...]:
        """Two texts are the same word if they share a key.

        There are two keys where the language is unknown and the text has a capital I or İ.
        """
        text = straightened(text)
        if not self._folds:
            return (text,)
        if "I" not in text and "İ" not in text:
            return (text.casefold(),)
        usual, turkic = text.casefold(), text.translate(_DOTLESS).casefold()
        return (turkic,) if self._turkic else (usual, turkic) if self._maybe_turkic else (usual,)

    def lower(self, text: str) -> str:
        """A word as it is read if no entry spells it."""
        if not self._folds:
            return text
        return (text.translate(_DOTLESS) if self._turkic else text).lower()

    def capitalised(self, word: str) -> str:
        """A sentence's first word. One like "iPhone" stays as it is."""
        if not self._folds or word != word.lower() or not word:
            return word
        capital = "İ" if self._turkic and word[0] == "i" else word[0].title()
        return capital + word[1:] if self.lower(capital) == word[0] else word
