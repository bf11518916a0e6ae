"""Analogy: what is known of one kind of question is carried over to the others.

A run is a row of adjacent slots that feed a chain of commuting steps, and a frame is what stands
around it. Any frame may hold a run of any length that has been seen.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from fcg.logic import rename
from games.paper import chains
from games.paper.constructions import Pattern, Shape, slot
from games.paper.inventory import Inventory
from irl.trees import Tree, replaced


class Run(NamedTuple):
    pattern: Pattern
    chain: chains.Chain
    slots: range
    frame: tuple[Shape, Shape, Shape]  # what is before it, one of its slots, and what is after it

    def program(self, length: int) -> Tree:
        """The program for a run of another length."""
        slots, chain = self.slots, self.chain
        later = range(slots.stop, len(self.pattern.slots))
        moved = {slot(i): slot(i + length - len(slots)) for i in later}
        outer = rename(replaced(self.pattern.program, chain.tree(), ()), moved)
        return replaced(outer, (), chain.tree(map(slot, range(slots.start, slots.start + length))))


def _runs(inventory: Inventory, among: Iterable[Pattern]) -> Iterator[Run]:
    for pattern in among:
        chain, shape = pattern.chain, pattern.shape
        if chain and inventory.commutes(chain.primitive):
            run = [i for i, variable in enumerate(pattern.slots) if variable in chain.arguments]
            if len(run) == len(chain.arguments):
                start, end = pattern.places[run[0]], pattern.places[run[-1]] + 1
                if end - start == len(run) and len(set(shape[start:end])) == 1:
                    frame = shape[:start], shape[start : start + 1], shape[end:]
                    yield Run(pattern, chain, range(run[0], run[-1] + 1), frame)


def pool_evidence(inventory: Inventory) -> None:
    """Patterns that differ only in the length of their run vouch for each other."""
    alike: dict[Hashable, list[Pattern]] = {}
    for run in _runs(inventory, [p for p in inventory.patterns.values() if not p.trusted]):
        alike.setdefault((run.frame, run.program(0)), []).append(run.pattern)
    for group in alike.values():
        if (total := sum(pattern.evidence for pattern in group)) >= group[0].price:
            for pattern in group:
                pattern.evidence = total


def patterns(inventory: Inventory) -> dict[Shape, Tree]:
    """Each frame that has been heard, with each length of run that has."""
    heard = [
        run for run in _runs(inventory, inventory.trusted()) if inventory.is_attested(run.pattern)
    ]
    lengths = sorted({(run.chain.primitive, len(run.slots)) for run in heard})
    found = {}
    for (before, filler, after), run in {run.frame: run for run in heard}.items():
        for primitive, length in lengths:
            if primitive == run.chain.primitive:
                found[before + filler * length + after] = run.program(length)
    return found


def guess_links(inventory: Inventory) -> None:
    """Links a word to a slot if it has been heard in that frame, and at that place of a run.

    The frame vouches for agreement, and the place for word order. Such a link has the weight 0.
    """
    categories = inventory.grammar.categories
    heard: dict[Hashable, dict[str, None]] = {}
    slots = []
    for pattern, _, run, frame in _runs(inventory, inventory.trusted()):
        for i, category in enumerate(pattern.categories):
            outside = (frame, i if i < run.start else i - len(run))
            keys = (frame, (len(run), i - run.start)) if i in run else (outside, outside)
            slots.append((category, *keys))
            attested = {w: None for w, weight in categories.neighbours(category).items() if weight}
            for key in keys:
                heard.setdefault(key, {}).update(attested)
    for category, one, other in slots:
        known = categories.neighbours(category)
        for word in [w for w, weight in known.items() if not weight]:
            if word not in heard[one] or word not in heard[other]:
                categories.unlink(category, word)  # the pattern that vouched for it is gone
        for word in heard[one]:
            if (
                word not in known
                and word in heard[other]
                and category not in inventory.by_category[word].refused
            ):
                categories.link(category, word, 0.0)
