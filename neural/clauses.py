"""A sentence cut into the slots of a construction, and the edits that make it a violation.

>>> slots = {"agent": "she", "verb": "gave", "recipient": "him", "theme": "the book"}
>>> clause = with_stop([ClausePart(slot, text) for slot, text in slots.items()])
>>> swap = Edit("swap", ("recipient", "theme"))
>>> spell(clause), spell(edited(clause, [swap], Random(0), lambda verb: True))
('She gave him the book.', 'She gave the book him.')
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import TypeAlias

from fcg.logic import Text
from neural.english import inflect
from neural.entries import Edit
from neural.fillers import FillerText, Usable, plain


@dataclass(frozen=True)
class ClausePart:
    slot: str | None  # None for the words around the construction
    text: str
    lemma: str = ""  # of its head
    tag: str = ""  # a verb's Penn tag
    space: bool = True  # whether one follows it
    bound: bool = False  # written in one with a neighbour, as both halves of "let's" are
    strength: float = 1.0  # of the evidence that it is of the class that it was taken for


Clause: TypeAlias = list[ClausePart]


def filled(part: ClausePart, filler: FillerText, strength: float = 1.0) -> ClausePart:
    """The part with other words. A verb's lemma gets the inflection of the old verb."""
    text = plain(filler)
    form = inflect(text, part.tag) if part.tag and not isinstance(filler, Text) else text
    return replace(part, text=form, lemma=text.lower(), strength=strength)


def spell(clause: Clause) -> str:
    text = "".join(part.text + " " * part.space for part in clause).strip()
    return text[:1].upper() + text[1:]


def with_stop(clause: Clause) -> Clause:
    return [*clause[:-1], replace(clause[-1], space=False), ClausePart(None, ".")]


def verb_of(clause: Clause) -> str:
    return next((part.lemma for part in clause if part.slot == "verb"), "")


def strength_of(clause: Clause) -> float:
    return min(part.strength for part in clause)


def edited(clause: Clause, edits: Iterable[Edit], random: Random, usable: Usable) -> Clause | None:
    """None if the edits do not fit this clause. `usable` says which verbs may be put in."""
    clause = list(clause)
    for operation, slots, fillers in edits:
        places = [i for slot in slots for i, part in enumerate(clause) if part.slot == slot]
        if len(places) != len(slots):
            return None
        if operation != "if" and any(clause[at].bound for at in places):
            return None
        at, part = places[0], clause[places[0]]
        if operation == "if":
            if not (strength := fillers.strength(part.lemma)):
                return None
            clause[at] = replace(part, strength=min(part.strength, strength))
        elif operation in ("replace", "insert"):
            if not (drawn := fillers.draw(random, usable)):
                return None
            (filler,), strength = drawn
            if operation == "insert":
                clause.insert(at, ClausePart(None, plain(filler)))
            elif slots == ("verb",) and not part.tag:
                return None
            else:
                clause[at] = filled(part, filler, strength)
        elif operation == "swap":
            other = clause[places[1]]
            clause[at] = replace(other, space=part.space)
            clause[places[1]] = replace(part, space=other.space)
        else:
            del clause[at]
            if at and not part.space:
                clause[at - 1] = replace(clause[at - 1], space=False)
    return clause
