"""Writing a grammar as a Lisp file that Babel loads, with every setting spelled out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dsl.babel.keywords import COLON, with_colons
from dsl.babel.regexes import for_babel
from dsl.language.configuration import configuration, mode
from dsl.writer import header, show_construction
from fcg import Construction, Direction, FeatureType, Grammar
from fcg.construction import is_hashed
from fcg.logic import Predicate, Real, Term, Text, show

EXPORTER = Path(__file__).with_name("export.lisp")  # users load it into their own Babel
_OURS = (
    "max-seconds", "world", "fold-case", "language", "distinct-variables", "punctuation",
    "end-mark", "top", "ranking", "repairs", "notation", "weak-links", "skip-unknown-goal-tests",
)  # fmt: skip


def dumps_lisp(grammar: Grammar) -> str:
    # Babel's suppliers that exhaust each set miss constructions when they are hashed.
    hashed = not _characters(grammar) and grammar.settings.sets != "exhaustive"
    opening = header(grammar, babel_types(grammar), babel_configuration(grammar, hashed))
    parts = [
        "\n".join([*(f";; {loss}" for loss in lisp_losses(grammar)), "(in-package :fcg)"]),
        opening + ("\n  :hashed t)" if hashed else ")"),
        *(
            show_construction(_with_hash_keys(cxn, grammar) if hashed else cxn)
            for cxn in babel_constructions(grammar)
        ),
    ]
    if grammar.categories:
        parts.append(f"(add-categories '{show(tuple(grammar.categories))} *fcg-constructions*)")
        parts += [
            f"(add-link '{show(a)} '{show(b)} *fcg-constructions* :weight {Real(weight)})"
            for a, b, weight in grammar.categories.links()
        ]
    return "\n\n".join(parts) + "\n"


def babel_constructions(grammar: Grammar) -> list[Construction]:
    """The constructions with their keywords marked, and their texts escaped."""
    marked = with_colons(grammar)
    return [one for cxn in marked for one in for_babel(cxn)] if _characters(grammar) else marked


def _characters(grammar: Grammar) -> bool:
    return grammar.index(Direction.COMPREHENSION).vocabulary.uses_characters


def babel_types(grammar: Grammar) -> dict[str, FeatureType]:
    types = dict(grammar.index(Direction.COMPREHENSION).types)
    if _characters(grammar):
        types["form"] = FeatureType("set-of-predicates", "handle-regex-sequences")
    return types


def lisp_losses(grammar: Grammar) -> list[str]:
    """What a Lisp file cannot hold of this grammar, or Babel cannot do with it."""
    return babel_losses(grammar, "Babel")


def babel_losses(grammar: Grammar, system: str) -> list[str]:
    settings, losses = grammar.settings, []
    words = grammar.index(Direction.COMPREHENSION).vocabulary
    if settings.fold_case or settings.punctuation or settings.end_mark:
        losses.append(f"{system} does not tokenise as this grammar does: give it a list of tokens.")
    if settings.distinct_variables:
        losses.append(f"{system} may equate the variables of a meaning: give it constants.")
    if words.regexes:
        losses.append(f"{system} does not read (regex ...) in a character sequence.")
    if _characters(grammar) and any(len([*for_babel(cxn)]) > 1 for cxn in grammar):
        losses.append(
            f"{system} reads text as a regular expression, so a construction with a character such"
            ' as "." is written once for each direction.'
        )
    if settings.top:
        losses.append(f"{system} does not test what the top unit is.")
    if settings.repairs:
        losses.append(f"{system} does not have this grammar's repairs.")
    if settings.ranking == "weights":
        losses.append(f"{system} does not rank solutions by their weights.")
    if any(
        survey.plan.is_spare for survey in grammar.index(Direction.FORMULATION).surveys.values()
    ):
        losses.append(f"{system} formulates a word without a meaning for ever.")
    if "last" in words.predicates:
        losses.append(f"{system} makes no (last ...) predicate.")
    held = {
        "Named networks": grammar.networks,
        "Declared tests": grammar.examples,
        "Entities, such as grounded concepts,": grammar.entities,
    }
    return losses + [f"{what} are left out." for what, things in held.items() if things]


def babel_configuration(grammar: Grammar, hashed: bool) -> Iterator[tuple[str, Term]]:
    settings, characters = grammar.settings, _characters(grammar)
    words = grammar.index(Direction.COMPREHENSION).vocabulary
    used, scoped = words.predicates, bool(words.scoped)
    facts = used if settings.order_facts is None else settings.order_facts
    suffix = (
        "-precedes-first"
        if "first" in facts
        else "-precedes" * ("precedes" in facts or "sequence" in facts)
    )
    modes = "de-render-string-meets" + suffix, "generate-and-test"
    if characters:
        modes = "de-render-sequence-predicates", "render-sequences"
    elif scoped:
        modes = "de-render-with-scope", "render-with-scope"
        kinds = settings.scoped_facts
        yield "form-predicates", tuple(words.scoped) if kinds is None else kinds
        spanning = settings.span_feature or next(iter(settings.hierarchy_features), ())
        yield "update-boundaries-feature", spanning
    yield from zip(("de-render-mode", "render-mode"), modes, strict=True)
    for key, goals, consumed in (
        ("parse", settings.comprehension_goals, "sequence" if characters else "strings"),
        ("production", settings.formulation_goals, "meaning"),
    ):
        spelled = [
            f"no-{consumed}-in-root" if goal == "no-input-in-root" else goal for goal in goals
        ]
        yield f"{key}-goal-tests", tuple(spelled)
    if settings.sets == "exhaustive":
        yield "construction-inventory-processor-mode", "default"
        yield "node-expansion-mode", "default"
        yield "queue-mode", "greedy-best-first"
        yield "priority-mode", "nr-of-applied-cxns"
    hashing = {"ignored": "hashed", "onward": "cxn-sets-hashed"}
    yield (
        "cxn-supplier-mode",
        hashing[settings.sets] if hashed else mode("cxn-supplier-mode", settings) or (),
    )
    if hashed:
        yield "hash-mode", "hash-string-meaning-lex-id"
    yield "parse-order", settings.comprehension_order
    yield "production-order", settings.formulation_order
    yield "search-algorithm", settings.strategy
    yield "heuristics", settings.heuristics
    yield "category-linking-mode", mode("category-linking-mode", settings) or ()
    tests = ("check-duplicate", "restrict-nr-of-nodes", "restrict-search-depth")
    updating = "update-references" + "-dependency-grammar" * settings.lasting_order
    yield "node-tests", (updating,) * scoped + tests
    yield "max-nr-of-nodes", settings.max_nodes
    yield "max-search-depth", settings.max_depth
    # Babel ignores keys that it does not know, so ours travel along.
    yield from (entry for entry in configuration(settings) if entry[0] in _OURS)


def _with_hash_keys(cxn: Construction, grammar: Grammar) -> Construction:
    """Babel takes its keys from attributes, so they are worked out from the locks here."""
    attributes = {
        k: v for k, v in cxn.attributes.items() if k not in ("string", "meaning", "lex-id")
    }
    keys = [_hash_key(cxn, direction, grammar) for direction in Direction]
    # A construction with any key is reached by its keys alone, so each direction needs one.
    if all(keys) and not (keys[0].keys() == keys[1].keys() and keys[0] != keys[1]):
        attributes |= keys[0] | keys[1]
    return replace(cxn, attributes=attributes)


def _hash_key(cxn: Construction, direction: Direction, grammar: Grammar) -> dict[str, Term]:
    consumed = list(_consumed(cxn, direction))
    words = [p[2] for p in consumed if p[0] == "string" and len(p) == 3 and type(p[2]) is Text]
    if words and direction is Direction.COMPREHENSION:
        return {"string": max(words, key=len)}
    names = [p[-1] if p[0] == "bind" and len(p) == 4 else p[0] for p in consumed]
    names = [name for name in names if COLON not in str(name)]  # Babel finds nothing by a keyword
    locks = [feature for unit in cxn.conditional for feature in unit.locks(direction)[0]]
    options = [
        ("lex-id", feature[1]) for feature in locks if len(feature) == 2 and feature[0] == "lex-id"
    ]
    options += [("meaning", name) for name in names if direction is Direction.FORMULATION]
    return dict([(k, v) for k, v in options if type(v) is str and v not in grammar.categories][-1:])


def _consumed(cxn: Construction, direction: Direction) -> Iterator[Predicate]:
    for unit in cxn.conditional:
        for feature in unit.locks(direction)[0]:
            if is_hashed(feature) and feature[1] == direction.input and type(feature[-1]) is tuple:
                for predicate in feature[-1]:
                    if predicate == "not":
                        break
                    if isinstance(predicate, tuple) and predicate[0] != "not":
                        yield predicate
