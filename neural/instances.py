"""One use of a construction in a tree: its roles, and the clause that pairs are made from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from dsl.treebanks.trees import DependencyTree, text_of
from neural.clauses import Clause, ClausePart, spell, with_stop
from neural.english import penn_tag
from neural.entries import ArgumentStructure

# A verb with a subject and one of these relations heads a clause that can stand alone.
_FREE = ("root", "conj", "parataxis", "advcl", "ccomp")
# That clause leaves these dependents behind.
_DETACHED = ("conj", "cc", "parataxis", "advcl", "mark", "discourse", "vocative", "list", "punct")
_FINITE = ("VBD", "VBP", "VBZ")


@dataclass(frozen=True)
class Instance:
    """One use of a construction. Positions count the tree's words from 0."""

    entry: ArgumentStructure
    tree: DependencyTree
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

    def extent(self) -> list[int]:
        """The words of the verb's own clause if that can stand alone, and otherwise all of them.

        Of "Because it rained, she took the bus and read", that leaves "she took the bus". A
        question, or a sentence with "when", "how" or the like, stays whole: that word may belong
        to the clause, though it stands outside it.
        """
        tree, everything = self.tree, list(range(len(self.tree)))
        below = [at for at in everything if tree[at].head == self.verb]
        kinds = {at: tree[at].relation.partition("-")[0] for at in below}
        verbs = [tree[self.verb], *(tree[at] for at in below if kinds[at] == "aux")]
        if (
            tree[self.verb].relation not in _FREE
            or "nsubj" not in kinds.values()
            or not any(verb.xpos == "MD" or penn_tag(verb) in _FINITE for verb in verbs)
            or any(word.form == "?" or word.xpos == "WRB" for word in tree)
        ):
            return everything
        kept = {at for at in below if kinds[at] not in _DETACHED or at in self.heads.values()}
        while more := {at for at in everything if tree[at].head in kept} - kept:
            kept |= more
        return sorted({self.verb, *kept})

    def clause(self) -> Clause | None:
        """The extent in parts, if its slots are whole and in the order that edits assume."""
        clause, slots, extent = [], self._slots(self.heads), self.extent()
        # A word that has lost the comma after it needs that comma's space.
        tree = {
            at: word if at + 1 in extent else replace(word, space=True)
            for at, word in enumerate(self.tree)
        }
        for slot, run in groupby(extent, slots.__getitem__):
            places = list(run)
            words = [tree[at] for at in places]
            head = tree[self.heads[slot]] if slot else words[0]
            tag = penn_tag(head) if slot == "verb" else ""
            bound = self._joined(places[0]) or self._joined(places[-1] + 1)
            clause.append(ClausePart(slot, text_of(words), head.lemma, tag, words[-1].space, bound))
        # The parts do not add up to the text if a slot ends inside a token such as "zum".
        if spell(clause) != spell([ClausePart(None, text_of(tree[at] for at in extent))]):
            return None
        order = [part.slot for part in clause if part.slot]
        if order != [slot for slot in self.entry.slots if slot in self.heads]:
            return None
        whole = len(extent) == len(tree) or tree[extent[-1]].form in (".", "!")
        return clause if whole else with_stop(clause)

    def _joined(self, at: int) -> bool:
        """Whether this word is written in one with the word before it."""
        both = self.tree[at - 1 : at + 1] if at else []
        return len(both) == 2 and not both[0].space and all(w.upos != "punct" for w in both)
