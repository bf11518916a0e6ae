"""Meanings as strings of symbols. A variable is a place between two symbols.

    JUMP JUMP JUMP    (symbol ?p0 ?p1 "JUMP") (symbol ?p1 ?p2 "JUMP") (symbol ?p2 ?p3 "JUMP")

A construction cannot spell out what its constituent means, so two predicates refer to it:

    (repeat ?a ?b ?c 3)    from ?a to ?c is three times what is from ?a to ?b
    (copy ?a ?b ?c ?d)     from ?c to ?d is once more what is from ?a to ?b
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache

from fcg import InputError
from fcg.logic import Lattice, Predicate, Shortcut, Term, Text, Var, show

SYMBOL, REPEAT, COPY = "symbol", "repeat", "copy"
MAX_SYMBOLS = 100_000


class Symbols(Lattice):
    def shortcuts(self, names: Container[Term]) -> Iterator[Shortcut]:
        """Each `repeat` and `copy` that holds, with the symbols that it stands for."""
        items = [predicate[3] for predicate in self] if REPEAT in names or COPY in names else []
        places = defaultdict(list)
        for at, item in enumerate(items):
            places[item].append(at)
        for a, item in enumerate(items):
            copies = places[item]  # the later places where the stretch from a to b comes again
            for b in range(a + 1, len(items)):
                size, last = b - a, items[b - 1]
                room = copies[bisect_left(copies, b) : bisect_right(copies, len(items) - size)]
                if not (copies := [c for c in room if items[c + size - 1] == last]):
                    break
                end = b
                while REPEAT in names and items[end : end + size] == items[a:b]:
                    end += size
                    yield (REPEAT, *map(_place, (a, b, end)), (end - a) // size), range(b, end)
                for c in copies if COPY in names else ():
                    yield (COPY, *map(_place, (a, b, c, c + size))), range(c, c + size)


@cache
def _place(number: int) -> Var:
    return Var(f"p{number}")


def read_sequence(text: str) -> Symbols:
    if not 0 < len(symbols := text.split()) <= MAX_SYMBOLS:
        raise InputError(f"expected from 1 to {MAX_SYMBOLS:,} symbols, such as TURN JUMP JUMP")
    return Symbols([(SYMBOL, _place(i), _place(i + 1), Text(x)) for i, x in enumerate(symbols)])


def write_sequence(meaning: Sequence[Predicate]) -> str:
    return " ".join(symbols_of(meaning))


def symbols_of(meaning: Sequence[Predicate]) -> list[str]:
    """The symbols in order, with what is repeated or copied written out."""

    def fault() -> InputError:
        return InputError(f"this meaning is not one sequence: {show(tuple(meaning))[:200]}")

    # From each place: the next place, and a symbol or else a stretch and how often it is added.
    steps: dict[Term, tuple[Term, str | tuple[Term, Term, int]]] = {}
    for predicate in meaning:
        match predicate:
            case ("symbol", start, end, Text() as symbol):
                steps[start] = end, symbol.value
            case ("repeat", first, start, end, int() as times) if 0 < times <= MAX_SYMBOLS:
                steps[start] = end, (first, start, times - 1)
            case ("copy", first, last, start, end):
                steps[start] = end, (first, last, 1)
    starts = steps.keys() - {end for end, _ in steps.values()}
    if len(steps) < len(meaning) or len(starts) != 1:
        raise fault()
    symbols: list[str] = []
    offsets = {(place := starts.pop()): 0}
    while place in steps:
        place, added = steps.pop(place)
        if isinstance(added, str):
            symbols.append(added)
        elif added[0] in offsets and added[1] in offsets:
            stretch = symbols[offsets[added[0]] : offsets[added[1]]]
            if len(symbols) + len(stretch) * added[2] > MAX_SYMBOLS:
                raise InputError(f"this meaning has more than {MAX_SYMBOLS:,} symbols")
            symbols += stretch * added[2]
        else:
            raise fault()
        offsets[place] = len(symbols)
    if steps:
        raise fault()
    return symbols
