"""Commands that show what a grammar holds, whether it was written or learned."""

from __future__ import annotations

from collections import Counter
from operator import ge, gt, le, lt
from re import fullmatch

import dsl
from dsl.language.entities import show_entity
from fcg import InputError
from fcg.compiler.plan import Plan
from fcg.errors import suggestion
from fcg.logic import show
from irl.concepts import Category, Concept
from workbench.authoring.slots import plan_of, slots, wording, words
from workbench.explaining import failures
from workbench.repl.commands import command, paged
from workbench.repl.session import Session

KINDS = ("holophrase", "item-based", "lexical", "phrasal")
_COMPARISONS = {">": gt, ">=": ge, "<": lt, "<=": le}


def _kind(plan: Plan) -> str:
    """A learner says what kind it made. For the rest, the kind follows from words and slots."""
    attributes = plan.cxn.attributes
    if type(stated := attributes.get("kind", attributes.get("cxn-type"))) is str:
        return stated
    if plan.searched:
        return "item-based" if words(plan) else "phrasal"
    combines = any(merge.feature == "args" for merge in plan.merges)
    return "lexical" if combines or len(words(plan)) < 2 else "holophrase"


@command("list constructions", "[KIND] [>SCORE] [WORD]")
def _list(session: Session, text: str) -> None:
    """List constructions, best first"""
    plans = [plan_of(session.grammar, cxn) for cxn in session.grammar]
    kinds = {*KINDS, *map(_kind, plans)}
    for wanted in text.split():
        if bound := fullmatch(r"([<>]=?)([0-9]*\.?[0-9]+)", wanted):
            plans = [p for p in plans if _COMPARISONS[bound[1]](p.cxn.score, float(bound[2]))]
        elif wanted in kinds:
            plans = [plan for plan in plans if _kind(plan) == wanted]
        else:
            word = wanted.strip('"').lower()
            plans = [p for p in plans if word in map(str.lower, [*words(p), p.cxn.written_name])]
    counts = ", ".join(f"{n} {kind}" for kind, n in sorted(Counter(map(_kind, plans)).items()))
    session.say(counts or "no such construction")
    plans.sort(key=lambda plan: -plan.cxn.score)
    rows = (f"{p.cxn.score:.2f}  {_kind(p):<10}  {p.cxn.written_name}  {wording(p)}" for p in plans)
    paged(session, rows)


@command("show", "NAME")
def _show(session: Session, text: str) -> None:
    """Show a construction, network or entity"""
    grammar, name = session.grammar, text.lower()
    if name in grammar.networks:
        session.say(show(grammar.networks[name]))
    elif name in grammar.entities:
        session.say(show_entity(name, grammar.entities[name]))
    else:
        cxn = failures.construction(grammar, text)
        session.say(f";; {cxn.position}\n" * bool(cxn.position) + dsl.show_construction(cxn))
        if others := [x for x in grammar if cxn.name == cxn.definition == x.definition][1:]:
            session.say(f";; That is {cxn.label}. Its other variants are:")
            paged(session, (f";;   {other.name}  {other.choice}" for other in others))


@command("slots slot fillers", "CONSTRUCTION")
def _slots(session: Session, text: str) -> None:
    """Show what can fill each of its slots"""
    grammar = session.grammar
    plan = plan_of(grammar, failures.construction(grammar, text))
    session.say(wording(plan) if plan.searched else f"{plan.cxn.name} has no slots")
    for slot in slots(grammar, plan):
        session.say(slot.describe(grammar))


@command("categories", "[CATEGORY]")
def _categories(session: Session, text: str) -> None:
    """Show the induced categories, or the links of the categorial network"""
    grammar, name = session.grammar, text.lower()
    induced = {n: e for n, e in grammar.entities.items() if isinstance(e, Category)}
    if name and name not in induced and name not in grammar.categories:
        raise InputError(
            f"there is no category {name}{suggestion(name, [*induced, *grammar.categories])}"
        )

    def line(category: str) -> str:
        if category in induced:
            return f"{category}: {', '.join(induced[category].concepts)}"
        links = sorted(grammar.categories.neighbours(category).items(), key=lambda link: -link[1])
        return f"{category}: {', '.join(f'{other} {weight:.2f}' for other, weight in links)}"

    names = [name] if name else list(induced or grammar.categories)
    paged(session, map(line, names) if names else ["this grammar has no categories"])


@command("concept concepts", "[NAME]")
def _concept(session: Session, text: str) -> None:
    """Show a grounded concept's channels, or list the concepts"""
    concepts = {n: e for n, e in session.grammar.entities.items() if isinstance(e, Concept)}
    if not text:
        lines = [
            f"{name}: {', '.join(c.name for c in concept.channels[:3] if c.weight >= 0.1)}"
            for name, concept in concepts.items()
        ]
        return paged(session, lines or ["this grammar has no grounded concepts"])
    if (concept := concepts.get(text.lower())) is None:
        raise InputError(f"there is no concept {text}{suggestion(text.lower(), concepts)}")
    session.say(f"{text.lower()}, from {concept.examples} examples")
    session.say(f"{'channel':<22}{'mean':>10}{'deviation':>11}  weight")
    rows = (
        f"{name:<22}{mean:>10.4g}{deviation:>11.3g}  {weight:.2f} "
        + "█" * round(min(weight, 1) * 10)
        for name, mean, deviation, weight in concept.channels
    )
    return paged(session, map(str.rstrip, rows))
