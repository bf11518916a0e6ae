"""Tokens as a person would type them: `say " hi " now` becomes `say "hi" now`.

Two tokens are only joined at one of the grammar's punctuation marks, where reading splits them
again.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from fcg.form.render import Rendering
from fcg.form.spelling import APOSTROPHES, QUOTES, Spelling, language, marks
from fcg.settings import Settings

# The sides on which a token is joined to its neighbours.
_NEITHER, _LEFT, _RIGHT, _BOTH = range(4)

_PAIRED = (APOSTROPHES, QUOTES, "«»", "‹›")
_JOINING = "-‐‑/\\_—·"
_APART = "&–*"
# What comes before or after the apostrophe of an elision, as in l'ami, dell'arte and he'll.
_ELIDED = re.compile(r"[cdjlmnst]|.*qu|(?:da|de|ne|su|a|que)ll|un|aujourd", re.I)
_CLITIC = re.compile(r"[sdtm]|ll|ve|re", re.I)


def write(rendering: Rendering, settings: Settings) -> str:
    pieces, punctuation = rendering.pieces, marks(settings)
    if not rendering.are_tokens:
        text = "".join(pieces)
    else:
        parts = [" " + piece for piece in pieces]
        for i, joins in _joins(pieces, punctuation, language(settings)):
            if joins & _LEFT:
                parts[i] = pieces[i]
            if joins & _RIGHT and i + 1 < len(parts):
                parts[i + 1] = pieces[i + 1]
        text = "".join([*pieces[:1], *parts[1:]])
    if not settings.fold_case:
        return text
    start = len(text) - len(text.lstrip(punctuation + " "))
    word, space, rest = text[start:].partition(" ")
    return text[:start] + Spelling(settings).capitalised(word) + space + rest


def _joins(tokens: Sequence[str], punctuation: str, tongue: str) -> Iterator[tuple[int, int]]:
    """The place of each token that starts or ends in a mark, and how it is joined."""
    opened: list[str] = []
    for i, token in enumerate(tokens):
        if not token or (token[0] not in punctuation and token[-1] not in punctuation):
            continue
        before, after = tokens[i - 1] if i else "", tokens[i + 1] if i + 1 < len(tokens) else ""
        family = next((f for f in _PAIRED if len(token) == 1 and token in f), None)
        if token.strip(punctuation):
            yield i, _of_word(token, punctuation)
        elif family is None:
            yield i, _of_mark(token, before, after, tongue)
        elif family is APOSTROPHES and _is_elision(before, after):
            yield i, _BOTH
        elif family in opened and token not in "„‚":
            opened.remove(family)
            yield i, _NEITHER if tongue == "fr" and token in "»›" else _LEFT
        elif not before or any(len(later) == 1 and later in family for later in tokens[i + 1 :]):
            opened.append(family)
            yield i, _NEITHER if tongue == "fr" and token in "«‹" else _RIGHT
        elif family is APOSTROPHES:  # as in "the dogs' bowls", or else "Ankara'da"
            possessive = before.endswith("s") and tongue in ("", "en")
            yield i, _LEFT if possessive else _BOTH
        else:
            yield i, _RIGHT if token in "„“«‹" else _LEFT


def _is_elision(before: str, after: str) -> bool:
    between_words = before[-1:].isalnum() and after[:1].isalpha()
    return between_words and bool(_ELIDED.fullmatch(before) or _CLITIC.fullmatch(after))


def _of_word(word: str, punctuation: str) -> int:
    """How a word with a mark in it is joined, such as `'s`, `l'` or `ex-`."""
    binding = [c for c in punctuation if c in APOSTROPHES + "-‐‑"]
    left = word[:1] in binding and word[1:2].isalpha()
    right = word[-1:] in binding and (word[-1] not in APOSTROPHES or _ELIDED.fullmatch(word[:-1]))
    return _LEFT * left + _RIGHT * bool(right)


def _of_mark(mark: str, before: str, after: str, tongue: str) -> int:
    kind = unicodedata.category(mark[0])
    if mark in _JOINING or unicodedata.east_asian_width(mark[0]) in "WF":
        return _BOTH
    if kind == "Ps" or mark in "¿¡#@":
        return _RIGHT
    if kind == "Sc":  # $4, but 4 €
        return _RIGHT if after[:1].isdigit() and not before[-1:].isdigit() else _NEITHER
    if mark in ".:" and before[-1:].isdigit() and after[:1].isdigit():
        return _BOTH
    if kind == "Sm" or mark in _APART or (tongue == "fr" and mark[0] in "?!:;"):
        return _NEITHER
    return _LEFT
