"""Words without a meaning, such as a verb's particle, which formulation supplies where needed.

Such a construction has no conditions, so it could apply for ever. In its place the search gets a
*spare* unit to match. Only when another construction uses the spare is the word really made.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from fcg.compiler.application import Outcome
from fcg.compiler.family import Proposal, Rule
from fcg.compiler.pools import Unit
from fcg.logic import Term, substitute
from fcg.search.memory import UNNAMED, WorkingMemory
from fcg.search.problem import Problem
from fcg.structure import Structure

Supplied = Sequence[tuple[Rule, Outcome]]


class Spare(Unit):
    """A word without a meaning, or a phrase made only of such words."""

    __slots__ = ("parts", "rule", "rules")

    def __init__(self, rule: Rule, parts: Sequence[Spare]) -> None:
        self.rule = rule
        self.parts = parts
        self.rules: set[Rule] = {rule}.union(*[part.rules for part in parts])


def label(unit: Unit) -> Hashable:
    """What tells a unit from all others, in any structure."""
    return (unit.rule, *map(label, unit.parts)) if isinstance(unit, Spare) else unit.name


def start(problem: Problem, memory: WorkingMemory, structure: Structure) -> list[Proposal]:
    """As `WorkingMemory.start`, with spares in place of the applications that would make them."""
    pending, found = memory.start(structure), []
    if not any(family.plan.is_spare for family in problem.index.anchors.unconditional):
        return pending
    for proposal in pending:
        family, units, facts = proposal[:3]
        parts = [unit for unit in units if isinstance(unit, Spare)]
        if not family.plan.is_spare and (facts or not units or len(parts) < len(units)):
            found.append(proposal)
            continue
        for rule in family.rules if len(family.plan.roles) == len(units) + 1 else ():
            if any(rule in part.rules for part in parts):
                continue
            spare = Spare(rule, parts)
            if supplied := supply(problem, structure, [spare], "spare"):
                after, (name,), _ = supplied
                features = {f: substitute(v, after.bindings) for f, v in after.units[name].items()}
                Unit.__init__(spare, UNNAMED, features, features, 0)
                pending += memory.notice(spare)
    return found


def supply(
    problem: Problem, structure: Structure, units: Sequence[Unit], serial: int | str
) -> tuple[Structure, list[Term], Supplied] | None:
    """Makes the spares among some units. Returns the structure, the names, and the steps."""
    names: list[Term] = []
    steps: list[tuple[Rule, Outcome]] = []
    for i, unit in enumerate(units):
        if not isinstance(unit, Spare):
            names.append(unit.name)
            continue
        if not (inner := supply(problem, structure, unit.parts, f"{serial}.{i}")):
            return None
        plan = unit.rule.plan
        outcomes = unit.rule.apply(
            inner[0], inner[1], (), plan.bases, f"{serial}.{i}", problem.context
        )
        if not outcomes:
            return None
        structure = outcomes[0][0]
        names.append(outcomes[0][1][-1])
        steps += [*inner[2], (unit.rule, outcomes[0])]
    return structure, names, steps
