"""The report of `fcg learn`: how a trial did, and the grammar as phrases with examples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dsl import Notation
from fcg import InputError
from fcg.logic import Predicate, Text, show, variables
from games import Learned
from games.induction.inventory import TOP, Entry, entry_of
from workbench.pages import render

MAX_LISTED = 300  # the constructions of one category, and the rows of other tables
MAX_FILLERS = 6
LETTERS = "XYZUVW"


class Slot(NamedTuple):
    letter: str
    fillers: list[str]  # the categories that fit it best


class Phrase(NamedTuple):
    entry: Entry
    form: list[str | Slot]
    meaning: str


def page(learned: Learned, sources: Sequence[str]) -> str:
    grammar, notation = learned.grammar, learned.corpus.notation
    space = "" if grammar.settings.form == "characters" else " "

    def fillers(role: str) -> list[str]:
        weights = grammar.categories.neighbours(role)
        best = sorted(weights, key=lambda category: -weights[category])[:MAX_FILLERS]
        return [category for category in best if weights[category] > weights[best[0]] - 4]

    categories: dict[str, list[Phrase]] = {name: [] for name in fillers(TOP)}
    for entry in filter(None, map(entry_of, grammar)):
        if entry.loose:
            continue
        form = [
            part if isinstance(part, str) else Slot(_letter(part), fillers(entry.roles[part]))
            for part in entry.rule.form
        ]
        categories.setdefault(entry.category, []).append(
            Phrase(entry, form, _meaning(entry, notation))
        )
    return render(
        "phrasebook.html",
        sources=sources,
        learned=learned,
        summary=learned.to_json(),
        categories={name: phrases for name, phrases in categories.items() if phrases},
        space=space,
        most=MAX_LISTED,
    )


def _letter(place: int) -> str:
    return LETTERS[place] if place < len(LETTERS) else f"X{place + 1}"


def _meaning(entry: Entry, notation: Notation) -> str:
    """In the notation, with a letter for each slot, or else as predicates."""
    rule = entry.rule
    if notation.name in ("term", "sequence"):
        is_term = notation.name == "term"
        slots: list[Predicate] = [
            (_letter(i), *args) if is_term else ("symbol", *args, Text(_letter(i)))
            for i, args in enumerate(rule.slots)
        ]
        slots += [("…", name) for name in rule.args[1:] if is_term]
        try:
            return notation.write([*rule.meaning, *slots])
        except InputError:
            pass
    used = variables(rule.meaning)
    notes = [
        f"{_letter(i)} is {' '.join(map(show, args))}"
        for i, args in enumerate(rule.slots)
        if any(name in used for name in args)
    ]
    return " ".join(map(show, rule.meaning)) + (f" where {', '.join(notes)}" if notes else "")
