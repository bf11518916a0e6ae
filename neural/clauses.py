"""A sentence cut into the slots of a construction, and the edits that make it a violation."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import TypeAlias

from fcg.logic import Text
from neural.english import inflect
from neural.entries import Edit
from neural.fillers import Filler, Usable, plain


@dataclass(frozen=True)
class Piece:
    slot: str | None  # None for the words around the construction
    text: str
    lemma: str = ""  # of its head
    tag: str = ""  # a verb's Penn tag
    space: bool = True
    bound: bool = False  # written in one with a neighbour, as both halves of "let's" are
    strength: float = 1.0  # of the evidence that it is of the class that it was taken for


Clause: TypeAlias = list[Piece]


def filled(piece: Piece, filler: Filler, strength: float = 1.0) -> Piece:
    text = plain(filler)
    form = inflect(text, piece.tag) if piece.tag and not isinstance(filler, Text) else text
    return replace(piece, text=form, lemma=text.lower(), strength=strength)


def spell(clause: Clause) -> str:
    text = "".join(piece.text + " " * piece.space for piece in clause).strip()
    return text[:1].upper() + text[1:]


def with_stop(clause: Clause) -> Clause:
    return [*clause[:-1], replace(clause[-1], space=False), Piece(None, ".")]


def verb_of(clause: Clause) -> str:
    return next((piece.lemma for piece in clause if piece.slot == "verb"), "")


def strength_of(clause: Clause) -> float:
    return min(piece.strength for piece in clause)


def edited(clause: Clause, edits: Iterable[Edit], random: Random, usable: Usable) -> Clause | None:
    """None if the edits do not fit this clause. `usable` says which verbs may be put in."""
    clause = list(clause)
    for operation, slots, fillers in edits:
        places = [i for slot in slots for i, piece in enumerate(clause) if piece.slot == slot]
        if len(places) != len(slots):
            return None
        if operation != "if" and any(clause[at].bound for at in places):
            return None
        at, piece = places[0], clause[places[0]]
        if operation == "if":
            if not (strength := fillers.strength(piece.lemma)):
                return None
            clause[at] = replace(piece, strength=min(piece.strength, strength))
        elif operation in ("replace", "insert"):
            if not (drawn := fillers.draw(random, usable)):
                return None
            (filler,), strength = drawn
            if operation == "insert":
                clause.insert(at, Piece(None, plain(filler)))
            elif slots == ("verb",) and not piece.tag:
                return None
            else:
                clause[at] = filled(piece, filler, strength)
        elif operation == "swap":
            other = clause[places[1]]
            clause[at] = replace(other, space=piece.space)
            clause[places[1]] = replace(piece, space=other.space)
        else:
            del clause[at]
            if at and not piece.space:
                clause[at - 1] = replace(clause[at - 1], space=False)
    return clause
