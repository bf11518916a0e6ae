"""The rows of all constructions in one trie, which is built only as far as inputs go into it.

A *state* is a place in the trie with the signatures that have filled the slots so far:

    start --np--> [np] --"and"--> [np "and"] --np--> [np "and" np], where `coord` applies

A step on a signature asks only whether it holds the slot's key, such as `(cat np)`. The combiner
tests all the rest, at the end of a row. Steps are kept, so most of them are one look-up.

Sets of keys are integers, and serve for left-corner filtering (Moore 2000): a row is only started
if what it makes can begin something that is wanted, and only kept if the next word can begin its
next part.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from fcg.categories import CategorialNetwork
from fcg.chart.combiner import Application, Combiner, Filler
from fcg.chart.signatures import HOLE, Signature
from fcg.chart.traits import traits
from fcg.compiler.application import Link
from fcg.compiler.finder import NO_KEY
from fcg.compiler.index import Index
from fcg.compiler.rows import ANY_TEXT, Branches, SlotKey, word_key
from fcg.compiler.shape import Card, Shape
from fcg.compiler.stopwatch import compiling
from fcg.logic import Predicate, Term, Var
from fcg.patterns import Context, Key, Path
from fcg.root import bits
from fcg.search.problem import Problem

Symbol: TypeAlias = Signature | Term  # a unit's signature, or a token's content
Transition: TypeAlias = tuple["State", Link | None]

ALL_KEYS = -1
# Open vocabularies and meanings make new states without end, so past this size they are dropped.
MAX_KEPT = 300_000


class Place:
    """A place in the trie, after `depth` parts of the rows of `cards`."""

    def __init__(
        self, automaton: Automaton, cards: Iterable[Card], depth: int, atom: Term | None = None
    ) -> None:
        self.atom = atom  # that the slot before it asks for
        self.depth = depth
        self.children: dict[Term | SlotKey, Place] = {}
        self.states: dict[tuple[Filler, ...], State] = {}
        self._automaton = automaton
        self._cards = cards

    @cached_property
    def split(self) -> tuple[list[Card], Branches]:
        """The constructions whose rows end here, and the others by their next part."""
        finished, branches, surveys = [], Branches(), self._automaton.index.surveys
        with compiling:
            for card in self._cards:
                outline = surveys[card.shape].outline
                assert outline is not None
                if len(outline.row) == self.depth:
                    finished.append(card)
                else:
                    branches.add(outline, self.depth, (card,))
        return sorted(finished, key=lambda card: card.order), branches

    @cached_property
    def slots(self) -> dict[int, list[SlotKey]]:
        """The slots that may come next, by the numbers of their keys."""
        slots: dict[int, list[SlotKey]] = {}
        for slot in self.split[1].slots:
            slots.setdefault(self._automaton.number(slot[:2]), []).append(slot)
        return slots

    @cached_property
    def wants(self) -> int:
        return sum([1 << number for number in self.slots])

    @cached_property
    def makes(self) -> int:
        """The keys that a unit made from any of these rows may hold."""
        mask = 0
        with compiling:
            for card in self._cards:
                mask |= self._automaton.made_by(card)
        return mask

    def after_word(self, word: Term) -> Place:
        return self.children.get(word) or self._child(word, self.split[1].words[word], None)

    def after_slot(self, slot: SlotKey) -> Place:
        return self.children.get(slot) or self._child(slot, self.split[1].slots[slot], slot[1])

    def _child(self, key: Term | SlotKey, cards: Iterable[Card], atom: Term | None) -> Place:
        return self.children.setdefault(key, Place(self._automaton, cards, self.depth + 1, atom))


class State:
    __slots__ = (
        "applications", "fillers", "finished", "gapped", "place", "steps", "wants", "words",
    )  # fmt: skip

    def __init__(self, place: Place, fillers: tuple[Filler, ...], gapped: bool) -> None:
        self.place = place
        self.fillers = fillers
        self.gapped = gapped
        self.finished, branches = place.split
        self.words = branches.words
        self.wants = place.wants
        self.steps: dict[Symbol, Sequence[Transition]] = {}
        self.applications: list[Application] | None = None if self.finished else []


class Automaton:
    def __init__(
        self, index: Index, categories: CategorialNetwork, earlier: Automaton | None
    ) -> None:
        self.index = index
        self.versions = index.version, categories.version
        self.traits = traits(index)
        self.combiner = Combiner(index, self.traits)
        if earlier and earlier.versions[1] is categories.version and earlier.traits == self.traits:
            self.combiner = earlier.combiner if earlier.combiner.size < MAX_KEPT else self.combiner
        self.size = 0
        self._categories = categories
        self._numbers: dict[Key, int] = {NO_KEY: 0}
        self._held: dict[Signature, int] = {HOLE: ALL_KEYS}
        self._given: dict[Shape, list[tuple[Path, Term]] | None] = {}
        self._made: dict[Card, int] = {}
        self._atoms: dict[Key, int] = {}
        self._begun: dict[int, int] = {ALL_KEYS: ALL_KEYS}
        root = Place(self, (), 0)
        root.split = [], index.rows.first
        self.start = State(root, (), False)

    @classmethod
    def of(cls, problem: Problem) -> Automaton:
        """The grammar's automaton, which lasts until the grammar changes."""
        index, categories, backend = problem.index, problem.categories, problem.context.backend
        kept = index.automata.get(key := (backend, categories.floor))
        earlier = kept if isinstance(kept, Automaton) else None
        unchanged = earlier and earlier.versions == (index.version, categories.version)
        if earlier and unchanged and max(earlier.size, earlier.combiner.size) < MAX_KEPT:
            return earlier
        with compiling:
            index.automata[key] = automaton = cls(index, categories, earlier)
        return automaton

    def step(self, state: State, symbol: Symbol, context: Context) -> Sequence[Transition]:
        """Works out the transitions on a symbol. Hot loops look in `state.steps` first."""
        place, branches = state.place, state.place.split[1]
        steps: list[Transition] = []
        if type(symbol) is not Signature:
            own = word_key(symbol)
            for key, filler in ((own, None if own is symbol else symbol), (ANY_TEXT, symbol)):
                if key in branches.words:
                    steps.append((self._state(place.after_word(key), state, filler), None))
        elif not (state.gapped and symbol.gapped):
            slots = [
                s for n in bits(state.wants & self.held_by(symbol, context)) for s in place.slots[n]
            ]
            # The keys were numbered as earlier inputs met them, which must not show in the order.
            for slot in sorted(slots, key=repr) if len(slots) > 1 else slots:
                seen, link = self.combiner.project(symbol, slot)
                steps.append((self._state(place.after_slot(slot), state, seen), link))
        self.size += 1
        return state.steps.setdefault(symbol, steps)

    def _state(self, place: Place, before: State, filler: Filler) -> State:
        fillers = (*before.fillers, filler)
        if fillers not in place.states:
            gapped = before.gapped or (type(filler) is Signature and filler.gapped)
            place.states.setdefault(fillers, State(place, fillers, gapped))
        return place.states[fillers]

    def steps(self, state: State, symbol: Symbol, context: Context) -> Sequence[Transition]:
        known = state.steps.get(symbol)
        return self.step(state, symbol, context) if known is None else known

    def apply(
        self,
        card: Card,
        fillers: tuple[Filler, ...],
        context: Context,
        terms: tuple[Predicate, ...] | None = None,
    ) -> list[Application]:
        return self.combiner.applications(card, fillers, terms, context, self._still_applies)

    def applications(self, state: State, context: Context) -> list[Application]:
        """Of all the rows that end in a state."""
        if state.applications is None:
            state.applications = [
                found
                for card in state.finished
                for found in self.apply(card, state.fillers, context)
            ]
        return state.applications

    def _still_applies(self, signature: Signature, context: Context) -> bool:
        return any(
            self.combiner.applications(card, state.fillers, (), context, None)
            for state, _ in self.steps(self.start, signature, context)
            for card in state.finished
        )

    def number(self, key: Key) -> int:
        """The place of a key's bit in a set of keys."""
        return self._numbers.setdefault(key, len(self._numbers))

    def held_by(self, signature: Signature, context: Context) -> int:
        """The keys that a unit holds, or may come to hold."""
        if (mask := self._held.get(signature)) is None:
            mask = 1
            for path in self.traits.keyed:
                atoms = signature.atoms(path, context.linked)
                for atom in atoms or ():
                    mask |= self._matching((path, atom))
                mask |= ALL_KEYS if atoms is None else 0
            self._held[signature] = mask
        return mask

    def made_by(self, card: Card) -> int:
        """The keys that the unit which a construction makes may hold."""
        if (mask := self._made.get(card)) is None:
            if card.shape not in self._given:
                self._given[card.shape] = self._keys_given(card.shape)
            given = self._given[card.shape]
            mask = ALL_KEYS if given is None else 1
            for path, atom in given or ():
                mask |= self._matching((path, card.atom(atom)))
            self._made[card] = mask
        return mask

    def _keys_given(self, shape: Shape) -> list[tuple[Path, Term]] | None:
        """None if it is not written in the construction what keys its unit holds."""
        outline, keyed = self.index.surveys[shape].outline, self.traits.keyed
        if (
            outline is None
            or outline.refines
            or any(n in self._categories for p in keyed for n in p[1:])
        ):
            return None
        starts: set[Path] = {path[: i + 1] for path in keyed for i in range(len(path))}
        if any(type(atom) is Var and path in starts for path, atom in outline.gives):
            return None
        return [key for key in outline.gives if key[0] in keyed]

    def _matching(self, key: Key) -> int:
        """An atom in a feature, with the categories that match it."""
        if (mask := self._atoms.get(key)) is None:
            others = self._categories.matches(self.index.settings.linking, key[1])
            numbers = {self.number((key[0], atom)) for atom in (key[1], *others)}
            mask = self._atoms[key] = sum([1 << number for number in numbers])
        return mask

    def begins(self, place: Place) -> int:
        """The keys of every phrase that can start with one of the rows through a place."""
        if (mask := self._begun.get(place.makes)) is None:
            root, mask, done = self.start.place, place.makes, 0
            while mask != ALL_KEYS and (new := mask & root.wants & ~done):
                done |= new
                for slot in [slot for number in bits(new) for slot in root.slots[number]]:
                    mask |= root.after_slot(slot).makes
            self._begun[place.makes] = mask
        return mask
