"""Which constructions can matter to an input, read off their locks.

The words, pairs of words and predicates that a construction needs in root are its *anchors*. It is
filed under the one that the fewest others have so far, and is not even compiled until an input has
them all. A construction without anchors is filed under an atom for each of its units.

    dog-cxn            anchor "dog" in comprehension; `dog` and `one` in formulation
    how-many-cxn       anchors "how", "many", and the pair of the two
    noun-phrase-cxn    no anchor: a unit with (cat determiner) or (cat noun) triggers it
"""

from __future__ import annotations

import threading
from collections.abc import Collection, Hashable, Iterable
from typing import Protocol, TypeAlias

from fcg.categories import CategorialNetwork, Linking
from fcg.compiler.family import Family, Rule, Trigger, kinship
from fcg.compiler.finder import NO_KEY, keys
from fcg.compiler.plan import Role
from fcg.compiler.shape import Card, Shape
from fcg.compiler.stopwatch import compiling
from fcg.compiler.survey import Survey
from fcg.compiler.vocabulary import Vocabulary
from fcg.construction import Direction
from fcg.logic import Term
from fcg.patterns import Key, Path
from fcg.root import Root
from fcg.settings import Settings

Triggers: TypeAlias = dict[Path, dict[Term | None, dict[Trigger, None]]]

# A unit is filed under the first atom in its lock, unless this many already are.
CROWDED = 16


def input_atoms(root: Root, categories: CategorialNetwork, linking: Linking) -> dict[Term, None]:
    """The atoms that an input has, with the categories that they match."""
    atoms = root.atoms
    if categories:
        return {**atoms, **{x: None for atom in atoms for x in categories.matches(linking, atom)}}
    return atoms


class Catalogue(Protocol):
    """What `Anchors` asks of the `Index` that it is part of."""

    direction: Direction
    settings: Settings
    surveys: dict[Shape, Survey]
    vocabulary: Vocabulary

    def rule(self, card: Card) -> Rule: ...
    def stages_of(self, card: Card) -> tuple[int, ...]: ...


class _Bucket:
    """What is filed under one anchor: the cards not yet compiled, and the families of the rest."""

    __slots__ = ("families", "pending", "size")

    def __init__(self) -> None:
        self.pending: dict[Card, frozenset[Term]] = {}  # each with its anchors
        self.families: dict[Family, int] = {}
        self.size = 0


