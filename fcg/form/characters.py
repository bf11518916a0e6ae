"""An utterance as characters: every place where one of the grammar's texts occurs.

>>> from fcg import Settings
>>> lexicon = Lexicon(Settings(), True, [Text("dog"), Text("s"), Text("dogs")])
>>> [(t.start, t.end) for t in character_root("dogs", lexicon, False, False, 1).tokens]
[(0, 3), (0, 4), (3, 4)]
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations_with_replacement

from fcg.form.lexicon import Lexicon
from fcg.form.regex import Expression
from fcg.form.spelling import cleaned
from fcg.logic import Predicate, Term, Text
from fcg.root import MAX_FACTS, CharacterRoot, Token, check_size

MAX_CHARACTERS = 10_000
LONGEST_VARIABLE_SEQUENCE = 40

# Start, end, content, and whether it is the usual reading of that stretch.
Occurrence = tuple[int, int, Text | tuple[Term, ...], bool]


def character_root(
    utterance: str | Sequence[str], lexicon: Lexicon, ordered: bool, adjoining: bool, seconds: float
) -> CharacterRoot:
    """The facts of an utterance. With `ordered` they include `precedes`.

    With `adjoining`, two matches of one regular expression may follow each other directly.
    """
    check_size(len(text := normalised("".join(utterance), lexicon)), "characters", MAX_CHARACTERS)
    lower = lexicon.spelling.lower(text)
    cases = list(dict.fromkeys([lower, text] if len(lower) == len(text) else [text]))
    tokens: dict[Predicate, Token] = {}

    def add(found: Iterator[Occurrence]) -> None:
        for start, end, content, usual in found:
            fact = (1 << end) - (1 << start), ("sequence", content, start, end)
            tokens.setdefault(fact[1], Token(start, end, content, fact, usual))
            check_size(len(tokens), "matching character sequences", 5 * MAX_FACTS)

    add(_entries(text, lexicon))
    for case in cases if lexicon.is_open else ():
        add(_stretches(case, case is cases[0]))
    starts = {token.start for token in tokens.values()}
    for case in cases if lexicon.regexes else ():
        add(_matches(case, case is cases[0], lexicon, starts, adjoining, seconds))

    facts = [token.fact for token in tokens.values()]
    if ordered:
        edges = sorted({0, len(text)} | {edge for token in tokens.values() for edge in token[:2]})
        check_size(len(edges) ** 2 // 2, "form predicates", 25 * MAX_FACTS)
        facts += [(0, ("precedes", *pair)) for pair in combinations_with_replacement(edges, 2)]
    return CharacterRoot(cases[0], {"form": facts}, list(tokens.values()))


def _spaces_count(lexicon: Lexicon) -> bool:
    """Whether the grammar's goal is to consume every character, spaces too."""
    return "no-sequence-in-root" in lexicon.settings.comprehension_goals


def normalised(text: str, lexicon: Lexicon) -> str:
    """White space becomes single spaces, as far as no entry holds anything else."""
    exact = lexicon.needs_runs or _spaces_count(lexicon)
    text = cleaned(text, lexicon.held)
    blank = f"[^\\S{re.escape(''.join(sorted(lexicon.held)))}]"
    text = re.sub(blank if exact else blank + "+", " ", text)
    return text if lexicon.holds_outer_space else text.strip(" ")


def _entries(text: str, lexicon: Lexicon) -> Iterator[Occurrence]:
    lengths = sorted(lexicon.lengths - {0})
    for key, offsets, usual in _keys(text, lexicon):
        places = {offset: place for place, offset in enumerate(offsets)}
        for offset, start in places.items():
            for length in lengths:
                if offset + length > len(key):
                    break
                entries = lexicon.entries(key[offset : offset + length])
                if entries and (end := places.get(offset + length)):
                    if len(entries) > 1:
                        entries = lexicon.closest_first(entries, text[start:end])
                    for entry in entries:
                        yield start, end, Text(entry), usual and entry is entries[0]


def _keys(text: str, lexicon: Lexicon) -> Iterator[tuple[str, Iterable[int], bool]]:
    """The text as entries are filed, with the offset in that of each of its places.

    Folding may lengthen a character, as it does ß, and a run of spaces may count as one.
    """
    keys = lexicon.spelling.keys
    runs = "  " in text and not _spaces_count(lexicon)
    for way, key in zip((0, -1), keys(text), strict=False):
        parts = key if len(key) == len(text) else [keys(character)[way] for character in text]
        if runs:
            single = [part * (text[i - 1 : i + 1] != "  ") for i, part in enumerate(parts)]
            yield "".join(single), accumulate(map(len, single), initial=0), True
        yield key, accumulate(map(len, parts), initial=0), not runs


def _stretches(text: str, usual: bool) -> Iterator[Occurrence]:
    for start in range(len(text)):
        for end in range(start + 1, min(start + LONGEST_VARIABLE_SEQUENCE, len(text)) + 1):
            yield start, end, Text(text[start:end]), usual


def _matches(
    text: str, usual: bool, lexicon: Lexicon, starts: set[int], adjoining: bool, seconds: float
) -> Iterator[Occurrence]:
    """Each expression's own match at each place, and those that end where a neighbour starts."""
    expressions = {pattern: Expression(pattern, text, seconds) for pattern, _ in lexicon.regexes}
    own = {pattern: expression.own_ends() for pattern, expression in expressions.items()}
    stops = starts | {len(text)} | {i for i, c in enumerate(text) if c.isspace()}
    for pattern, length in lexicon.regexes:
        others = [own[other] for other in own if adjoining or other != pattern]
        ends = sorted(stops.union(*others))
        for start, end in expressions[pattern].spans(own[pattern], ends):
            yield start, end, ("regex", pattern, Text(text[start:end]))[:length], usual
