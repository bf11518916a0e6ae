"""What went wrong with an input: unknown words, what is left over, and the goal tests that fail."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from fcg.compiler.vocabulary import Vocabulary
from fcg.construction import Direction, Feature
from fcg.form import Unwritable
from fcg.grammar import Grammar
from fcg.logic import Network, Predicate, Term, Text, leaves, substitute
from fcg.node import Node
from fcg.processing import rendering
from fcg.search.budget import Budget
from fcg.search.goals import GoalCheck, top_units
from fcg.search.problem import search_context

MAX_SUGGESTED = 5  # each costs a pass over the lexicon


class Diagnosis(NamedTuple):
    unknown: dict[Term, list[Term]]  # each word, predicate or constant, with the nearest known
    leftover: Network
    failed_goals: list[str]
    pieces: list[Term]  # the units at the top of the structure
    unwritable: str | None  # why the form of a formulation is no utterance


def diagnose(grammar: Grammar, node: Node) -> Diagnosis:
    """Examines a node to which nothing more applies, such as a failed result's."""
    settings, words = grammar.settings, grammar.index(node.direction).vocabulary
    forward = node.direction is Direction.COMPREHENSION
    leftover = node.leftover
    unknown = (_unknown_words if forward else _unknown_meanings)(leftover, words)

    context = search_context(grammar.categories, grammar.extensions, Budget(settings))

    def passes(names: list[str], top: tuple[Feature, ...] = ()) -> bool:
        goal = GoalCheck(names, replace(settings, top=top), grammar.extensions.goal_tests, context)
        return goal.passes(node)

    goals = settings.comprehension_goals if forward else settings.formulation_goals
    if settings.top:
        goals = tuple(dict.fromkeys([*goals, "connected-structure"]))
    re_entry = [name for name in goals if name == "re-enter-produced-utterance"]
    failed = [name for name in goals if name not in re_entry and not passes([name])]
    if not failed and not passes([], settings.top):
        failed = ["top"]
    unwritable = None
    if not (forward or failed):
        try:
            rendering(grammar, node, settings.max_seconds)
        except Unwritable as error:
            unwritable, re_entry = str(error), []
    pieces = top_units(node.structure, settings.hierarchy_features)
    if forward:
        hierarchy = settings.hierarchy_features
        pieces.sort(key=lambda name: min((i for i, _ in _words(node, name, hierarchy)), default=0))
    return Diagnosis(unknown, leftover, failed or re_entry, pieces, unwritable)


def _nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    alike = [k for k in known if abs(len(k) - len(word)) < 4] if len(word) < 100 else []
    recased = [other for other in alike if other.lower() == word.lower()]
    return recased or get_close_matches(word, alike, 3, cutoff)


def _unknown_words(leftover: Network, words: Vocabulary) -> dict[Term, list[Term]]:
    texts: list[Text] = []
    for predicate in leftover:
        match predicate:
            case ("string", _, Text() as word, *_):
                texts.append(word)
            case ("sequence", Text() as stretch, *_):
                texts += map(Text, stretch.value.split())
    found = {text: None for text in texts if text not in words.atoms}
    unknown: dict[Term, list[Term]] = {text: [] for text in found}
    for text in islice(found, MAX_SUGGESTED):
        known = (atom.value for atom in words.atoms if type(atom) is Text)
        unknown[text] += map(Text, _nearest(text.value, known))
    return unknown


def _unknown_meanings(leftover: Network, words: Vocabulary) -> dict[Term, list[Term]]:
    names = [name for name in words.predicates if type(name) is str]
    unknown: dict[Term, list[Term]] = {p[0]: [] for p in leftover if p[0] not in words.predicates}
    for name in islice(unknown, MAX_SUGGESTED):
        unknown[name] += _nearest(str(name), names)
    # A constant that no lock names is most often a referent, so only a near miss is reported.
    constants = {x: None for p in leftover for x in p[1:] if type(x) is str and len(x) > 3}
    strange = (x for x in constants if x not in words.atoms and "#" not in x)
    for constant in islice(strange, MAX_SUGGESTED):
        if close := _nearest(constant, (a for a in words.atoms if type(a) is str), 0.8):
            unknown[constant] = [*close]
    return unknown


def covered(node: Node, name: Term, hierarchy: Sequence[str]) -> list[Term]:
    """The words or meaning predicates that a unit, with those below it, took from the input."""
    if node.direction is Direction.FORMULATION:
        return [*_taken(node, name, hierarchy)]
    return [word for _, word in sorted(_words(node, name, hierarchy), key=lambda pair: pair[0])]


def _taken(node: Node, name: Term, hierarchy: Sequence[str]) -> list[Predicate]:
    structure, feature = node.structure, node.direction.input
    names, stack, found = {name}, [name], []
    while stack:
        features = structure.units.get(stack.pop(), {})
        held = substitute(features.get(feature, ()), structure.bindings)
        found += [p for p in held if type(p) is tuple and p] if type(held) is tuple else []
        below = substitute(tuple([features.get(f, ()) for f in hierarchy]), structure.bindings)
        stack += (children := [child for child in leaves(below) if child not in names])
        names.update(children)
    return found


def _words(node: Node, name: Term, hierarchy: Sequence[str]) -> list[tuple[int, Term]]:
    found, places = _taken(node, name, hierarchy), node.structure.root.spans
    words = [(places.get(p[1], (0,))[0], p[2]) for p in found if p[0] == "string" and len(p) == 3]
    return words + [
        (p[2], p[1])
        for p in found
        if p[0] == "sequence" and type(p[-1]) is int and type(p[2]) is int
    ]
