"""What the locks of a whole grammar mention, counted so that a construction can be taken out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from fcg.compiler.shape import Card
from fcg.compiler.stopwatch import compiling
from fcg.compiler.survey import Survey
from fcg.form import Lexicon
from fcg.logic import Term, Text
from fcg.settings import Settings


class Vocabulary:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.features: Counter[Term] = Counter()  # tested in units, in any way
        self.read: Counter[Term] = Counter()  # tested other than by a leading NOT
        self.retyped: Counter[Term] = Counter()  # given a type of its own by some construction
        self.hashed: Counter[str] = Counter()  # features looked for in root
        self.predicates: Counter[Term] = Counter()  # and the predicates in them
        self.atoms: Counter[Term] = Counter()  # and the words and constants in those
        self.scoped: Counter[Term] = Counter()  # those of word order that have a scope
        self.forms: Counter[Term] = Counter()  # `string` and `sequence`, where they hold a text
        self.texts: Counter[Term] = Counter()  # those texts
        self.adjoining: Counter[Term] = Counter()  # locks that may join two parts without a text

    @property
    def uses_characters(self) -> bool:
        if self.settings.form:
            return self.settings.form == "characters"
        return "string" not in self.predicates and "sequence" in self.forms

    @property
    def regexes(self) -> list[Term]:
        return [text for text in self.texts if type(text) is tuple]

    @cached_property
    def lexicon(self) -> Lexicon:
        with compiling:
            return Lexicon(self.settings, self.uses_characters, self.texts)

    def count_shape(self, survey: Survey, sign: int) -> None:
        for name, key in survey.mentions:
            _count(getattr(self, name), [key], sign)

    def add(self, survey: Survey, cards: list[Card]) -> None:
        """Counts constructions of one shape."""
        for counter, terms in self._lexical(survey):
            for term in terms:
                place = None if type(term) not in (str, Text) else cards[0].shape.blanks.get(term)
                atoms = (
                    [c.atom(term) for c in cards]
                    if place is None
                    else [c.atoms[place] for c in cards]
                )
                if counter is self.texts and "lexicon" in vars(self):
                    for text in [atom for atom in dict.fromkeys(atoms) if atom not in counter]:
                        self.lexicon.add(text)
                counter.update(atoms)
        self._check_lexicon([])

    def remove(self, survey: Survey, card: Card) -> None:
        for counter, terms in self._lexical(survey):
            _count(counter, map(card.atom, terms), -1)
        self._check_lexicon([t for t in map(card.atom, survey.texts) if t not in self.texts])

    def _lexical(self, survey: Survey) -> list[tuple[Counter[Term], Iterable[Term]]]:
        return [
            (self.predicates, survey.predicates),
            (self.atoms, survey.anchors),
            (self.texts, survey.texts),
        ]

    def _check_lexicon(self, gone: list[Term]) -> None:
        lexicon = vars(self).get("lexicon")
        if lexicon and (
            lexicon.characters != self.uses_characters or not all(map(lexicon.remove, gone))
        ):
            del self.lexicon


def _count(counter: Counter[Term], keys: Iterable[Term], sign: int) -> None:
    for key in keys:
        counter[key] += sign
        if not counter[key]:
            del counter[key]
