"""The chart of a meaning (Kay 1996): an item is a signature with the predicates that it covers.

It is built in two rounds. The first finds the *joints*: the ways to apply a construction to
signatures, whatever they cover. A signature names the things that its unit is about, as in
`(cat np) (args (x))`, so there are few. The second round combines items that cover different
predicates. For `(big x) (old x) (dog x)`:

    joints   big: adj(x)    old: adj(x)    dog: noun(x)    adj(x) + noun(x): noun(x)
    items    adj(x) {big}   adj(x) {old}   noun(x) {dog}, {big dog}, {old dog}, {big old dog}

The last item has two derivations. A word without a meaning is an item that covers nothing. Where
the subsets of modifiers grow too many, `fcg.chart.obligations` cuts them down.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TypeAlias

from fcg.chart.automaton import Automaton
from fcg.chart.covers import Demands
from fcg.chart.forest import Edge, Forest
from fcg.chart.obligations import Joint, Obligations
from fcg.chart.signatures import Signature, Unpackable
from fcg.compiler.application import Link
from fcg.compiler.outline import Slot
from fcg.compiler.pools import Unit
from fcg.compiler.rows import slot_key
from fcg.root import bits
from fcg.search.memory import UNNAMED, WorkingMemory
from fcg.search.problem import Problem

# More joints and more signatures than these, for each predicate, mean that some feature grows
# without end. Joints alone do not: a learned grammar that links all its categories has many.
JOINTS_PER_PREDICATE, SIGNATURES_PER_PREDICATE = 500, 15
# With more items than this, for each joint, modifiers are multiplying.
ITEMS_PER_JOINT = 4
# Looking one predicate up costs about as much as trying this many items.
ITEMS_PER_LOOKUP = 8

Item: TypeAlias = tuple[Signature, int]
# An item, the first few items of a row, or the top; each with the predicates that it covers.
Portion: TypeAlias = tuple[Signature | tuple[Item, ...] | None, int]
_TOP: Portion = (None, -1)


class _Crowded(Exception):
    pass


class _Items:
    """Items of one signature: the predicates that each covers, and those that it owes."""

    __slots__ = ("_covering", "_indexed", "all")

    def __init__(self) -> None:
        self.all: list[tuple[int, int]] = []
        self._covering: dict[int, int] = {}  # for each predicate, a bit for each item that has it
        self._indexed = 0

    def candidates(self, mask: int) -> list[tuple[int, int]]:
        """In their order, at least those that cover none of these predicates.

        With many modifiers nearly all pairs of items overlap, so it is slow to try each pair.
        """
        items, covering = self.all, self._covering
        if len(items) <= ITEMS_PER_LOOKUP * (mask.bit_count() + 1):
            return items
        for number in range(self._indexed, len(items)):
            for predicate in bits(items[number][0]):
                covering[predicate] = covering.get(predicate, 0) | 1 << number
        self._indexed, overlapping = len(items), 0
        for predicate in bits(mask):
            overlapping |= covering.get(predicate, 0)
        return [items[number] for number in bits((1 << len(items)) - 1 ^ overlapping)]


class Meanings:
    def __init__(self, problem: Problem, automaton: Automaton, demands: Demands) -> None:
        self._problem = problem
        self._demands = demands
        self._joints = list(_joints(problem, automaton))
        self._uses: dict[Signature, list[tuple[Joint, int]]] = {}
        for joint in self._joints:
            for place, child in enumerate(joint.children):
                self._uses.setdefault(child, []).append((joint, place))

    def forests(self) -> Iterator[Forest[Portion]]:
        """The whole forest. If it is large, a part that has a best solution comes before it."""
        if self._small is None:
            yield (part := self._forest(self._obligations, in_one_order=True))
            if not part.expand(_TOP):
                return
        yield self.whole()

    def whole(self) -> Forest[Portion]:
        return self._small or self._forest(self._obligations)

    @cached_property
    def _small(self) -> Forest[Portion] | None:
        try:
            return self._forest(None)
        except _Crowded:
            return None

    @cached_property
    def _tops(self) -> dict[Signature, tuple[Link, ...]]:
        """The signatures that can be at the top of a solution, with the links that it takes."""
        spare: set[Signature] = set()
        idle = [joint for joint in self._joints if not joint.mask]
        while more := {j.parent for j in idle if spare.issuperset(j.children)} - spare:
            spare |= more
        unfinished = {
            child
            for joint in (idle if self._demands.exhaustive else ())
            for place, child in enumerate(joint.children)
            if spare.issuperset(joint.children[:place] + joint.children[place + 1 :])
        }
        parents = dict.fromkeys([joint.parent for joint in self._joints])
        tops = {p: self._demands.top_links(p) for p in parents if p not in unfinished}
        return {top: links for top, links in tops.items() if links is not None}

    @cached_property
    def _obligations(self) -> Obligations:
        check_time = self._problem.budget.check_time
        return Obligations(self._joints, self._tops, self._demands.required, check_time)

    def _forest(
        self, obligations: Obligations | None, in_one_order: bool = False
    ) -> Forest[Portion]:
        """Without `obligations`, it raises `_Crowded` once it has too many items.

        With `in_one_order`, a head takes the modifiers that it owes lowest predicate first.
        """
        check_time = self._problem.budget.check_time
        room = ITEMS_PER_JOINT * (len(self._joints) + 10)
        edges: dict[Portion, list[Edge[Portion]]] = {}
        agenda: list[Item] = []
        heads: dict[Signature, _Items] = defaultdict(_Items)  # all items
        usable: dict[Signature, _Items] = defaultdict(_Items)  # those that owe nothing

        def add(joint: Joint, mask: int, children: tuple[Item, ...]) -> None:
            if (item := (joint.parent, mask)) not in edges:
                edges[item] = []
                agenda.append(item)
                if obligations is None and len(edges) > room:
                    raise _Crowded
            edges[item].append((joint.application, *_halves(children)))

        def combine(joint: Joint, place: int, item: Item, owed: int) -> None:
            """Puts a new item at one place of a joint, and earlier items at the others.

            An item that covers nothing can fill two places. That row is made from the first one.
            """
            rows: list[tuple[int, tuple[Item, ...], int]] = [(joint.mask | item[1], (), owed)]
            for i, child in enumerate(joint.children):
                if i == place:
                    rows = [(mask, (*row, item), due) for mask, row, due in rows]
                    continue
                if (others := (heads if i == joint.head else usable).get(child)) is None:
                    return
                rows = [
                    (mask | other, (*row, (child, other)), due | debt)
                    for mask, row, due in rows
                    for other, debt in others.candidates(mask)
                    if not mask & other and (i > place or (child, other) != item)
                ]
                check_time()
            for mask, row, due in rows:
                if not (in_one_order and due) or mask & due & -due:
                    add(joint, mask, row)

        for joint in self._joints:
            if not joint.children:
                add(joint, joint.mask, ())
        for item in agenda:
            signature, mask = item
            if (owed := obligations.owed(signature, mask) if obligations else 0) is None:
                continue
            heads[signature].all.append((mask, owed))
            if not owed:
                usable[signature].all.append((mask, 0))
            for joint, place in self._uses.get(signature, ()):
                if not joint.mask & mask and (not owed or place == joint.head):
                    combine(joint, place, item, owed)

        tops = [(links, (top, self._demands.required)) for top, links in self._tops.items()]
        edges[_TOP] = [(links, item, None) for links, item in tops if item in edges]

        def expand(vertex: Portion) -> list[Edge[Portion]]:
            return [(None, *_halves(vertex[0]))] if type(vertex[0]) is tuple else edges[vertex]

        return Forest(_TOP, expand, check_time)


def _halves(children: tuple[Item, ...]) -> tuple[Portion | None, Portion | None]:
    """Any number of items as the two children of an edge."""
    if len(children) > 2:
        return (children[:-1], sum([mask for _, mask in children[:-1]])), children[-1]
    left, right, *_ = *children, None, None
    return left, right


def _joints(problem: Problem, automaton: Automaton) -> Iterator[Joint]:
    """The first round. The finders propose the joints, given one unit for each signature."""
    structure, context, surveys = problem.start.structure, problem.context, problem.index.surveys
    memory = WorkingMemory(problem, structure)
    signatures: dict[Unit, Signature] = {}
    known: set[Signature] = set()
    tried, size = set(), len(structure.root.facts["meaning"])
    proposals = memory.start(structure)
    for family, units, facts, mask, _, _ in proposals:
        if (family, units, facts) in tried or not all(unit in signatures for unit in units):
            continue
        tried.add((family, units, facts))
        if (
            len(tried) > JOINTS_PER_PREDICATE * size
            and len(known) > SIGNATURES_PER_PREDICATE * size
        ):
            raise Unpackable("a feature grows without end")
        problem.budget.check_time()
        children = tuple([signatures[unit] for unit in units])
        for card in [rule.card for rule in family.rules]:
            outline = surveys[card.shape].outline
            assert outline is not None
            slots = [slot_key(outline, part, card) for part in outline.row if type(part) is Slot]
            seen = [*map(automaton.combiner.project, children, slots)]
            fillers, terms = tuple([filler for filler, _ in seen]), tuple([t for _, t in facts])
            for made in automaton.apply(card, fillers, context, terms):
                links = made.links + tuple([link for _, link in seen if link])
                parent = made.signature
                head = children.index(parent) if children.count(parent) == 1 else None
                yield Joint(made._replace(links=links, facts=facts), parent, children, mask, head)
                if parent not in known:
                    known.add(parent)
                    signatures[unit := Unit(UNNAMED, parent.values, parent.values, 0)] = parent
                    proposals += memory.notice(unit)
