"""Guessing an entry for an unknown word, by analogy with the entries that are named after theirs.

    "dogs"  (cat noun) (number pl)  (dog ?x)
    "cats"  (cat noun) (number pl)  (cat ?x)      so "wugs" may be such a noun, and mean (wug ?x)

Entries that differ only in a stem, which is both in the word and an atom of the meaning, are an
*open class*. A grammar whose meanings are not named after its words has none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fcg.compiler.index import Index
from fcg.compiler.shape import Card, Shape, split
from fcg.construction import Direction
from fcg.fixes import Diagnostic, Fix
from fcg.inventory import ConstructionInventory
from fcg.logic import Term, Text, Var, leaves, show

MIN_STEM = 2
MAX_GUESSES = 30
_CASES: tuple[Callable[[str], str], ...] = (str.lower, str.capitalize, str.upper)
_NUDGE = 1e-3  # the share of its cost by which a guess from a less likely class is dearer


class _Stem(NamedTuple):
    """Stands for an atom that is made from the stem."""

    is_text: bool
    case: Callable[[str], str]

    def atom(self, stem: str) -> Term:
        return Text(self.case(stem)) if self.is_text else self.case(stem)


class _OpenClass(NamedTuple):
    prefix: str
    suffix: str
    shape: Shape
    atoms: tuple[Term | _Stem | None, ...]  # None stands for the word


def guess_word(grammar: ConstructionInventory, diagnostic: Diagnostic) -> Iterator[Fix]:
    """Classes with longer affixes go first, and then the larger ones."""
    word, lower = diagnostic.word, diagnostic.word.lower()
    if diagnostic.problem != "unknown-word" or not any(map(str.isalnum, word)):
        return
    index, rank = grammar.index(Direction.COMPREHENSION), 0
    classes = index.derived(partial(_open_classes, index), "open classes")
    for (prefix, suffix, shape, pattern), members in classes:
        stem = lower[len(prefix) : len(lower) - len(suffix)]
        if not stem or prefix + stem + suffix != lower:
            continue
        atoms = [
            Text(word) if x is None else x.atom(stem) if isinstance(x, _Stem) else x
            for x in pattern
        ]
        model = min(members, key=lambda card: card.score)  # a new word is a rare one
        names = [x.name for x in split(model.cxn, grammar.settings.types)[2]]
        guessed = shape.construction(f"{lower}-guess-{rank + 1}-cxn", atoms, names)
        cxn = replace(guessed, score=model.score, sets=model.sets)
        yield Fix(word, (cxn,), f"like {show(model.name)}", 1 + _NUDGE * rank)
        if (rank := rank + 1) == MAX_GUESSES:
            return


def _open_classes(index: Index) -> list[tuple[_OpenClass, list[Card]]]:
    places = {shape: _places(index, shape) for shape in index.surveys}
    classes: dict[_OpenClass, list[Card]] = {}
    for card in index.cards:
        if (own := places.get(card.shape)) and (found := _class_of(card, *own)):
            classes.setdefault(found, []).append(card)
    shared = [pair for pair in classes.items() if len(pair[1]) > 1]
    shared.sort(key=lambda pair: (-len(pair[0].prefix + pair[0].suffix), -len(pair[1])))
    return shared


def _places(index: Index, shape: Shape) -> tuple[int, list[int]] | None:
    """Where among its atoms an entry of one word has that word, and its meaning."""
    survey = index.surveys[shape]
    if survey.plan.searched or len(survey.texts) != 1 or type(survey.texts[0]) is not Text:
        return None
    cxn = survey.plan.cxn
    features = [f for unit in cxn.conditional for f in unit.formulation_lock]
    features += [f for unit in cxn.contributing for f in unit.features]
    meanings = tuple([f[-1] for f in features if f[-2:-1] == ("meaning",)])
    blanks = [x for x in leaves(meanings) if x in shape.blanks and type(x) is not Var]
    return shape.blanks[survey.texts[0]], [shape.blanks[blank] for blank in blanks]


def _class_of(card: Card, word: int, meaning: list[int]) -> _OpenClass | None:
    lower = _spelled(card.atoms[word]).lower()
    stems = [_spelled(card.atoms[place]).lower() for place in meaning]
    stem = max((s for s in stems if len(s) >= MIN_STEM and s in lower), key=len, default=None)
    if stem is None:
        return None

    def abstracted(atom: Term) -> Term | _Stem:
        cases = (case for case in _CASES if case(stem) == _spelled(atom))
        return _Stem(type(atom) is Text, case) if (case := next(cases, None)) else atom

    # A string that is both the word and a name in the meaning is one blank, so it follows the word.
    atoms = [None if i == word else abstracted(atom) for i, atom in enumerate(card.atoms)]
    prefix, _, suffix = lower.partition(stem)
    return _OpenClass(prefix, suffix, card.shape, tuple(atoms))


def _spelled(atom: Term) -> str:
    return atom.value if type(atom) is Text else atom if type(atom) is str else ""
