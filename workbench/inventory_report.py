"""The sections of a report that show a grammar: its phrases with examples, and its words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import networkx

import dsl
from fcg import Construction, Direction, FcgError, Grammar
from fcg.compiler.family import Rule
from fcg.compiler.outline import Slot
from fcg.logic import Term, Text, leaves, show
from irl.concepts import Category, Concept
from workbench import report
from workbench.constituents import Analysis, Constituent, category
from workbench.report import MAX_LISTED, Run, Section

MAX_PHRASES = 500
MAX_EXAMPLES, MAX_SECONDS, MAX_TOO_SLOW = 300, 0.5, 3  # of the utterances that are analysed
MAX_NAMED = 40  # in one cell


class Entry(NamedTuple):
    """What a report says of a construction."""

    cxn: Construction
    category: str
    meaning: tuple[Term, ...]
    words: list[str]
    slots: list[str]  # their categories
    row: list[str | int]  # its words, and its slots by their places, if it is a phrase

    @property
    def uses(self) -> int:
        return uses if type(uses := self.cxn.attributes.get("uses")) is int else 0


def _entry(rule: Rule) -> Entry:
    plan, outline = rule.plan, rule.outline
    made = [merge for merge in plan.merges if not merge.lock and merge.role.kind != "searched"]
    meanings = [merge.pattern.term for merge in plan.merges if merge.feature == "meaning"]
    texts = [[x.value for x in leaves(fact.term) if type(x) is Text] for fact in plan.facts]
    slots = [
        category(
            {merge.feature: merge.pattern.term for merge in plan.merges if merge.role is role}
            | {entry.feature: entry.value.term for entry in role.matched}
        )
        for role in plan.searched
    ]
    row = outline.row if outline and not outline.refines else ()
    return Entry(
        plan.cxn,
        category({merge.feature: merge.pattern.term for merge in made}),
        tuple([p for meaning in meanings if type(meaning) is tuple for p in meaning]),
        [word for found in texts for word in found if word.strip()],
        slots,
        [p.role if isinstance(p, Slot) else "".join(texts[p.fact]).strip() for p in row],
    )


def _entries(grammar: Grammar) -> list[Entry]:
    """The most used first."""
    index = grammar.index(Direction.COMPREHENSION)
    entries = [_entry(index.rule(card)) for card in grammar.cards]
    return sorted(entries, key=lambda entry: (-entry.uses, -entry.cxn.score))


def _fitting(grammar: Grammar, name: str) -> list[str]:
    """A category and those that it matches, by the weights of their links."""
    weights = grammar.categories.neighbours(name)
    linked = grammar.categories.matches(grammar.settings.linking, name)
    return [name, *sorted(linked, key=lambda other: -weights.get(other, 0))]


def _some(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join([*names[:MAX_NAMED], *["..."] * (len(names) > MAX_NAMED)])


def sections(run: Run) -> list[Section]:
    """All that a game's report shows of the grammar of one run."""
    said = [run.columns[name] for name in ("question", "utterance") if name in run.columns]
    heard = [text for column in said for text in column[::-1] if isinstance(text, str)]
    grammar, shown = run.grammar, phrases(run.grammar, heard)
    linking = [shown] if shown.table else [report.network(run)] if grammar.categories else []
    return [*linking, words(grammar), report.constructions(run)]


def phrases(grammar: Grammar, utterances: Iterable[str] = ()) -> Section:
    """Each construction that puts words and slots in a row, as those of `def-phrase` do.

    Examples come from the constructions' `:example` attributes, and then from `utterances`.
    """
    entries = _entries(grammar)
    if not (built := [entry for entry in entries if entry.row and entry.slots]):
        return Section("Phrases", "No construction builds a phrase from other phrases.")
    members: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        members[entry.category].append(entry)
    fillers = {
        slot: [name for name in _fitting(grammar, slot) if name in members]
        for slot in {slot for entry in built for slot in entry.slots}
    }
    recursive = _recursive(built, fillers)

    def wording(entry: Entry) -> str:
        def slot(name: str) -> str:
            return f"[{(fillers[name] or [name])[0]}{' …' * (len(fillers[name]) > 1)}]"

        parts = [slot(entry.slots[x]) if isinstance(x, int) else x for x in entry.row]
        return " ".join(filter(None, parts or entry.words))

    def details(entry: Entry) -> str:
        lines = [f"{entry.cxn.name}, score {entry.cxn.score:g}"]
        for i, slot in enumerate((entry.slots[x] for x in entry.row if isinstance(x, int)), 1):
            lines.append(f"Slot {i} takes:")
            for name in fillers[slot][:MAX_NAMED]:
                lines.append(f"  {name}, as in: {'; '.join(map(wording, members[name][:3]))}")
        return "\n".join(lines)

    shown = built[:MAX_PHRASES]
    examples = _examples(grammar, shown, utterances)
    places = {name: place for place, name in enumerate(members)}
    table = [
        [
            entry.category,
            (wording(entry), details(entry)),
            " ".join(map(show, entry.meaning)),
            examples.get(entry.cxn.name, ""),
            "yes" * (entry.cxn.name in recursive),
            entry.uses or "",
        ]
        for entry in sorted(shown, key=lambda entry: places[entry.category])
    ]
    text = f"{len(built):,} constructions have slots, and {len(recursive):,} of them are recursive."
    text += f" The {MAX_PHRASES} most used are listed." * (len(built) > MAX_PHRASES)
    text += " A slot is shown by a category that fills it, with … if others do too."
    text += " Click a phrase for all that fills its slots, and an example for its tree."
    head = ["category", "phrase", "meaning", "example", "recursive", "uses"]
    return Section("Phrases", text, table=_table(head, table))


