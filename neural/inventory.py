"""The bridge to the engine: a grammar finds frames in trees, and formulates examples of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random
from typing import Any, cast

from dsl.trees import Tree, text_of
from fcg import Grammar, GrammarError, InputError
from neural.clauses import Clause, Piece, filled, spell
from neural.english import lemmatised, penn_tag
from neural.entries import Entry, Filler, is_word_class, plain, read_entries

MAX_WORDS = 500
_DONE = ["no-applicable-cxns"]


@dataclass(frozen=True)
class Frame:
    """One use of a construction. Positions count the tree's words from 0."""

    entry: Entry
    tree: Tree
    heads: dict[str, int]  # of the slots that are filled

    @property
    def construction(self) -> str:
        return self.entry.construction

    @property
    def verb(self) -> int:
        return self.heads["verb"]

    @property
    def roles(self) -> dict[str, str]:
        slots = self._slots([*self.entry.roles, "verb"])
        return {
            role: text_of(w for w, slot in zip(self.tree, slots, strict=True) if slot == role)
            for role in self.entry.roles
            if role in self.heads
        }

    def __str__(self) -> str:
        roles = ", ".join(f"{role}: {text}" for role, text in self.roles.items())
        return f"{self.entry.frame.upper()} {self.tree[self.verb].lemma}({roles})"

    def _slots(self, names: Iterable[str]) -> list[str | None]:
        """Each word belongs to the nearest slot above it, but the verb's slot is the verb alone."""
        heads = {self.heads[name]: name for name in names if name in self.heads}
        slots = []
        for start in range(len(self.tree)):
            at, seen = start, set()
            while at >= 0 and at not in heads and at not in seen:
                seen.add(at)
                at = self.tree[at].head
            slots.append(None if at == self.verb != start else heads.get(at))
        return slots

    def clause(self) -> Clause | None:
        """The sentence in pieces, if its slots are whole and in the order that edits assume."""
        clause, slots = [], self._slots(self.heads)
        for slot, run in groupby(range(len(slots)), slots.__getitem__):
            places = list(run)
            words = [self.tree[i] for i in places]
            head = self.tree[self.heads[slot]] if slot else words[0]
            tag = penn_tag(head) if slot == "verb" else ""
            bound = self._joined(places[0]) or self._joined(places[-1] + 1)
            clause.append(Piece(slot, text_of(words), head.lemma, tag, words[-1].space, bound))
        # The pieces do not add up to the sentence if a slot ends inside a token such as "zum".
        if spell(clause) != spell([Piece(None, text_of(self.tree))]):
            return None
        order = [piece.slot for piece in clause if piece.slot]
        return clause if order == [s for s in self.entry.slots if s in self.heads] else None

    def _joined(self, at: int) -> bool:
        """Whether this word is written in one with the word before it."""
        both = self.tree[at - 1 : at + 1] if at else []
        return len(both) == 2 and not both[0].space and all(w.upos != "punct" for w in both)


class Inventory:
    """The constructions of a grammar that a language model can be taught."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.entries = read_entries(grammar)
        self.constructions = {n: e for n, e in self.entries.items() if e.construction == n}
        # Variants share their frame, so each entry formulates in a grammar of its own.
        self._speakers = {
            name: Grammar(name, [grammar[name]], grammar.settings) for name in self.entries
        }

    def frames(self, tree: Tree) -> list[Frame]:
        if len(tree) > MAX_WORDS:
            raise InputError(f"a sentence may have {MAX_WORDS} words at most, not {len(tree)}")
        tree = lemmatised(tree)
        names = {f"word-{i}": i for i in range(len(tree))}
        units: dict[str, dict[str, Any]] = {
            name: {"lemma": w.lemma, "upos": w.upos, "relation": w.relation, "dependents": []}
            for name, w in zip(names, tree, strict=True)
        }
        for name, word in zip(names, tree, strict=True):
            if word.head >= 0:
                units[f"word-{word.head}"]["dependents"].append((word.relation, name))
        result = self.grammar.comprehend(units, goals=_DONE)
        if not result or result.node is None:
            raise GrammarError(f"the grammar does not come to an end on: {text_of(tree)}")
        structure, frames = result.node.structure, []
        for name in names:
            if "slots" in structure.units[name]:
                unit: Any = structure.unit(name)
                heads = {slot: names[word] for slot, word in unit["slots"] if word in names}
                frames.append(Frame(self.entries[unit["construction"]], tree, heads))
        return frames

    def example(self, entry: Entry, random: Random, usable: Callable[[str], bool]) -> Clause | None:
        """A clause from one of the entry's scenes, unless that has no usable verb."""
        fillers: dict[str, Filler] = {}
        for slots, rows in random.choice(entry.vocabulary):
            if "verb" in slots:
                rows = [row for row in rows if usable(plain(row[slots.index("verb")]).lower())]
            if not rows:
                return None
            fillers.update(zip(slots, random.choice(rows), strict=True))
        return self.formulate(entry, fillers)

    def formulate(self, entry: Entry, fillers: dict[str, Filler]) -> Clause:
        """The engine expresses the frame, which orders the slots and supplies the fixed words."""
        meaning = [(entry.frame, "verb"), *((role, "verb", role) for role in entry.roles)]
        position = self.grammar[entry.name].position
        result = self._speakers[entry.name].formulate(meaning, goals=["no-input-in-root"])
        if not result or result.node is None:
            raise GrammarError(f"{entry.name} cannot formulate its own frame", position)
        structure, clause = result.node.structure, []
        for slot, name in cast(Any, structure.unit("verb")["slots"]):
            fixed = structure.unit(name).get("lemma") if name in structure.units else None
            if slot not in fillers and (
                type(fixed) is not str or is_word_class(self.grammar, fixed)
            ):
                message = f"{entry.name}: a scene in its :vocabulary has nothing for {slot}"
                raise GrammarError(message, position)
            piece = Piece(slot, "", tag="VBD" * (slot == "verb"))
            clause.append(filled(piece, fillers.get(slot) or str(fixed)))
        clause[-1] = replace(clause[-1], space=False)
        return [*clause, Piece(None, ".")]
