"""The sections of a report that show a grammar: its phrases with examples, and its words.

A phrase has a capital letter for each slot, and its example has each filler in brackets:

>>> head, *rows = phrases(dsl.load("demo"), ["a cat"]).table
>>> listed = [dict(zip(head, row)) for row in rows]
>>> [(row["phrase"], row["example"][0]) for row in listed if row["example"]]
[('X Y', '[a] [cat]')]
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

import dsl
from fcg import Construction, Direction, FcgError, Grammar, InputError, Options
from fcg.compiler.family import Rule
from fcg.compiler.outline import Slot
from fcg.logic import Predicate, Term, Text, leaves, show, variables
from irl.concepts import Category, Concept
from workbench.pages.sections import MAX_LISTED, Section
from workbench.views.constituents import Constituent, ConstituentTree, category, constituents
from workbench.wording import abridged

MAX_PHRASES = 500
MAX_EXAMPLES = 300  # utterances that are comprehended in search of examples
# Each has a limit on work, of about half a second, so that a busy machine writes the same report.
LIMITS: Options = {"max_work": 30_000, "max_seconds": 30.0, "repairs": False}
MAX_TOO_SLOW = 3  # once this many have reached a limit, no more are tried
MAX_NAMED = 40  # in one cell
LETTERS = "XYZUVW"
# A learner may link every category to every slot. One that weighs this much less than the best is
# some fifty times less likely, and is not listed.
UNLIKELY = 4.0


class _UnitSummary(NamedTuple):
    """A slot, or the unit that a construction makes."""

    category: str
    args: tuple[Term, ...]


class _Listing(NamedTuple):
    """What a report says of a construction."""

    cxn: Construction
    made: _UnitSummary  # the unit that it makes
    meaning: tuple[Predicate, ...]
    words: list[str]
    slots: list[_UnitSummary]  # in their order, if it is a phrase
    wording: str  # its words, with a letter for each slot, if it is a phrase

    @property
    def uses(self) -> int:
        return uses if type(uses := self.cxn.attributes.get("uses")) is int else 0


def _unit_summary(features: dict[str, Term]) -> _UnitSummary:
    return _UnitSummary(
        category(features), args if type(args := features.get("args")) is tuple else ()
    )


def _letter(place: int) -> str:
    return LETTERS[place] if place < len(LETTERS) else f"X{place + 1}"


def _listing(rule: Rule) -> _Listing:
    plan, outline = rule.plan, rule.outline
    made = [merge for merge in plan.merges if not merge.lock and merge.role.kind != "searched"]
    meanings = [merge.pattern.term for merge in plan.merges if merge.feature == "meaning"]
    texts = [[x.value for x in leaves(fact.term) if type(x) is Text] for fact in plan.facts]
    row = outline.row if outline and not outline.refines else ()
    places = [part.role for part in row if isinstance(part, Slot)]
    slots = [
        _unit_summary(
            {merge.feature: merge.pattern.term for merge in plan.merges if merge.role is role}
            | {entry.feature: entry.value.term for entry in role.matched}
        )
        for role in [plan.searched[place] for place in places] or plan.searched
    ]
    parts = [
        _letter(places.index(part.role)) if isinstance(part, Slot) else "".join(texts[part.fact])
        for part in row
    ]
    return _Listing(
        plan.cxn,
        _unit_summary({merge.feature: merge.pattern.term for merge in made}),
        tuple([p for m in meanings if type(m) is tuple for p in m if type(p) is tuple]),
        [word.strip() for found in texts for word in found if word.strip()],
        slots,
        " ".join(" ".join(parts).split()),
    )


def _listings(grammar: Grammar) -> list[_Listing]:
    """The most used first."""
    index = grammar.index(Direction.COMPREHENSION)
    entries = [_listing(index.rule(card)) for card in grammar.cards]
    return sorted(entries, key=lambda entry: (-entry.uses, -entry.cxn.score))


def _fillers(grammar: Grammar, slot: str) -> list[str]:
    """The categories that fit a slot, the best first."""
    weights = grammar.categories.neighbours(slot)
    linked = grammar.categories.matches(grammar.settings.linking, slot)
    ranked = sorted(linked, key=lambda name: -weights.get(name, 0))
    if grammar.settings.ranking == "weights" and weights:
        least = max(weights.values()) - UNLIKELY
        ranked = [name for name in ranked if weights.get(name, 0) > least]
    return [slot, *ranked]


def _meaning(grammar: Grammar, entry: _Listing) -> str:
    """In the grammar's notation, with a letter for each slot, or else as predicates."""
    notation = dsl.Notation.of(grammar.settings)
    slots = [(_letter(place), slot.args) for place, slot in enumerate(entry.slots)]
    if notation.name in ("term", "sequence") and (entry.meaning or slots):
        if notation.name == "term":
            holes: list[Predicate] = [(letter, *args) for letter, args in slots]
            holes += [("…", name) for name in entry.made.args[1:]]
        else:
            holes = [("symbol", *args, Text(letter)) for letter, args in slots]
        with suppress(InputError):
            return notation.write([*entry.meaning, *holes])
    used = {*variables(entry.meaning)}
    notes = [f"{letter} is {show(args)[1:-1]}" for letter, args in slots if used & {*args}]
    return " ".join(map(show, entry.meaning)) + f" where {', '.join(notes)}" * bool(notes)


