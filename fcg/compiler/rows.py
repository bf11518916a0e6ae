"""The constructions that build phrases, filed by how their rows start, and those that build none.

`the-cxn` is filed under the word "the", and `noun-phrase-cxn` under the slot `(cat determiner)`.
These are the first branches of the chart's trie (`fcg.chart.automaton`). A construction without an
outline is filed by its anchors, so that it keeps the chart only from inputs that it may apply to.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

from fcg.compiler.outline import Outline, RowWord, Slot
from fcg.compiler.shape import Card
from fcg.compiler.survey import Survey
from fcg.construction import Direction
from fcg.logic import Term, Text, Var
from fcg.patterns import Path
from fcg.root import Root

Cards: TypeAlias = dict[Card, None]
# A slot without its role: the key's feature and atom, what is read, and whether the key is plain.
SlotKey: TypeAlias = tuple[Path, Term | None, tuple[str, ...] | None, bool]
ANY_TEXT = Var("text")


def word_key(content: Term) -> Term:
    """What a word is filed under. A regular expression is filed without the text that it gives."""
    if type(content) is tuple:
        return content[1], len(content)
    return content if type(content) is Text else ANY_TEXT


def slot_key(outline: Outline, slot: Slot, card: Card) -> SlotKey:
    """A refinement keeps all that its unit holds, so it reads everything."""
    return slot.key[0], card.atom(slot.key[1]), None if outline.refines else slot.reads, slot.plain


class Branches:
    """Constructions by one part of their rows."""

    def __init__(self) -> None:
        self.words: dict[Term, Cards] = {}
        self.slots: dict[SlotKey, Cards] = {}

    def add(self, outline: Outline, place: int, cards: Iterable[Card]) -> None:
        for card in cards:
            table, key = self._filing(outline, outline.row[place], card)
            if key in table:
                table[key][card] = None
            else:
                table[key] = {card: None}

    def remove(self, outline: Outline, place: int, card: Card) -> None:
        table, key = self._filing(outline, outline.row[place], card)
        del table[key][card]
        if not table[key]:
            del table[key]

    def _filing(
        self, outline: Outline, part: Slot | RowWord, card: Card
    ) -> tuple[dict[Any, Cards], Term | SlotKey]:
        if isinstance(part, RowWord):
            return self.words, word_key(card.atom(part.content))
        return self.slots, slot_key(outline, part, card)


class Rows:
    def __init__(self, direction: Direction) -> None:
        # In formulation only those that take one unit and nothing else are filed here.
        self.first = Branches()
        self._forward = direction is Direction.COMPREHENSION
        # Those without an outline, by the first of their anchors.
        self._others: dict[Term | None, dict[Card, list[Term]]] = {}

    def add(self, survey: Survey, cards: list[Card]) -> None:
        if survey.outline is None:
            for card in cards:
                anchors = [card.atom(anchor) for anchor in (*survey.anchors, *survey.pairs)]
                self._others.setdefault(anchors[0] if anchors else None, {})[card] = anchors
        elif self._is_filed(survey):
            self.first.add(survey.outline, 0, cards)

    def remove(self, survey: Survey, card: Card) -> None:
        if survey.outline is None:
            key = card.atom(next(iter(survey.anchors), None))
            del self._others[key][card]
            if not self._others[key]:
                del self._others[key]
        elif self._is_filed(survey):
            self.first.remove(survey.outline, 0, card)

    def _is_filed(self, survey: Survey) -> bool:
        return self._forward or (len(survey.plan.searched) == 1 and not survey.plan.facts)

    def obstacle(self, atoms: Collection[Term], root: Root) -> Card | None:
        """A construction without an outline, of which all the anchors are in the input."""
        for key in filter(self._others.__contains__, (None, *atoms)):
            for card, anchors in self._others[key].items():
                if all(x in (root.pairs if type(x) is tuple else atoms) for x in anchors):
                    return card
        return None
