"""Rendering: from form predicates to an utterance."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from heapq import heapify, heappop, heappush

from fcg.logic import Term, Text
from fcg.settings import Settings


def render(form: Sequence[Term]) -> tuple[list[str], bool] | None:
    """The pieces in an order that meets every constraint, and whether they are tokens.

    Returns None if the constraints contradict each other. Constraints on things without text
    are dropped. Where the order is free it is alphabetical, so that it is always the same.
    """
    texts: dict[Term, list[str]] = {}
    order, tokens = _arrange(form, texts)
    return None if order is None else ([t for name in order for t in texts[name]], tokens)


def arrange(form: Sequence[Term]) -> list[Term] | None:
    """The identifiers of the tokens, in the order that `render` gives them."""
    return _arrange(form, {})[0]


def _arrange(form: Sequence[Term], texts: dict[Term, list[str]]) -> tuple[list[Term] | None, bool]:
    spans, meets, precedes, first, last = [], [], [], [], []
    for predicate in form:
        match predicate:
            case ("string", name, Text() as text):
                texts.setdefault(name, []).append(text.value)
            case ("meets", left, right, *_):
                meets.append((left, right))
            case ("precedes", left, right, *_):
                precedes.append((left, right))
            case ("sequence", Text() as text, left, right) | (
                "sequence", ("regex", _, Text() as text), left, right
            ):  # fmt: skip
                spans.append((text.value, left, right))
            case ("first" | "first-el", name, *_):
                first.append(name)
            case ("last" | "last-el", name, *_):
                last.append(name)
    if spans:
        starts = {left: i for i, (_, left, _) in enumerate(spans)}
        ends = {right: i for i, (_, _, right) in enumerate(spans)}
        if min(len(starts), len(ends)) < len(spans):
            return None, False
        texts.update({i: [text] for i, (text, _, _) in enumerate(spans)})
        meets += [(i, starts[edge]) for edge, i in ends.items() if edge in starts]
        precedes += [(ends.get(a, starts.get(a)), starts.get(b, ends.get(b))) for a, b in precedes]
        precedes = [(a, b) for a, b in precedes if a != b]
    precedes += [(name, other) for name in first for other in texts if other != name]
    precedes += [(other, name) for name in last for other in texts if other != name]
    return _order(texts, meets, precedes), not spans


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


def write(pieces: Sequence[str], tokens: bool, settings: Settings) -> str:
    """An utterance as a person would type it, undoing the grammar's tokenisation."""
    text, opened = "", True
    for piece in pieces:
        mark = len(piece) == 1 and piece in settings.punctuation
        opens = mark and (piece in "¿¡" or unicodedata.category(piece) in ("Ps", "Pi"))
        text += piece if not tokens or opened or (mark and not opens) else " " + piece
        opened = opens
    start = next((i for i, c in enumerate(text) if c not in settings.punctuation + " "), None)
    if not settings.fold_case or start is None or text[start].upper().lower() != text[start]:
        return text
    return text[:start] + text[start].upper() + text[start + 1 :]