def _table(head: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Without the columns that this grammar has nothing for."""
    filled = [i for i in range(len(head)) if any(row[i] for row in rows)]
    return [[row[i] for i in filled] for row in [head, *rows]] if rows else []


def _recursive(built: Sequence[Entry], fillers: dict[str, list[str]]) -> set[str]:
    """The constructions that can occur within one of their own slots."""
    graph: networkx.DiGraph[tuple[str, str]] = networkx.DiGraph()
    for entry in built:
        graph.add_edge(("category", entry.category), node := ("construction", entry.cxn.name))
        graph.add_edges_from((node, ("slot", slot)) for slot in entry.slots)
    for slot, names in fillers.items():
        graph.add_edges_from((("slot", slot), ("category", name)) for name in names if name)
    cycles = [part for part in networkx.strongly_connected_components(graph) if len(part) > 1]
    return {name for part in cycles for kind, name in part if kind == "construction"}


def _examples(
    grammar: Grammar, entries: Sequence[Entry], utterances: Iterable[str]
) -> dict[str, tuple[str, str]]:
    """For each construction, words that it has covered, and the tree of their whole utterance."""
    stated = [entry.cxn.attributes.get("example") for entry in entries]
    texts = dict.fromkeys([*(text.value for text in stated if type(text) is Text), *utterances])
    wanted, found, too_slow = {entry.cxn.name for entry in entries}, {}, 0
    for text in islice(texts, MAX_EXAMPLES):
        if not wanted or too_slow == MAX_TOO_SLOW:
            break
        try:
            result = grammar.comprehend(text, max_seconds=MAX_SECONDS, repairs=False)
        except FcgError:
            continue
        too_slow += bool(result.limit)
        if result and result.node:
            analysis = Analysis(grammar, result.node)
            for unit in analysis.units[::-1]:  # the outermost, to show what it can hold
                for name in wanted & {cxn.name for cxn in unit.constructions}:
                    found[name] = _bracketed(analysis, unit), "\n".join(analysis.lines())
                    wanted.remove(name)
    for entry, example in zip(entries, stated, strict=True):
        if entry.cxn.name in wanted and type(example) is Text:
            found[entry.cxn.name] = example.value, "No analysis with this construction was found."
    return found


def _bracketed(analysis: Analysis, unit: Constituent) -> str:
    """A unit's words, with brackets around what fills each slot."""
    opens, closes = (Counter(getattr(c, edge) for c in unit.children) for edge in ("first", "last"))
    return "".join(
        " " * (not word.joined) + "[" * opens[place] + word.text + "]" * closes[place]
        for place, word in enumerate(analysis.words)
        if unit.first <= place <= unit.last
    ).strip()


def words(grammar: Grammar) -> Section:
    """Each word with its meaning, concept and category, and the constructions that it is in."""
    own: dict[str, list[Entry]] = defaultdict(list)
    within: dict[str, list[str]] = defaultdict(list)
    takers: dict[str, list[str]] = defaultdict(list)
    for entry in _entries(grammar):
        for slot in dict.fromkeys(entry.slots):
            takers[slot].append(entry.cxn.name)
        whole = entry.cxn.attributes.get("kind") == "holophrase" or len(entry.words) > 3
        if entry.slots or whole:
            for word in dict.fromkeys(entry.words):
                within[word].append(entry.cxn.name)
        elif entry.words:
            own[" ".join(entry.words)].append(entry)
    entities = grammar.entities
    induced = {name: e.concepts for name, e in entities.items() if isinstance(e, Category)}
    listed = [*own, *(word for word in within if word not in own)]
    table: list[Sequence[Any]] = []
    for word in listed[:MAX_LISTED]:
        entries, holders = own.get(word, []), within.get(word, [])
        atoms = dict.fromkeys(str(x) for entry in entries for x in leaves(entry.meaning))
        concepts = [name for name in atoms if isinstance(entities.get(name), Concept)]
        categories = [*dict.fromkeys(entry.category for entry in entries if entry.category)]
        fits = [slot for name in categories for slot in _fitting(grammar, name)]
        hosts = [*dict.fromkeys(name for slot in fits for name in takers.get(slot, ()))]
        groups = [
            f"{name} ({_some(group)})" for name, group in induced.items() if {*group} & {*concepts}
        ]
        row = [
            word,
            "; ".join(" ".join(map(show, entry.meaning)) for entry in entries[:MAX_NAMED]),
            _concept_cell(concepts, entities),
            ", ".join(groups or categories),
            _constructions_cell(entries, holders, hosts),
        ]
        table.append(row)
    text = f"{len(listed):,} words, each with what it means on its own, if anything."
    text += f" The first {MAX_LISTED:,} are listed." * (len(listed) > MAX_LISTED)
    table.sort(key=lambda row: (not row[1], row[0]))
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
    own: Sequence[Entry], holders: Sequence[str], hosts: Sequence[str]
) -> tuple[str, str]:
    lists = {
        "of its own": [e.cxn.name for e in own],
        "with it as a fixed word": holders,
        "with a slot for it": hosts,
    }
    line = ", ".join(f"{len(names):,} {what}" for what, names in lists.items() if names)
    parts = [dsl.show_construction(entry.cxn) for entry in own[:MAX_NAMED]]
    for what, names in [*lists.items()][1:]:
        parts += [_some([f"{what.capitalize()}:", *names], "\n  ")] * bool(names)
    return line, "\n\n".join(parts)
