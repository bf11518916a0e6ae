"""An utterance as tokens: every way to read it that the grammar may have a use for.

The text is first cut into *pieces*, at white space and punctuation. A *reading* is a run of pieces
taken as one word. The *usual* readings take the longest known word at each place.

>>> lexicon = Lexicon(Settings(), False, [Text("new"), Text("york"), Text("new york")])
>>> for token in token_root("in new york", lexicon, ()).tokens:
...     print(token.start, token.end, token.content, token.usual)
0 1 "in" True
1 3 "new york" True
1 2 "new" False
2 3 "york" False
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from fcg.form.lexicon import Lexicon
from fcg.form.spelling import cleaned, straightened
from fcg.logic import Predicate, Term, Text
from fcg.root import Fact, TextRoot, Token, check_size
from fcg.settings import Settings

# The first piece, the one after the last, and the word.
Reading: TypeAlias = tuple[int, int, str]

# A lock that takes any word is offered runs of up to this many pieces with no space in them.
MAX_OPEN_PIECES = 16
MAX_PLAIN = 200_000
_NUMBER = re.compile(r"\d+(?:[.,:'’]\d+)+")


def tokenise(
    utterance: str | Sequence[str], settings: Settings, words: Iterable[str] = ()
) -> list[str]:
    """Splits at white space and around the grammar's punctuation. A list is already split.

    The given `words`, such as "C++" or "why?", are kept whole and spelled as they are given.
    """
    lexicon = Lexicon(settings, False, map(Text, words))
    usual, _ = _readings(pieces_of(utterance, lexicon), lexicon)
    return [word for _, _, word in usual]


def pieces_of(utterance: str | Sequence[str], lexicon: Lexicon) -> list[str]:
    if isinstance(utterance, str):
        pieces = lexicon.pieces(cleaned(utterance, lexicon.held))
    else:
        pieces = [" " + cleaned(token, lexicon.held) for token in utterance]
    if lexicon.held:
        pieces = [p for p in pieces if cleaned(p).strip() or p.lstrip() in lexicon.inner]
    check_size(2 * len(pieces), "form predicates")
    mark = lexicon.settings.end_mark
    if mark and (not pieces or straightened(pieces[-1].lstrip()) != straightened(mark)):
        pieces.append(mark)
    return pieces


def _readings(pieces: list[str], lexicon: Lexicon) -> tuple[list[Reading], list[Reading]]:
    """The usual reading, which takes the longest word at each place, and the other tokens."""
    spelling = lexicon.spelling
    usual: list[Reading] = []
    others: list[Reading] = []
    reached = 0
    for start, piece in enumerate(pieces):
        words = lexicon.spellings(typed := piece.lstrip())
        longer = _longer_words(pieces, start, lexicon)
        if start == reached and len(words) < 2 and not (longer or lexicon.is_open):
            usual.append(
                (start, reached := start + 1, words[0] if words else spelling.lower(typed))
            )
            if (
                words
                and len(lexicon.plain) < MAX_PLAIN
                and lexicon.openers.keys().isdisjoint(spelling.keys(typed))
            ):
                lexicon.plain[piece] = Text(words[0])
            continue
        found = [*longer, *((start, start + 1, w) for w in words)]
        unlisted = _open_words(pieces, start, lexicon) if lexicon.is_open else []
        if start == reached:
            numbers = [reading for reading in unlisted if _NUMBER.fullmatch(reading[2])]
            alone = (start, start + 1, spelling.lower(typed))
            usual.append(best := max([*found, *numbers, alone], key=lambda reading: reading[1]))
            reached = best[1]
        others += [reading for reading in dict.fromkeys(found + unlisted) if reading != usual[-1]]
    if lexicon.settings.end_mark and (others or len(usual) < len(pieces)):
        return _with_shared_mark(usual, others, len(pieces), lexicon)
    return usual, others


def _longer_words(pieces: list[str], start: int, lexicon: Lexicon) -> list[Reading]:
    if not lexicon.openers:
        return []
    keys = lexicon.spelling.keys(pieces[start].lstrip())
    last = min(len(pieces), start + max(lexicon.openers.get(key, 0) for key in keys))
    return [
        (start, end, word)
        for end in range(last, start + 1, -1)
        for word in lexicon.spellings("".join(pieces[start:end]).lstrip())
    ]


def _open_words(pieces: list[str], start: int, lexicon: Lexicon) -> list[Reading]:
    found, typed = [], ""
    for end, piece in enumerate(pieces[start : start + MAX_OPEN_PIECES], start + 1):
        if typed and piece.startswith(" "):
            break
        typed += piece.lstrip()
        found += [(start, end, lexicon.spelling.lower(typed)), (start, end, typed)]
    return found


def _with_shared_mark(
    usual: list[Reading], others: list[Reading], size: int, lexicon: Lexicon
) -> tuple[list[Reading], list[Reading]]:
    """In "cats, dogs etc." one full stop ends both a word and the sentence.

    So the utterance gets one more place, for an end mark that follows such a word.
    """
    closing = [r for r in (*usual, *others) if r[1] == size and r[0] < size - 1]
    if not (closing := [r for r in closing if lexicon.spellings(r[2])]):
        return usual, others

    def stretched(readings: list[Reading]) -> list[Reading]:
        return [(start, end + (end == size), word) for start, end, word in readings]

    mark = (size, size + 1, lexicon.settings.end_mark)
    if usual[-1] in closing:
        return [*usual, mark], [
            *stretched([usual[-1], *others]),
            *(r for r in closing if r != usual[-1]),
        ]
    return stretched(usual), [*stretched(others), *closing, mark]


def token_root(
    utterance: str | Sequence[str], lexicon: Lexicon, order_facts: Collection[Term]
) -> TextRoot:
    """The facts of an utterance. Besides `string` and `meets`, it has those kinds that are named.

    Places and the gaps between them have a bit each, from left to right, because the search takes
    a fact's highest bit for its position. Readings that overlap therefore exclude each other.
    """
    pieces = pieces_of(utterance, lexicon)
    if all(texts := [*map(lexicon.plain.get, pieces)]):
        readings = [(i, i + 1, text) for i, text in enumerate(texts) if text]
        usual = len(readings)
    else:
        readings, usual = _placed(*_readings(pieces, lexicon))
    length = readings[usual - 1][1] if usual else 0
    names = [f"{text[1:-1]}@{start + 1}" for start, _, text in readings]
    order: Iterable[int] = range(usual)
    if len(readings) > usual:  # the same word may start at one place and end at two
        firsts = {name: i for i, name in reversed([*enumerate(names)])}
        names = [name + "'" * (firsts[name] < i) for i, name in enumerate(names)]
        order = sorted(range(len(names)), key=lambda i: readings[i][0])

    facts = _order_facts(readings, names, usual, order_facts)
    low = facts[-1][0].bit_length() if facts else 0
    tokens = []
    ending: list[list[str]] = [[] for _ in range(length + 1)]
    for i in order:
        (start, end, text), name = readings[i], names[i]
        bit = 1 << low + 2 * start
        for before in ending[start]:
            facts.append((bit >> 1, ("meets", before, name)))
        ending[end].append(name)
        facts.append(fact := ((bit << 2 * (end - start) - 1) - bit, ("string", name, text)))
        tokens.append(Token(start, end, text, fact, i < usual))
    check_size(len(facts), "form predicates")
    return TextRoot({"form": facts}, low + max(2 * length - 1, 0), tokens, length)


def _placed(usual: list[Reading], others: list[Reading]) -> tuple[list[tuple[int, int, Text]], int]:
    """All readings, and how many come first as the usual ones. Unused places are left out."""
    edges = {edge for reading in usual + others for edge in reading[:2]}
    place = {edge: i for i, edge in enumerate(sorted(edges))}
    return [(place[a], place[b], Text(word)) for a, b, word in usual + others], len(usual)


def _order_facts(
    readings: Sequence[Reading], names: list[str], usual: int, kinds: Collection[Term]
) -> list[Fact]:
    """The readings of the first word share one `first`, and those of the last word one `last`."""
    if not any(kind in kinds for kind in ("precedes", "sequence", "first", "last")):
        return []
    groups: list[list[Predicate]] = []
    spans = list(zip(readings, names, strict=True))
    if "precedes" in kinds:
        check_size(2 * len(names) + len(names) * (len(names) - 1) // 2, "form predicates")
        groups += [
            [("precedes", a, b)] for one, a in spans for other, b in spans if one[1] <= other[0]
        ]
    if names and "sequence" in kinds:
        groups.append([("sequence", *names[:usual])])
    if names and "first" in kinds:
        groups.append([("first", name) for reading, name in spans if reading[0] == 0])
    if names and "last" in kinds:
        end = readings[usual - 1][1]
        groups.append([("last", name) for reading, name in spans if reading[1] == end])
    return [(1 << i, term) for i, group in enumerate(groups) for term in group]