class Anchors:
    def __init__(self, index: Catalogue, cards: Iterable[Card]) -> None:
        self.triggers: Triggers = {}  # of the families without an anchor
        self.unconditional: dict[Family, None] = {}  # those of them that search no unit
        self.using_input: dict[Family, None] = {}  # those that may consume input, or add to it
        self._index = index
        self._keys: dict[Card, Term | None] = {}
        self._buckets: dict[Term | None, _Bucket] = {None: _Bucket()}
        self._arguments: dict[Term, dict[Term, None]] = {}  # by predicate, the anchors in it
        self._families: dict[Hashable, Family] = {}
        self._lock = threading.Lock()
        for card in cards:
            self.add(card)

    def add(self, card: Card) -> None:
        survey = self._index.surveys[card.shape]
        anchors: dict[Term, Term | None] = {card.atom(pair): "string" for pair in survey.pairs}
        anchors.update({card.atom(x): card.atom(name) for x, name in survey.anchors.items()})
        self._keys[card] = key = min(anchors, key=self._load, default=None)
        if key is not None and (predicate := anchors[key]) is not None:
            self._arguments.setdefault(predicate, {})[key] = None
        if key not in self._buckets:
            self._buckets[key] = _Bucket()
        self._buckets[key].pending[card] = frozenset(anchors)
        self._buckets[key].size += 1

    def remove(self, card: Card) -> None:
        key = self._keys.pop(card)
        bucket = self._buckets[key]
        bucket.size -= 1
        if key is not None and not bucket.size:
            del self._buckets[key]
        if bucket.pending.pop(card, None) is not None:
            return
        rule = self._index.rule(card)
        family = rule.family
        assert family is not None
        bucket.families[family] -= 1
        if not bucket.families[family]:
            del bucket.families[family]
        family.rules.remove(rule)
        if family.rules:
            family.sort()
        else:
            self._dissolve(family)

    def select(self, root: Root, categories: CategorialNetwork) -> Collection[Family]:
        """The anchored families whose anchors are all in the input."""
        atoms, ground = input_atoms(root, categories, self._index.settings.linking), root.ground
        if not ground:  # a variable in the input may become any argument
            atoms = {**atoms, **{x: None for a in atoms for x in self._arguments.get(a, ())}}
        atoms = {**atoms, **root.pairs} if "form" in root.facts else atoms
        there = atoms.keys()
        buckets = [*filter(None, map(self._buckets.get, atoms))]
        for bucket in (self._buckets[None], *buckets):
            if bucket.pending and any(not ground or there >= a for a in [*bucket.pending.values()]):
                self._open(bucket, there if ground else None)
        return {
            family: None
            for bucket in buckets
            for family in bucket.families
            if not ground or there >= family.anchors
        }

    def _load(self, key: Term) -> int:
        return self._buckets[key].size if key in self._buckets else 0

    def _open(self, bucket: _Bucket, there: Collection[Term] | None) -> None:
        """Compiles the cards whose anchors are all `there`, or every card if that is None.

        Other threads may be reading, so nothing is changed in place. The families stay in the order
        of definition, whatever the earlier inputs were.
        """
        with self._lock, compiling:
            families, pending = dict(bucket.families), {}
            for card, anchors in bucket.pending.items():
                if there is None or all(anchor in there for anchor in anchors):
                    family = self._compile(card, anchors)
                    families[family] = families.get(family, 0) + 1
                else:
                    pending[card] = anchors
            bucket.families = dict(sorted(families.items(), key=lambda item: item[0].first))
            bucket.pending = pending

    def _compile(self, card: Card, anchors: frozenset[Term]) -> Family:
        index, rule = self._index, self._index.rule(card)
        plan = rule.plan
        kin = card.name if index.direction.output in index.vocabulary.features else kinship(plan)
        family = self._families.get(kin)
        if family is None:
            family = self._families[kin] = Family(rule, kin, index.stages_of(card), anchors)
            family.triggers = [Trigger(family, r.index, self._key(r)) for r in plan.searched]
            for trigger, other in zip(
                family.triggers, family.triggers[1:] + family.triggers[:1], strict=True
            ):
                trigger.partner = other.key
            if not plan.searched:
                family.triggers = [Trigger(family, None, NO_KEY)]
                if not anchors:
                    self.unconditional[family] = None
            elif not anchors:
                watch(self.triggers, family)
            if not anchors and (plan.consumes or plan.merges_input):
                self.using_input[family] = None
        rule.family = family
        family.rules = [*family.rules, rule]
        family.sort()
        return family

    def _dissolve(self, family: Family) -> None:
        del self._families[family.kin]
        self.unconditional.pop(family, None)
        self.using_input.pop(family, None)
        for trigger in family.triggers if family.plan.searched and not family.anchors else ():
            path, atom = trigger.key
            del self.triggers[path][atom][trigger]
            if not self.triggers[path][atom]:
                del self.triggers[path][atom]

    def _key(self, role: Role) -> Key:
        def crowd(key: Key) -> int:
            return max(CROWDED, len(self.triggers.get(key[0], {}).get(key[1], ())))

        return min(keys(role), key=crowd, default=NO_KEY)


def watch(triggers: Triggers, family: Family) -> None:
    """Files a family's triggers under their keys."""
    for trigger in family.triggers:
        path, atom = trigger.key
        if path not in triggers:
            triggers[path] = {}
        if atom in triggers[path]:
            triggers[path][atom][trigger] = None
        else:
            triggers[path][atom] = {trigger: None}