def phrases(grammar: Grammar, utterances: Iterable[str] = ()) -> Section:
    """Each construction that puts words and slots in a row, as those of `def-phrase` do.

    Examples come from the constructions' `:example` attributes, and then from `utterances`.
    """
    entries = _listings(grammar)
    if not (built := [entry for entry in entries if entry.wording and entry.slots]):
        return Section("Phrases", "No construction builds a phrase from other phrases.")
    members: dict[str, list[_Listing]] = defaultdict(list)
    for entry in entries:
        members[entry.made.category].append(entry)
    fillers = {
        slot: [name for name in _fillers(grammar, slot) if name and name in members]
        for slot in {slot.category for entry in built for slot in entry.slots}
    }

    def slots(entry: _Listing) -> tuple[str, str]:
        best, details = [], []
        for place, slot in enumerate(entry.slots):
            names = fillers[slot.category] or [slot.category or "any"]
            best.append(f"{_letter(place)}: {names[0]}{' …' * (len(names) > 1)}")
            details.append(f"{_letter(place)} takes")
            for name in names[:MAX_NAMED]:
                some = [other.wording or other.cxn.name for other in members.get(name, [])[:3]]
                details.append(f"  {name}" + f", as in: {'; '.join(some)}" * bool(some))
        return ", ".join(best), "\n".join(details)

    shown, recursive = built[:MAX_PHRASES], _recursive(built, fillers)
    examples = _examples(grammar, shown, utterances)
    top = category({str(feature[0]): feature[1:] for feature in grammar.settings.top})
    order = {name: i for i, name in enumerate(dict.fromkeys([*_fillers(grammar, top), *members]))}
    table = [
        [
            entry.made.category,
            entry.wording,
            slots(entry),
            _meaning(grammar, entry),
            examples.get(entry.cxn.name, ""),
            "yes" * (entry.cxn.name in recursive),
            entry.uses or "",
        ]
        for entry in sorted(shown, key=lambda entry: order[entry.made.category])
    ]
    text = f"{len(built):,} constructions have slots, and {len(recursive):,} of them are recursive."
    text += f" The {MAX_PHRASES} most used are listed." * (len(built) > MAX_PHRASES)
    text += " A capital letter is a slot, shown with a category that fits it."
    text += " Click the slots for the others, and an example for its tree."
    head = ["category", "phrase", "slots", "meaning", "example", "recursive", "uses"]
    return Section("Phrases", text, table=_table(head, table))


