"""The first path: always take the best application, and never go back.

>>> import dsl
>>> from fcg import Direction
>>> from fcg.processing import Processing
>>> problem = Processing(dsl.load("demo"), Direction.COMPREHENSION, "a big dog", {}).problem()
>>> [cxn.name for cxn in dive(problem).applied]
['dog-cxn', 'big-cxn', 'adjective-noun-cxn', 'a-cxn', 'noun-phrase-cxn']

Proposals wait on an agenda, and each application adds those for the units that it has changed.
Most input that has a solution is solved here, at the cost of one application per step.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from heapq import heappop, heappush
from typing import TypeAlias

from fcg.compiler.application import Outcome
from fcg.compiler.family import Proposal
from fcg.compiler.plan import Plan
from fcg.compiler.pools import Unit
from fcg.errors import Runaway
from fcg.node import Node
from fcg.search import spares
from fcg.search.memory import UNNAMED, WorkingMemory
from fcg.search.problem import Problem, next_stage

Choice: TypeAlias = tuple[str, int]  # a construction, and its position in the input


def dive(
    problem: Problem, banned: Container[Choice] = (), choices: list[Choice] | None = None
) -> Node | None:
    """A node that passes the goal, if the greedy path has one. Its end is `problem.reached`.

    It makes none of the `banned` choices, and notes in `choices` those that it does make.
    """
    goal, context, random = problem.goal, problem.context, problem.random
    read = problem.index.vocabulary.read.keys()
    node = problem.start
    structure, root = node.structure, node.structure.root
    memory = WorkingMemory(problem, structure, 0)
    named = memory.named
    found = spares.start(problem, memory, structure)
    agenda: list[tuple[int, tuple[float, ...], int, int, int, Proposal]] = []
    stalled: list[Proposal] = []  # these failed, but a later binding may let a negation pass
    stalled_at, stage, count = node, 0, 0

    while True:
        for proposal in found:
            family = proposal[0]
            first = family.stages[0]
            if (start := first if first >= stage else next_stage(family, stage)) is not None:
                count += 1
                # Right to left, so that a head meets its complete right context.
                rank = problem.rank(family, proposal[2]) if root.unusual else family.rank
                rank = (*rank[:-1], random.random()) if random else rank
                heappush(agenda, (start, rank, -proposal[4], family.order, count, proposal))
        found = []
        if not goal.exhaustive and goal.passes(node):
            return node

        outcomes: list[Outcome] | None = None
        while not outcomes:
            if stalled and stalled_at is not node and (not agenda or agenda[0][0] > stage):
                found, stalled, stalled_at = stalled, [], node
                break
            if memory.deferred and (not agenda or agenda[0][0] >= min(memory.deferred)):
                found = memory.release(structure.bindings)
                break
            if not agenda:
                return node if goal.passes(node) else None
            due, _, _, _, _, proposal = heappop(agenda)
            family, units, facts, mask, position, _ = proposal
            if mask & memory.gone:
                continue
            before, names = structure, [unit.name for unit in units]
            supplied: spares.Supplied = ()
            if UNNAMED in names:
                if not (ready := spares.supply(problem, structure, units, node.depth)):
                    continue
                before, names, supplied = ready
            for rule in problem.rules(family) if random else family.rules:
                if banned and (rule.card.name, position) in banned:
                    continue
                bases = rule.plan.bases
                if outcomes := rule.apply(before, names, facts, bases, node.depth + 1, context):
                    break
            else:
                context.check_time()
                if not _claimed(family.plan, units):
                    stalled.append(proposal)
        if not outcomes:
            continue
        if problem.at_depth_limit(node):
            return None

        for spare, outcome in supplied:
            node = problem.child(node, spare, outcome, due, ())
        problem.reached = node = problem.child(node, rule, outcomes[0], due, facts)
        if choices is not None:
            choices.append((rule.card.name, position))
        structure, stage, plan = node.structure, due, rule.plan
        if structure.root is not root:
            return None  # root has gained facts, which only the complete search follows
        memory.gone, memory.stage = root.everything ^ structure.present, stage
        changed = []
        for role, name in zip(plan.roles, node.touched, strict=True):
            features = structure.units[name]
            if name not in named:
                named[name] = [unit := Unit(name, features, features, position)]
                changed.append(unit)
                continue
            unit = named[name][0]
            unit.possible = {**unit.possible, **features} if name == "root" else features
            unit.certain = features
            if plan.overwritten or not read.isdisjoint(role.written):
                changed.append(unit)
        for unit in changed:
            found += memory.notice(unit)
        if len(agenda) > Runaway.MAX_SIZE:
            raise Runaway
        if family.repeatable:
            found.append(proposal)


def _claimed(plan: Plan, units: Sequence[Unit]) -> bool:
    """Whether a unit has a manual footprint that the plan needs it to lack."""
    for role, feature, element in plan.claims:
        held = units[role.index].certain.get(feature)
        if type(held) is tuple and element in held:
            return True
    return False
