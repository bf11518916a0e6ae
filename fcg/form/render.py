"""Rendering: from form predicates to an utterance.

>>> words = [("string", name, Text(name)) for name in ("barks", "dog", "the")]
>>> render([*words, ("meets", "the", "dog"), ("precedes", "dog", "barks")]).pieces
['the', 'dog', 'barks']

`meets` joins words into chains, and `precedes` orders the chains, by Kahn's (1962) topological
sort.
"""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from fcg.form.regex import Expression
from fcg.logic import Term, Text
from fcg.structure import is_generated


class Rendering(NamedTuple):
    pieces: list[str]
    are_tokens: bool  # or else character sequences, which are written with nothing between them


class Unwritable(Exception):
    """Why a form is no utterance."""


def render(form: Sequence[Term], seconds: float = 5.0) -> Rendering:
    """The pieces in an order that meets every constraint.

    Constraints on things without text are dropped. Where the order is free it is alphabetical, so
    that it is always the same. Each regular expression has `seconds` to confirm its text.
    """
    texts: dict[Term, list[str]] = {}
    patterns: dict[Term, Term] = {}
    order, are_tokens = _arrange(form, texts, patterns)
    if order is None:
        raise Unwritable("the constraints on word order contradict each other")
    pieces = [text for name in order for text in texts[name]]
    start, whole = 0, "".join(pieces) if patterns else ""
    for name in order if patterns else ():
        end = start + len(texts[name][0])
        if name in patterns and not Expression(patterns[name], whole, seconds).matches(start, end):
            raise Unwritable(f'"{whole[start:end]}" does not match (regex {patterns[name]})')
        start = end
    return Rendering(pieces, are_tokens)


def arrange(form: Sequence[Term]) -> list[Term] | None:
    """The identifiers of the tokens in the order that `render` gives them, if there is one."""
    return _arrange(form, {}, None)[0]


def _written(text: Term, strict: bool) -> str:
    """A string, symbol or number as it is written."""
    if type(text) is Text:
        return text.value
    if isinstance(text, str | int | float) and not is_generated(text):
        return str(text)
    if strict:
        raise Unwritable("a word is left without its text")
    return ""


def _arrange(
    form: Sequence[Term], texts: dict[Term, list[str]], patterns: dict[Term, Term] | None
) -> tuple[list[Term] | None, bool]:
    """Fills `texts` and `patterns`. Without the latter, a word may lack its text."""
    sequences, meets, precedes, first, last = [], [], [], [], []
    strict = patterns is not None
    for predicate in form:
        match predicate:
            case ("string", name, text):
                texts.setdefault(name, []).append(_written(text, strict))
            case ("meets", left, right, *_):
                meets.append((left, right))
            case ("precedes", left, right, *_):
                precedes.append((left, right))
            case ("sequence", text, left, right):
                sequences.append((text, left, right))
            case ("first" | "first-el", name, *_):
                first.append(name)
            case ("last" | "last-el", name, *_):
                last.append(name)
    if texts:
        # Among tokens, `(sequence a b c)` is an order of three words, and no character sequence.
        sequences = [s for s in sequences if type(s[0]) in (Text, tuple)]
    if sequences:
        starts = {left: i for i, (_, left, _) in enumerate(sequences)}
        ends = {right: i for i, (_, _, right) in enumerate(sequences)}
        if min(len(starts), len(ends)) < len(sequences):
            return None, False
        for i, (text, _, _) in enumerate(sequences):
            if (
                patterns is not None
                and type(text) is tuple
                and len(text) == 3
                and text[0] == "regex"
            ):
                _, patterns[i], text = text
            texts[i] = [_written(text, strict)]
        meets += [(i, starts[edge]) for edge, i in ends.items() if edge in starts]
        places = [(ends.get(a, starts.get(a)), starts.get(b, ends.get(b))) for a, b in precedes]
        precedes += [(a, b) for a, b in places if a is not None and b is not None]
        precedes = [(a, b) for a, b in precedes if a != b]
    precedes += [(name, other) for name in first for other in texts if other != name]
    precedes += [(other, name) for name in last for other in texts if other != name]
    return _order(texts, meets, precedes), not sequences


def _order(
    texts: dict[Term, list[str]],
    meets: Sequence[tuple[Term, Term]],
    precedes: Sequence[tuple[Term, Term]],
) -> list[Term] | None:
    after: dict[Term, Term] = {}
    before: dict[Term, Term] = {}
    for left, right in meets:
        if left not in texts or right not in texts:
            continue
        if after.setdefault(left, right) != right or before.setdefault(right, left) != left:
            return None
    chains = [[name] for name in texts if name not in before]
    for chain in chains:
        while chain[-1] in after:
            chain.append(after[chain[-1]])
    if sum(map(len, chains)) < len(texts):
        return None
    if len(chains) == 1 and not precedes:
        return chains[0]

    chains.sort(key=lambda chain: [texts[name] for name in chain])
    places = {name: (i, j) for i, chain in enumerate(chains) for j, name in enumerate(chain)}
    later: list[list[int]] = [[] for _ in chains]
    waiting = [0] * len(chains)
    for left, right in precedes:
        if left in places and right in places:
            (one, i), (other, j) = places[left], places[right]
            if one != other or i >= j:  # a chain that must precede itself never becomes free
                later[one].append(other)
                waiting[other] += 1
    free = [i for i, count in enumerate(waiting) if not count]
    heapify(free)
    order = []
    while free:
        i = heappop(free)
        order += chains[i]
        for other in later[i]:
            waiting[other] -= 1
            if not waiting[other]:
                heappush(free, other)
    return order if len(order) == len(texts) else None