def _table(head: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Without the columns that this grammar has nothing for."""
    filled = [i for i in range(len(head)) if any(row[i] for row in rows)]
    return [[row[i] for i in filled] for row in [head, *rows]] if rows else []


def _recursive(built: Sequence[_Listing], fillers: dict[str, list[str]]) -> set[str]:
    """The constructions that can occur within one of their own slots."""
    import networkx

    graph: networkx.DiGraph[tuple[str, str]] = networkx.DiGraph()
    for entry in built:
        graph.add_edge(("category", entry.made.category), node := ("construction", entry.cxn.name))
        graph.add_edges_from((node, ("slot", slot.category)) for slot in entry.slots)
    for slot, names in fillers.items():
        graph.add_edges_from((("slot", slot), ("category", name)) for name in names)
    cycles = [part for part in networkx.strongly_connected_components(graph) if len(part) > 1]
    return {name for part in cycles for kind, name in part if kind == "construction"}


def _examples(
    grammar: Grammar, entries: Sequence[_Listing], utterances: Iterable[str]
) -> dict[str, tuple[str, str]]:
    """For each construction, words that it has covered, and the tree of their whole utterance."""
    stated = [entry.cxn.attributes.get("example") for entry in entries]
    texts = dict.fromkeys([*(text.value for text in stated if type(text) is Text), *utterances])
    wanted, found, too_slow = {entry.cxn.name for entry in entries}, {}, 0
    for text in islice(texts, MAX_EXAMPLES):
        if not wanted or too_slow == MAX_TOO_SLOW:
            break
        try:
            result = grammar.comprehend(text, **LIMITS)
        except FcgError:
            continue
        too_slow += bool(result.limit)
        if result and result.node:
            tree = constituents(grammar, result.node)
            for unit in tree.units[::-1]:  # the outermost, to show what it can hold
                for name in wanted & {cxn.name for cxn in unit.constructions}:
                    found[name] = _bracketed(tree, unit), "\n".join(tree.lines())
                    wanted.remove(name)
    for entry, example in zip(entries, stated, strict=True):
        if entry.cxn.name in wanted and type(example) is Text:
            found[entry.cxn.name] = example.value, "No analysis with this construction was found."
    return found


def _bracketed(tree: ConstituentTree, unit: Constituent) -> str:
    """A unit's words, with brackets around what fills each slot."""
    opens, closes = (Counter(getattr(c, edge) for c in unit.children) for edge in ("first", "last"))
    return "".join(
        " " * (not word.joined) + "[" * opens[place] + word.text + "]" * closes[place]
        for place, word in enumerate(tree.words)
        if unit.first <= place <= unit.last
    ).strip()


def words(grammar: Grammar) -> Section:
    """Each word with its meaning, concept and category, and the constructions that it is in."""
    own: dict[str, list[_Listing]] = defaultdict(list)
    within: dict[str, list[str]] = defaultdict(list)
    takers: dict[str, dict[str, None]] = defaultdict(dict)  # by the category that they take
    fillers = cache(partial(_fillers, grammar))
    for entry in _listings(grammar):
        for slot in entry.slots:
            for name in fillers(slot.category):
                takers[name][entry.cxn.name] = None
        is_word = not entry.slots and entry.cxn.attributes.get("kind") != "holophrase"
        if is_word and entry.words:
            own[" ".join(entry.words)].append(entry)
        if not is_word or len(entry.words) > 1:
            for word in dict.fromkeys(entry.words):
                within[word].append(entry.cxn.name)
    entities = grammar.entities
    induced = {name: e.concepts for name, e in entities.items() if isinstance(e, Category)}
    listed = [*own, *(word for word in within if word not in own)]
    table: list[Sequence[Any]] = []
    for word in listed[:MAX_LISTED]:
        entries, holders = own.get(word, []), within.get(word, [])
        atoms = dict.fromkeys(str(x) for entry in entries for x in leaves(entry.meaning))
        concepts = [name for name in atoms if isinstance(entities.get(name), Concept)]
        categories = [*dict.fromkeys(e.made.category for e in entries if e.made.category)]
        hosts = [*dict.fromkeys(host for name in categories for host in takers.get(name, ()))]
        groups = [
            f"{name} ({abridged(group, MAX_NAMED)})"
            for name, group in induced.items()
            if {*group} & {*concepts}
        ]
        row = [
            word,
            "; ".join(
                dict.fromkeys(_meaning(grammar, e) for e in entries[:MAX_NAMED] if e.meaning)
            ),
            _concept_cell(concepts, entities),
            ", ".join(groups or categories),
            _constructions_cell(entries, holders, hosts),
        ]
        table.append(row)
    text = f"{len(listed):,} words, each with what it means on its own, if anything."
    text += f" The first {MAX_LISTED:,} are listed." * (len(listed) > MAX_LISTED)
    table.sort(key=lambda row: (not row[1], row[0].casefold()))
    head = ["word", "meaning", "concept", "category", "constructions"]
    return Section("Words", text, table=_table(head, table))


def _concept_cell(names: Sequence[str], entities: dict[str, Any]) -> str | tuple[str, str]:
    lines = []
    for name in names:
        lines.append(f"{name}, from {entities[name].examples:,} examples")
        lines += [
            f"{c.name:<8} {c.mean:.3g} ± {c.deviation:.2g}, weight {c.weight:.2f}"
            for c in entities[name].channels[:MAX_NAMED]
        ]
    return (", ".join(names), "\n".join(lines)) if names else ""


def _constructions_cell(
    own: Sequence[_Listing], holders: Sequence[str], hosts: Sequence[str]
) -> tuple[str, str]:
    lists = {
        "of its own": [e.cxn.name for e in own],
        "with it as a fixed word": holders,
        "with a slot for it": hosts,
    }
    line = ", ".join(f"{len(names):,} {what}" for what, names in lists.items() if names)
    parts = [dsl.show_construction(entry.cxn) for entry in own[:MAX_NAMED]]
    for what, names in [*lists.items()][1:]:
        if names:
            parts.append(abridged([f"{what.capitalize()}:", *names], MAX_NAMED, "\n  "))
    return line, "\n\n".join(parts)
