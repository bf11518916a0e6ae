"""Which constructions can matter to an input, in one direction, read off their locks.

A construction that needs some word or predicate in root is filed under it, its *anchor*, and is
not even compiled until an input has it. The rest are filed under an atom that each of their units
must hold. Adding, removing and rescoring touch only the construction's own entries.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any, TypeAlias

from fcg.categories import CategorialNetwork
from fcg.compiler.family import Family, Rule, Trigger, kinship
from fcg.compiler.finder import NO_KEY, keys
from fcg.compiler.plan import Plan, Role
from fcg.construction import Construction, Direction
from fcg.logic import Term, Text, Var
from fcg.patterns import Key, is_negation
from fcg.root import LOOSE, Root
from fcg.scope import is_scoped
from fcg.settings import ESSENTIAL_FEATURE_TYPES, Settings

Triggers: TypeAlias = dict[tuple[str, ...], dict[Term, dict[Trigger, None]]]

# A unit is filed under the first atom in its lock, unless this many already are.
CROWDED = 16


class Vocabulary:
    """What the locks mention, counted so that a construction can be taken out again."""

    def __init__(self) -> None:
        self.features: Counter[Term] = Counter()  # tested in units, in any way
        self.read: Counter[Term] = Counter()  # tested other than by a leading NOT
        self.retyped: Counter[Term] = Counter()
        self.hashed: Counter[Term] = Counter()  # features looked for in root
        self.predicates: Counter[Term] = Counter()  # and the predicates in them
        self.atoms: Counter[Term] = Counter()  # and the words and constants in those
        self.scoped: Counter[Term] = Counter()  # those of word order that have a scope
        self.irregular: Counter[Term] = Counter()  # words that tokenising would fold or split
        self.sequences: Counter[Term] = Counter()  # literal character sequences
        self.lengths: Counter[Term] = Counter()
        self.wildcards: Counter[Term] = Counter()  # regular expressions, and None for a variable


class _Entry:
    __slots__ = ("anchors", "cxn", "family", "key", "kin", "order")

    def __init__(self, cxn: Construction, order: int, anchors: frozenset[Term], key: Term) -> None:
        self.cxn = cxn
        self.order = order
        self.anchors = anchors
        self.key = key
        self.family: Family | None = None
        self.kin: Hashable = None


class _Bucket:
    __slots__ = ("families", "pending")

    def __init__(self) -> None:
        self.pending: dict[str, _Entry] = {}
        self.families: dict[Family, int] = {}


class Index:
    def __init__(self, direction: Direction, settings: Settings) -> None:
        self.direction = direction
        self.settings = settings
        self.types = {**ESSENTIAL_FEATURE_TYPES, **settings.feature_types}
        self.vocabulary = Vocabulary()
        self.triggers: Triggers = {}  # of the families without an anchor
        self.unconditional: dict[Family, None] = {}  # those of them that search no unit
        self.using_input: dict[Family, None] = {}  # those that may consume input, or add to it
        self._entries: dict[str, _Entry] = {}
        self._buckets: dict[Term, _Bucket] = {None: _Bucket()}
        self._arguments: dict[Term, dict[Term, None]] = {}  # by predicate, the anchors in it
        self._families: dict[Hashable, Family] = {}
        self._lock = threading.Lock()
        forward = direction is Direction.COMPREHENSION
        order = settings.comprehension_order if forward else settings.formulation_order
        self._stages = {name: i for i, name in enumerate(order)}

    def add(self, cxn: Construction, order: int) -> None:
        if not self._stages_of(cxn):
            return
        output_was_read = self.direction.output in self.vocabulary.features
        anchors = self._survey(cxn, 1)
        key = min(anchors, key=self._load, default=None)
        if anchors.get(key) is not None:
            self._arguments.setdefault(anchors[key], {})[key] = None
        self._entries[cxn.name] = _Entry(cxn, order, frozenset(anchors), key)
        self._file(self._entries[cxn.name])
        if not output_was_read and self.direction.output in self.vocabulary.features:
            for entry in self._entries.values():  # the output now matters, so families break up
                self._unfile(entry)
                self._file(entry)

    def remove(self, name: str) -> None:
        if entry := self._entries.pop(name, None):
            self._survey(entry.cxn, -1)
            self._unfile(entry)

    def rescore(self, cxn: Construction) -> None:
        if entry := self._entries.get(cxn.name):
            entry.cxn = cxn
            if entry.family:
                next(r for r in entry.family.rules if r.order == entry.order).plan.cxn = cxn
                entry.family.sort(self.settings)

    def prepare(self) -> None:
        """Compiles what every input needs: the constructions without an anchor."""
        self._open(self._buckets[None])

    def select(self, root: Root, categories: CategorialNetwork) -> Collection[Family]:
        """The anchored families whose anchors are all in the input."""
        self.prepare()
        atoms, buckets = root.atoms, self._buckets
        if categories:
            linking = self.settings.linking
            atoms = {**atoms, **{x: None for a in atoms for x in categories.matches(linking, a)}}
        if not root.ground:  # a variable in the input may become any argument
            atoms = {**atoms, **{x: None for a in atoms for x in self._arguments.get(a, ())}}
        present, ground = atoms.keys(), root.ground
        return {
            family: None
            for bucket in filter(None, map(buckets.get, atoms))
            for family in (self._open(bucket) if bucket.pending else bucket.families)
            if not ground or present >= family.anchors
        }

    def _stages_of(self, cxn: Construction) -> tuple[int, ...]:
        if self.settings.sets == "ignored":
            return (0,)
        return tuple(sorted(self._stages[name] for name in cxn.sets if name in self._stages))

    def _load(self, key: Term) -> int:
        bucket = self._buckets.get(key)
        return len(bucket.pending) + sum(bucket.families.values()) if bucket else 0

    def _survey(self, cxn: Construction, sign: int) -> dict[Term, Term]:
        """Counts what the locks mention. Returns each anchor with the predicate that it is in."""
        words, anchors = self.vocabulary, {}
        mentions: list[tuple[Counter[Term], Term]] = [(words.retyped, f) for f in cxn.feature_types]
        for unit in cxn.conditional:
            for side, lock in enumerate(unit.locks(self.direction)):
                for feature in lock:
                    hashed = feature[0] == "hash" and len(feature) > 2
                    if not hashed:
                        mentions += self._unit_mentions(feature)
                    if side or not (
                        hashed or (unit.name, feature[0]) == ("root", self.direction.input)
                    ):
                        continue
                    mentions.append((words.hashed, feature[-2]))
                    for predicate, needed in _predicates(feature[-1]):
                        mentions += self._root_mentions(predicate)
                        if needed and not is_scoped(predicate):
                            anchors.update(self._anchors(predicate))
        mentions += [(words.atoms, atom) for atom in anchors]
        for counter, key in mentions:
            counter[key] += sign
            if not counter[key]:
                del counter[key]
        return anchors

    def _unit_mentions(self, feature: Term) -> list[tuple[Counter[Term], Term]]:
        words = self.vocabulary
        if feature[0] == "not":
            return [(words.features, excluded[0]) for excluded in feature[1:]]
        if len(feature) == 2 and is_negation(feature[1]):
            return [(words.features, feature[0])]
        return [(words.features, feature[0]), (words.read, feature[0])]

    def _root_mentions(self, predicate: Term) -> list[tuple[Counter[Term], Term]]:
        words = self.vocabulary
        mentions = [(words.scoped if is_scoped(predicate) else words.predicates, predicate[0])]
        if predicate[0] == "string" and type(predicate[-1]) is Text:
            word, settings = predicate[-1].value, self.settings
            if (settings.fold_case and word != word.lower()) or (
                len(word) > 1 and any(mark in word for mark in settings.punctuation)
            ):
                mentions.append((words.irregular, word))
        if predicate[0] == "sequence" and len(predicate) == 4:
            text = predicate[1]
            if type(text) is Text:
                mentions += [(words.sequences, text), (words.lengths, len(text.value))]
            elif type(text) is Var:
                mentions.append((words.wildcards, None))
            elif type(text) is tuple and len(text) > 1 and text[0] == "regex":
                mentions.append((words.wildcards, (text[1], len(text))))
        return mentions

    def _anchors(self, predicate: Term) -> dict[Term, Term]:
        name = predicate[0]
        if type(name) is not str:
            return {}
        anchors: dict[Term, Term] = {x: name for x in predicate[:0:-1] if type(x) not in LOOSE}
        # Every utterance has `string` and `meets`, so in comprehension a name rules nothing out.
        return anchors if self.direction is Direction.COMPREHENSION else {**anchors, name: None}

    def _file(self, entry: _Entry) -> None:
        if entry.key not in self._buckets:
            self._buckets[entry.key] = _Bucket()
        self._buckets[entry.key].pending[entry.cxn.name] = entry

    def _unfile(self, entry: _Entry) -> None:
        bucket, family = self._buckets[entry.key], entry.family
        entry.family = None
        if family is None:
            del bucket.pending[entry.cxn.name]
        else:
            bucket.families[family] -= 1
            if not bucket.families[family]:
                del bucket.families[family]
            family.rules = [rule for rule in family.rules if rule.order != entry.order]
            if family.rules:
                family.sort(self.settings)
            else:
                self._dissolve(family, entry.kin)
        if entry.key is not None and not bucket.pending and not bucket.families:
            del self._buckets[entry.key]

    def _dissolve(self, family: Family, kin: Hashable) -> None:
        del self._families[kin]
        self.unconditional.pop(family, None)
        self.using_input.pop(family, None)
        for trigger in family.triggers if family.plan.searched and not family.anchors else ():
            path, atom = trigger.key
            del self.triggers[path][atom][trigger]
            if not self.triggers[path][atom]:
                del self.triggers[path][atom]

    def _open(self, bucket: _Bucket) -> Iterable[Family]:
        if bucket.pending:
            with self._lock:
                for entry in bucket.pending.values():
                    family = self._compile(entry)
                    bucket.families[family] = bucket.families.get(family, 0) + 1
                bucket.pending = {}
        return bucket.families

    def _compile(self, entry: _Entry) -> Family:
        plan = Plan(entry.cxn, self.direction, self.types)
        alone = self.direction.output in self.vocabulary.features
        entry.kin = entry.cxn.name if alone else kinship(plan)
        family = self._families.get(entry.kin)
        if family is None:
            family = Family(plan, self._stages_of(entry.cxn), entry.anchors)
            self._families[entry.kin] = family
            family.triggers = [Trigger(family, r.index, self._key(r)) for r in plan.searched]
            for trigger, other in zip(
                family.triggers, family.triggers[1:] + family.triggers[:1], strict=True
            ):
                trigger.partner = other.key
            if not plan.searched:
                family.triggers = [Trigger(family, None, NO_KEY)]
                if not family.anchors:
                    self.unconditional[family] = None
            elif not family.anchors:
                watch(self.triggers, family)
            if not family.anchors and (plan.consumes or plan.merges_input):
                self.using_input[family] = None
        family.rules.append(Rule(plan, entry.order))
        family.sort(self.settings)
        entry.family = family
        return family

    def _key(self, role: Role) -> Key:
        def crowd(key: Key) -> int:
            return max(CROWDED, len(self.triggers.get(key[0], {}).get(key[1], ())))

        return min(keys(role), key=crowd, default=NO_KEY)


def watch(triggers: Triggers, family: Family) -> None:
    for trigger in family.triggers:
        path, atom = trigger.key
        if path not in triggers:
            triggers[path] = {}
        if atom in triggers[path]:
            triggers[path][atom][trigger] = None
        else:
            triggers[path][atom] = {trigger: None}


def _predicates(items: Any, needed: bool = True) -> Iterator[tuple[Term, bool]]:
    """The predicates in a written set, each with whether it must be present."""
    for item in items if type(items) is tuple else ():
        if item == "not":
            needed = False
        elif is_negation(item) and isinstance(item[1], tuple):
            yield from _predicates(item[1:], False)
        elif type(item) is tuple and item:
            yield item, needed
