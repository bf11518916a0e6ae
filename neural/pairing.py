"""Making minimal pairs from real clauses and, where those are too few, from generated ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from random import Random

from neural.clauses import Clause, edited, spell, strength_of, verb_of
from neural.data import SPLITS, MinimalPair
from neural.entries import ArgumentStructure, Violation
from neural.inventory import Inventory
from neural.splits import VerbSplits

TRIES = 60  # draws for a new pair, after which a violation's vocabulary counts as used up


class Pairing:
    def __init__(self, inventory: Inventory, verbs: VerbSplits, random: Random) -> None:
        self._inventory, self._random = inventory, random
        self._usable = {split: verbs.of(split) for split in SPLITS}
        self.pairs: dict[tuple[str, str], MinimalPair] = {}
        self.counts: Counter[tuple[str, str, str]] = Counter()  # by construction, split and source
        self._made: Counter[tuple[str, str, str]] = Counter()  # by entry, violation and split

    def vary(self, entry: ArgumentStructure, clause: Clause, split: str) -> None:
        """A pair for each violation that fits a clause of the corpus."""
        for violation in entry.violations:
            # A repair is only sure to be good with the vocabulary that it was written for.
            if not violation.repair:
                self._add(entry, violation, clause, split, "corpus")

    def generate(self, entries: Sequence[ArgumentStructure], split: str, wanted: int) -> None:
        """Fills up one construction's pairs, so that each violation has its share of `wanted`.

        What a small vocabulary cannot supply for one violation is asked of the others.
        """
        ways = [(entry, v) for entry in entries if entry.vocabulary for v in entry.violations]
        name, share = entries[0].construction, wanted // max(len(ways), 1)

        def made(way: tuple[ArgumentStructure, Violation]) -> int:
            return self._made[way[0].name, way[1].name, split]

        while ways:
            way = entry, violation = min(ways, key=made)
            total = self.counts[name, split, "corpus"] + self.counts[name, split, "generated"]
            if total >= wanted and made(way) >= share:
                return
            usable = self._usable[split]
            clauses = (self._inventory.example(entry, self._random, usable) for _ in range(TRIES))
            if not any(c and self._add(entry, violation, c, split, "generated") for c in clauses):
                ways.remove(way)

    def _add(
        self,
        entry: ArgumentStructure,
        violation: Violation,
        clause: Clause,
        split: str,
        source: str,
    ) -> bool:
        """False if the violation does not fit the clause, or the pair is not new."""
        name, edits, repair = violation
        bad = edited(clause, edits, self._random, self._usable[split])
        good = edited(bad, repair, self._random, self._usable[split]) if bad and repair else clause
        if not good or not bad:
            return False
        texts = spell(good), spell(bad)
        if texts[0] == texts[1] or texts in self.pairs:
            return False
        verbs = [verb_of(good), verb_of(bad)]
        strength = round(min(strength_of(good), strength_of(bad)), 3)
        self.pairs[texts] = MinimalPair(
            entry.construction, *texts, name, verbs, split, source, not repair, strength
        )
        self.counts[entry.construction, split, source] += 1
        self._made[entry.name, name, split] += 1
        return True
