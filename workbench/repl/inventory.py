"""Commands that show what a grammar holds, whether it was written or learned."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import ge, gt, le, lt
from re import fullmatch

import dsl
from dsl.applicability import facts_of
from dsl.constructions import suggestion
from dsl.entities import show_entity
from fcg import Construction, Direction, Grammar, InputError
from fcg.compiler.plan import Plan
from fcg.form.render import arrange
from fcg.logic import Term, Text, Var, leaves, show
from irl.concepts import Category, Concept
from workbench import failures
from workbench.repl.commands import command, paged
from workbench.repl.session import Session

KINDS = ("holophrase", "item-based", "lexical", "phrasal")
_COMPARISONS = {">": gt, ">=": ge, "<": lt, "<=": le}


def _plan(grammar: Grammar, cxn: Construction) -> Plan:
    return Plan(cxn, Direction.COMPREHENSION, grammar.index(Direction.COMPREHENSION).types)


def _words(plan: Plan) -> list[str]:
    return [x.value for fact in plan.facts for x in fact.term if type(x) is Text]


def _kind(plan: Plan) -> str:
    """A learner says what kind it made. For the rest, the kind follows from words and slots."""
    attributes = plan.cxn.attributes
    if type(stated := attributes.get("kind", attributes.get("cxn-type"))) is str:
        return stated
    if plan.searched:
        return "item-based" if _words(plan) else "phrasal"
    combines = any(merge.feature == "args" for merge in plan.merges)
    return "lexical" if combines or len(_words(plan)) < 2 else "holophrase"


def _wording(plan: Plan) -> str:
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
        return " ".join([*_words(plan), *(show(role.name) for role in plan.searched)])
    words = [texts[name] for name in arrange(order) or texts]
    return " ".join(word.value if type(word) is Text else show(word) for word in words)


@command("list constructions", "[KIND] [>SCORE] [WORD]")
def _list(session: Session, text: str) -> None:
    """List constructions, best first"""
    plans = [_plan(session.grammar, cxn) for cxn in session.grammar]
    kinds = {*KINDS, *map(_kind, plans)}
    for wanted in text.split():
        if bound := fullmatch(r"([<>]=?)([0-9]*\.?[0-9]+)", wanted):
            plans = [p for p in plans if _COMPARISONS[bound[1]](p.cxn.score, float(bound[2]))]
        elif wanted in kinds:
            plans = [plan for plan in plans if _kind(plan) == wanted]
        else:
            word = wanted.strip('"').lower()
            plans = [p for p in plans if word in map(str.lower, [*_words(p), p.cxn.name])]
    counts = ", ".join(f"{n} {kind}" for kind, n in sorted(Counter(map(_kind, plans)).items()))
    session.say(counts or "no such construction")
    plans.sort(key=lambda plan: -plan.cxn.score)
    paged(
        session, (f"{p.cxn.score:.2f}  {_kind(p):<10}  {p.cxn.name}  {_wording(p)}" for p in plans)
    )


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


@command("slots slot fillers", "CONSTRUCTION")
def _slots(session: Session, text: str) -> None:
    """Show what can fill each of its slots"""
    grammar = session.grammar
    plan = _plan(grammar, failures.construction(grammar, text))
    offers = []
    for other in (_plan(grammar, cxn) for cxn in grammar):
        for role in other.roles:
            made = role.kind != "searched"  # what a lock merges into a slot only passes through it
            merges = [m for m in other.merges if m.role is role and (made or not m.lock)]
            offers.append((other, {f for m in merges for f in facts_of((m.feature,), m.pattern)}))

    def fillers(path: Term, atom: str) -> Iterator[Plan]:
        fits = {
            (path, x) for x in [atom, *grammar.categories.matches(grammar.settings.linking, atom)]
        }
        return (other for other, offered in offers if not fits.isdisjoint(offered))

    session.say(_wording(plan) if plan.searched else f"{plan.cxn.name} has no slots")
    for role in plan.searched:
        tests = [(entry.feature, entry.value) for entry in role.matched]
        tests += [(m.feature, m.pattern) for m in plan.merges if m.lock and m.role is role]
        needs = [
            (path, atom)
            for name, test in tests
            for path, atom in facts_of((name,), test)
            if type(atom) is str
        ]
        # The slot's category is an atom with links, or else its first. Fillers leave others open.
        needs.sort(key=lambda need: need[1] not in grammar.categories)
        found = dict.fromkeys(fillers(*needs[0])) if needs else {}
        names = [other.cxn.name if other.searched else _wording(other) for other in found]
        wanted = f" ({' '.join([*needs[0][0], needs[0][1]])})" if needs else ""
        session.say(
            f"{show(role.name)}{wanted}: {', '.join(names) or 'nothing' if needs else 'any unit'}"
        )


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
