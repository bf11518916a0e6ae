"""What can fill the slots of a construction, for the REPL and for editors.

>>> import dsl
>>> grammar = dsl.load("demo")
>>> *_, noun = slots(grammar, plan_of(grammar, grammar["noun-phrase-cxn"]))
>>> noun.describe(grammar, most=2)  # doctest: +ELLIPSIS
'?noun (cat noun): linguist, linguists and ... more'
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fcg import Construction, Direction, Grammar
from fcg.checks.usage import mentioned, usages
from fcg.compiler.plan import Plan
from fcg.form.render import arrange
from fcg.logic import Term, Text, Var, leaves, show
from fcg.patterns import Path
from workbench.wording import and_more


class SlotCategory(NamedTuple):
    name: Term
    category: tuple[Path, str] | None  # None if any unit will do

    def describe(self, grammar: Grammar, most: int | None = None) -> str:
        if self.category is None:
            return f"{show(self.name)}: any unit"
        path, atom = self.category
        found = listed(grammar, fillers(grammar, path, atom), most)
        return f"{show(self.name)} ({' '.join(path)} {atom}): {found or 'nothing'}"


def plan_of(grammar: Grammar, cxn: Construction) -> Plan:
    return Plan(cxn, Direction.COMPREHENSION, grammar.settings.types)


def words(plan: Plan) -> list[str]:
    return [x.value for fact in plan.facts for x in fact.term if type(x) is Text]


def wording(plan: Plan) -> str:
    """The words and slots in the order that the construction gives them."""
    form = [fact.term for fact in plan.facts if fact.feature == "form"] + plan.consumed_orders
    slots: dict[Term, Term] = {}
    for role in plan.searched:
        edges = [x for entry in role.matched for x in leaves(entry.term) if type(x) is Var]
        slots.update(dict.fromkeys([*edges, role.name], role.name))
        form.append(("string", role.name, Text(show(role.name))))
    texts = {p[1]: p[2] for p in form if p[0] == "string" and len(p) == 3}
    order = [(p[0], *(x if x in texts else slots.get(x, x) for x in p[1:])) for p in form]
    if any(p[0] == "sequence" for p in form):
        return " ".join([*words(plan), *(show(role.name) for role in plan.searched)])
    said = [texts[name] for name in arrange(order) or texts]
    return " ".join(word.value if type(word) is Text else show(word) for word in said)


def slots(grammar: Grammar, plan: Plan) -> Iterator[SlotCategory]:
    for role in plan.searched:
        tests = [(entry.feature, entry.value) for entry in role.matched]
        tests += [(m.feature, m.pattern) for m in plan.merges if m.lock and m.role is role]
        needs = [
            (path, atom)
            for name, test in tests
            for path, atom in mentioned((name,), test)
            if type(atom) is str
        ]
        # Of the atoms that a slot tests, its category is one that has links, or else the first.
        needs.sort(key=lambda need: need[1] not in grammar.categories)
        yield SlotCategory(role.name, needs[0] if needs else None)


def fillers(grammar: Grammar, path: Path, atom: str) -> list[Construction]:
    """Those that give a feature this atom, or a linked one. The path may be only its last part."""
    fits = {atom, *grammar.categories.matches(grammar.settings.linking, atom)}
    found = set()
    for usage, cards in usages(grammar, Direction.COMPREHENSION).items():
        for merge, facts in usage.merged:
            # What a lock merges into a slot only passes through it.
            for fact in facts if merge.role.kind != "searched" or not merge.lock else ():
                if fact.path[-len(path) :] == path:
                    found.update([card for card in cards if fact.of(card) in fits])
    return [card.cxn for card in sorted(found, key=lambda card: card.order)]


def listed(grammar: Grammar, constructions: list[Construction], most: int | None = None) -> str:
    """Words are given as they are said, and other constructions by name."""
    plans = [plan_of(grammar, cxn) for cxn in constructions[:most]]
    names = [plan.cxn.written_name if plan.searched else wording(plan) for plan in plans]
    return ", ".join(dict.fromkeys(names)) + and_more(len(constructions) - len(plans))
