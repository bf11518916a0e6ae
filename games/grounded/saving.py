"""The default learner's .cxn file: its grammar of questions, its other words, and its concepts."""

from __future__ import annotations

from collections.abc import Iterator

from dsl.language.entities import show_entity
from fcg import Grammar
from fcg.logic import Term, Var
from games.grounded.repertoire import Repertoire
from games.induction import Inventory, Rule
from games.induction.inventory import Entry, entry_of
from games.induction.names import Names

UNPLACED = "grounded-word"  # the category of a word that no question has given a place


def with_concepts(text: str, grammar: Grammar, repertoire: Repertoire) -> str:
    """The text of a grammar, with a word for each concept or relation that it never names."""
    named = {entity for cxn in grammar for entity in _bound(cxn.conditional)}
    names, variable, entries = Names(cxn.name for cxn in grammar), Var("a"), []
    for word in [word for word in repertoire.words if word not in named]:
        kind = "concept" if word in repertoire.rows else "relation"
        rule = Rule((word,), (("bind", kind, variable, word),), (variable,))
        entries.append(Entry(names.of(rule, "cxn"), rule, UNPLACED))
    parts = [text, Inventory(entries, {}, grammar.settings).body()] if entries else [text]
    parts += [show_entity(name, entity) for name, entity in repertoire.entities().items()]
    return "\n\n".join(map(str.rstrip, parts)) + "\n"


def of_questions(grammar: Grammar) -> Grammar | None:
    """What a saved grammar has learned from questions, if anything. The rest is written anew."""
    kept = [cxn for cxn in grammar if not (x := entry_of(cxn)) or x.category != UNPLACED]
    if all(cxn.attributes.get("repair") == "reference" for cxn in kept):  # as flat grammars say
        return None
    earlier = Grammar(grammar.name, kept, grammar.settings)
    earlier.categories, earlier.networks = grammar.categories, grammar.networks
    return earlier


def _bound(term: Term) -> Iterator[Term]:
    """The entities of the bind statements within a term."""
    if isinstance(term, tuple):
        if len(term) == 4 and term[0] == "bind":
            yield term[3]
        for part in term:
            yield from _bound(part)
