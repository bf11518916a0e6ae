"""De-rendering: from an utterance to the facts in root, as tokens or as characters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, pairwise

from fcg.compiler.index import Vocabulary
from fcg.errors import InputError
from fcg.logic import Term, Text
from fcg.regex import matches
from fcg.root import CharacterRoot, Fact, Root
from fcg.settings import Settings

MAX_FACTS = 20_000
MAX_CHARACTERS = 10_000
LONGEST_VARIABLE_SEQUENCE = 40


def uses_characters(settings: Settings, words: Vocabulary) -> bool:
    if settings.form:
        return settings.form == "characters"
    return "string" not in words.predicates and bool(words.sequences or words.wildcards)


def _normalise(text: str, settings: Settings) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.lower() if settings.fold_case else text


def tokenise(
    utterance: str | Sequence[str], settings: Settings, irregular: Collection[str] = ()
) -> list[str]:
    """Splits at white space and around the grammar's punctuation. A list is already split.

    The `irregular` words, such as "C++" or "why?", are kept whole and spelled as they are given.
    """
    if irregular:
        tokens = list(_keeping(utterance, settings, irregular))
    elif isinstance(utterance, str):
        text = _normalise(utterance, settings)
        for mark in settings.punctuation:
            text = text.replace(mark, f" {mark} ")
        tokens = text.split()
    else:
        tokens = [_normalise(token, settings) for token in utterance]
    if settings.end_mark and tokens[-1:] != [settings.end_mark]:
        tokens.append(settings.end_mark)
    return tokens


def _keeping(
    utterance: str | Sequence[str], settings: Settings, irregular: Collection[str]
) -> Iterator[str]:
    spellings = {_normalise(word, settings): word for word in irregular}
    longest, whole = max(map(len, spellings)), isinstance(utterance, str)
    marks = re.escape(settings.punctuation) if whole else ""
    for chunk in utterance.split() if isinstance(utterance, str) else utterance:
        chunk = unicodedata.normalize("NFC", chunk)
        pieces = re.findall(f"[{marks}]|[^{marks}]+", chunk) if marks else [chunk]
        start = 0
        while start < len(pieces):
            for end in range(min(len(pieces), start + longest), start, -1):
                if (word := _normalise(typed := "".join(pieces[start:end]), settings)) in spellings:
                    break
            yield typed if typed in irregular else spellings.get(word, word)
            start = end


def de_render(
    utterance: str | Sequence[str], settings: Settings, words: Vocabulary
) -> tuple[Root, list[str]]:
    """The facts of an utterance, and its tokens. On character form the text is the one token."""
    if uses_characters(settings, words):
        text = _normalise("".join(utterance), settings)
        return _characters(text, words, settings.max_seconds), [text]
    tokens = tokenise(utterance, settings, words.irregular)
    return _tokens(tokens, settings, words), tokens


def check_size(count: int, what: str, limit: int = MAX_FACTS) -> None:
    if count > limit:
        raise InputError(f"the input is too long: {count:,} {what}, and the limit is {limit:,}")


def _tokens(tokens: Sequence[str], settings: Settings, words: Vocabulary) -> Root:
    kinds = words.predicates if settings.order_facts is None else settings.order_facts
    n = len(tokens)
    check_size(2 * n + (n * (n - 1) // 2 if "precedes" in kinds else 0), "form predicates")
    ids = [f"{token}@{i}" for i, token in enumerate(tokens, 1)]
    # Facts go left to right, because the search takes a fact's place for its position.
    terms: list[Term] = (
        [("precedes", *pair) for pair in combinations(ids, 2)] if "precedes" in kinds else []
    )
    if ids:
        whole = {"sequence": ids, "first": ids[:1], "last": ids[-1:]}
        terms += [(kind, *named) for kind, named in whole.items() if kind in kinds]
        terms.append(("string", ids[0], Text(tokens[0])))
    for (before, name), token in zip(pairwise(ids), tokens[1:], strict=True):
        terms += ("meets", before, name), ("string", name, Text(token))
    return Root.of({"form": terms})


def _characters(text: str, words: Vocabulary, seconds: float) -> Root:
    check_size(len(text), "characters", MAX_CHARACTERS)
    facts: list[Fact] = []
    for content, start, end in _occurrences(text, words, seconds):
        facts.append(((1 << end) - (1 << start), ("sequence", content, start, end)))
        check_size(len(facts), "matching character sequences", 5 * MAX_FACTS)
    if "precedes" in words.predicates:
        edges = sorted({0, len(text)} | {edge for _, term in facts for edge in term[2:]})
        check_size(len(edges) ** 2 // 2, "form predicates", 25 * MAX_FACTS)
        facts += [(0, ("precedes", *pair)) for pair in combinations_with_replacement(edges, 2)]
    return CharacterRoot(text, {"form": facts}, len(text))


def _occurrences(text: str, words: Vocabulary, seconds: float) -> Iterator[tuple[Term, int, int]]:
    anything = None in words.wildcards
    lengths = sorted(
        {*words.lengths, *range(LONGEST_VARIABLE_SEQUENCE + 1 if anything else 0)} - {0}
    )
    for start in range(len(text)):
        for length in lengths:
            if start + length > len(text):
                break
            content = Text(text[start : start + length])
            if anything or content in words.sequences:
                yield content, start, start + length
    for pattern, length in filter(None, words.wildcards):
        for found in matches(pattern, text, seconds):
            yield ("regex", pattern, Text(found[0]))[:length], *found.span()
