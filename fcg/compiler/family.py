"""Constructions that differ only in what they output, such as synonyms in formulation.

    couch-cxn   (meaning ((sofa ?x)))   (cat noun)   "couch"
    sofa-cxn    (meaning ((sofa ?x)))   (cat noun)   "sofa"

In formulation these two are one family. They apply in the same places with the same consequences,
so the search finds them once, and chooses between them only when it matters.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from fcg.compiler.application import Outcome, apply
from fcg.compiler.fast_path import FastPath, fast_path
from fcg.compiler.finder import Consumable, Finder, Found, carried, consumable, finder
from fcg.compiler.outline import Outline
from fcg.compiler.plan import Plan
from fcg.compiler.pools import Pools, Unit
from fcg.compiler.shape import Card
from fcg.compiler.stopwatch import compiling
from fcg.construction import Feature, is_hashed
from fcg.logic import PYTHON, Term, Var, rename, variables
from fcg.patterns import Context, Key
from fcg.root import Fact
from fcg.structure import Structure

# Writing a fast path costs about as much as this many applications without one.
USES_BEFORE_FAST_PATH = 4


class Rule:
    """One construction in one direction."""

    __slots__ = ("_fast_path", "_uses", "card", "family", "order", "outline", "plan", "rank")

    def __init__(self, plan: Plan, card: Card, rank: tuple[float, float, int]) -> None:
        self.plan = plan
        self.card = card
        self.order = card.order
        self.rank = rank
        self.outline: Outline | None = None
        self.family: Family | None = None
        self._uses = 0
        self._fast_path: FastPath | None = None

    def apply(
        self,
        structure: Structure,
        names: Sequence[Term],
        facts: Sequence[Fact],
        bases: Sequence[str],
        serial: int | str,
        context: Context,
    ) -> list[Outcome]:
        if self._fast_path is None:
            self._uses += 1
            if self._uses == USES_BEFORE_FAST_PATH:
                with compiling:
                    self._fast_path = fast_path(self.plan)
        elif context.backend is PYTHON:
            outcomes = self._fast_path(structure, names, facts, bases, serial, context.linked)
            if outcomes is not None:
                return outcomes
        return apply(self.plan, structure, names, facts, bases, serial, context)


class Trigger:
    """Starts a family's finder from one role. The finder is written on first use."""

    __slots__ = ("family", "find", "key", "last", "partner", "role", "stage")

    def __init__(self, family: Family, role: int | None, key: Key) -> None:
        self.family = family
        self.role = role
        self.stage, self.last = family.stages[0], family.stages[-1]
        self.key = key
        self.partner = key  # the key of another role, which some unit must have too
        self.find: Finder[Family] = self._first

    def _first(self, pools: Pools, unit: Unit | None) -> Iterable[Proposal]:
        family = self.family
        start = None if self.role is None else family.plan.roles[self.role]
        keys = [trigger.key for trigger in family.triggers]
        if start and not all(key in pools.by_key for key in keys):
            return ()  # some role has no candidate yet, so the finder need not be written
        with compiling:
            self.find = finder(family, family.plan, start, keys, family.carried)
        return self.find(pools, unit)


class Family:
    """Its `rules` are sorted, and its `rank` and `order` are those of the best one."""

    def __init__(
        self, rule: Rule, kin: Hashable, stages: tuple[int, ...], anchors: frozenset[Term]
    ) -> None:
        self.plan = plan = rule.plan
        self.first = rule.order
        self.kin = kin
        self.stages = stages
        self.anchors = anchors
        self.rules: list[Rule] = []
        self.triggers: list[Trigger] = []
        self.rank: tuple[float, float, int] = (0, 0, 0)
        self.order = 0
        self.repeatable = not (plan.consumes or plan.marked or plan.claims)

    @cached_property
    def carried(self) -> list[Var]:
        return carried(self.plan)

    @cached_property
    def consumable(self) -> Consumable:
        with compiling:
            return consumable(self.plan)

    def sort(self) -> None:
        self.rules = sorted(self.rules, key=lambda rule: (rule.rank, rule.order))
        self.rank, self.order = self.rules[0].rank, self.rules[0].order


Proposal: TypeAlias = Found[Family]


def kinship(plan: Plan) -> Hashable:
    """What a family's members share: all but their output, up to the names of variables."""
    cxn, output = plan.cxn, plan.direction.output
    # A construction is a family of its own unless applying it shuts all its kin out too. That takes
    # consumed input or a manual footprint, since an automatic footprint names just one of them.
    if plan.marked or not (plan.consumes or plan.claims) or output in plan.overwritten:
        return cxn.name

    def rest(features: tuple[Feature, ...]) -> Term:
        return tuple([output if _writes(feature, output) else feature for feature in features])

    locks = [(unit.name, *unit.locks(plan.direction)) for unit in cxn.conditional]
    shape = (
        tuple([(name, matched, rest(merged)) for name, matched, merged in locks]),
        tuple([(unit.name, rest(unit.features)) for unit in cxn.contributing]),
    )
    numbered = {variable: Var(str(i)) for i, variable in enumerate(variables(shape))}
    return rename(shape, numbered), cxn.sets, tuple(cxn.feature_types.items())


def _writes(feature: Feature, output: str) -> bool:
    return feature[0] == output or (is_hashed(feature) and feature[1] == output)
