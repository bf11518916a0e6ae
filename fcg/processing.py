"""One input on its way through the engine: into a structure, through the search, out as results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import TYPE_CHECKING, Any, TypedDict

from fcg.construction import Direction
from fcg.errors import InputError, Runaway
from fcg.form import check_size, de_render
from fcg.logic import (
    PYTHON,
    Backend,
    Network,
    Term,
    Var,
    check_depth,
    equivalent,
    fingerprint,
    fresh,
    rename,
    show,
    variables,
)
from fcg.patterns import Context, Unordered, Whole
from fcg.render import render, write
from fcg.result import Result, Status
from fcg.root import Root
from fcg.scope import render_scoped
from fcg.search.best_first import BestFirst
from fcg.search.budget import Budget, LimitReached
from fcg.search.coverage import unusable
from fcg.search.dive import dive
from fcg.search.goals import Goal
from fcg.search.node import Node
from fcg.search.problem import Problem
from fcg.structure import Structure, stored_value

if TYPE_CHECKING:
    from fcg.grammar import Grammar


class Options(TypedDict, total=False):
    seed: int | None  # breaks ties at random, for variety
    goals: Sequence[str | Callable[[Node], bool]]  # in place of the grammar's goal tests
    max_nodes: int
    max_depth: int
    max_seconds: float
    backend: Backend
    observer: Callable[[Node], object]  # is called with every node that the search makes


_LIMITS = ("max_nodes", "max_depth", "max_seconds")


class Processing:
    def __init__(
        self, grammar: Grammar, direction: Direction, given: Any, options: Options
    ) -> None:
        self._grammar = grammar
        self._direction = direction
        self._index = grammar.index(direction)
        self._input = given
        self._options = options
        settings = grammar.settings
        if options:
            if unknown := options.keys() - Options.__annotations__:
                raise TypeError(f"unknown option {min(unknown)!r}")
            limits: dict[str, Any] = {k: v for k, v in options.items() if k in _LIMITS}
            settings = replace(settings, **limits) if limits else settings
        self._budget = Budget(settings)
        self._tokens: Sequence[str] = ()
        structures = self._initial_structures(given)
        self._start = next(structures)  # now, so that bad input is refused now
        self._structures = chain([self._start], structures)
        self._found = 0
        self._reached: Node | None = None
        self._meanings: dict[int, list[Network]] = {}
        self._utterances: set[tuple[str, ...]] = set()
        self._first: Network | None = None

    def _initial_structures(self, given: Any) -> Iterator[Structure]:
        extensions, settings = self._grammar.extensions, self._budget.settings
        if self._direction is Direction.FORMULATION:
            if isinstance(given, str):
                given = self._grammar.meaning(given)
        elif extensions.de_render and not isinstance(given, Mapping):
            given = extensions.de_render(given)
        elif isinstance(given, str) or not isinstance(given, Mapping):
            root, self._tokens = de_render(given, settings, self._index.vocabulary)
            yield self._structure(root, {"root": {}})
            return
        if isinstance(given, Mapping):
            yield self._structure_of(given)
            return

        meaning = _predicates(given)
        # A variable in the input may be equated with another, but that is rarely what is meant:
        # the solutions that keep them all distinct come first.
        unknowns = variables(tuple([x for p in meaning for x in p if type(x) is not str]))
        yield self._meant(meaning, {v: f"{v.name}#{i}" for i, v in enumerate(unknowns)})
        if unknowns and not settings.distinct_variables:
            yield self._meant(meaning, {v: fresh(v.name) for v in unknowns})

    def _meant(self, meaning: Term, names: dict[Var, Term]) -> Structure:
        root = Root.of({"meaning": rename(meaning, names) if names else meaning})
        return self._structure(root, {"root": {}})

    def _structure_of(self, given: Mapping[str, Mapping[str, Any]]) -> Structure:
        units = {name: stored_value(features) for name, features in {"root": {}, **given}.items()}
        names = {variable: fresh(variable.name) for variable in variables(tuple(units.values()))}
        units = {name: dict(rename(features, names)) for name, features in units.items()}
        listed = dict.fromkeys([self._direction.input, *self._index.vocabulary.hashed])
        return self._structure(
            Root.of({f: _predicates(units["root"].pop(f, ())) for f in listed}), units
        )

    def _structure(self, root: Root, units: dict[Term, Any]) -> Structure:
        if missing := [f for f in self._index.vocabulary.hashed if f not in root.facts]:
            root = root.extended(dict.fromkeys(missing, ()))
        return Structure(units, {}, root, root.everything)

    def _problem(self, structure: Structure) -> Problem:
        grammar, options, settings = self._grammar, self._options, self._budget.settings
        forward = self._direction is Direction.COMPREHENSION
        goals = options.get(
            "goals", settings.comprehension_goals if forward else settings.formulation_goals
        )
        supplied = {"re-enter-produced-utterance": self._re_enters, **grammar.extensions.goal_tests}
        goal = Goal([g for g in goals if isinstance(g, str)], settings.hierarchy_features, supplied)
        goal.others += [test for test in goals if not isinstance(test, str)]
        seed = options.get("seed")
        return Problem(
            self._index,
            grammar.categories,
            grammar.extensions,
            options.get("backend", PYTHON),
            structure,
            goal,
            self._budget,
            None if seed is None else Random(seed),
            options.get("observer"),
        )

    def nodes(self) -> Iterator[Node]:
        """Every node that passes the goal, at least once."""
        try:
            for structure in self._structures:
                problem = self._problem(structure)
                try:
                    greedy = not problem.heuristics and problem.settings.strategy != "breadth-first"
                    node = dive(problem) if greedy else None
                finally:
                    self._reached = self._reached or problem.reached
                if node:
                    yield node
                    self._budget.restart_clock()
                if node or not (problem.goal.impossible or unusable(problem)):
                    self._budget.reached = None  # what the dive cut off may be hopeless anyway
                    for node in BestFirst(problem):
                        yield node
                        self._budget.restart_clock()
                    if self._budget.reached:
                        return
        except LimitReached:
            return
        except Runaway:
            self._budget.reached = "size"

    def distinct_nodes(self) -> Iterator[Node]:
        """As `nodes`, but the complete search does not repeat what the dive found."""
        nodes = self.nodes()
        if (first := next(nodes, None)) is None:
            return
        yield first

        def outline(node: Node) -> Any:
            return sorted(cxn.name for cxn in node.applied), node.structure.present

        for node in nodes:
            if (
                first
                and outline(node) == outline(first)
                and equivalent(node.meaning, first.meaning)
            ):
                first = None
            else:
                yield node

    def results(self) -> Iterator[Result]:
        for node in self.nodes():
            result = Result(
                "ok", self._input, tokens=self._tokens, nodes=self._budget.nodes, node=node
            )
            if self._direction is Direction.COMPREHENSION:
                result.meaning = node.meaning
                if not self._is_new(result.meaning):
                    continue
            else:
                rendered = self._render(node)
                if rendered is None or tuple(rendered[0]) in self._utterances:
                    continue
                self._utterances.add(tuple(rendered[0]))
                result.utterance, result.text = rendered[0], write(*rendered, self._budget.settings)
            self._found += 1
            yield result

    def summary(self) -> Result:
        budget = self._budget
        status: Status = "limit" if budget.reached else "ok" if self._found else "no-solution"
        return Result(
            status,
            self._input,
            tokens=self._tokens,
            nodes=budget.nodes,
            limit=budget.reached,
            node=self._reached,
        )

    def _is_new(self, meaning: Network) -> bool:
        if self._first is None:  # most callers want one solution, and should not pay for this
            self._first = meaning
            return True
        if not self._meanings:
            self._meanings[fingerprint(self._first)] = [self._first]
        similar = self._meanings.setdefault(fingerprint(meaning), [])
        if any(equivalent(meaning, other) for other in similar):
            return False
        similar.append(meaning)
        return True

    def _render(self, node: Node) -> tuple[list[str], bool] | None:
        if custom := self._grammar.extensions.render:
            pieces = custom(node)
            return None if pieces is None else (list(pieces), True)
        if self._grammar.index(Direction.COMPREHENSION).vocabulary.scoped:
            hierarchy = self._budget.settings.hierarchy_features
            return render_scoped(node.form, node.structure, hierarchy)
        return render(node.form)

    def _re_enters(self, node: Node) -> bool:
        """Whether the utterance is understood as part of the input, with no two things confused."""
        rendered = self._render(node) if self._direction is Direction.FORMULATION else None
        heard = self._grammar.comprehend(rendered[0]).meaning if rendered else None
        if heard is None:
            return False
        meant = tuple([term for _, term in self._start.root.facts["meaning"]])
        context = Context(PYTHON, None, self._budget.check_time, {})
        ways = Unordered(tuple(map(Whole, heard))).injections(meant, {}, context)
        return any(len(set(b.values())) == len(b) for b in ways)


def _predicates(given: Any) -> tuple[Term, ...]:
    predicates = tuple(given)
    check_size(len(predicates), "predicates")
    check_depth(predicates)
    try:
        hash(predicates)
    except TypeError:
        predicates = stored_value(predicates)
    for predicate in predicates:
        if type(predicate) is not tuple or not predicate or type(predicate[0]) is not str:
            raise InputError(f"expected a predicate such as (dog x), found {show(predicate)}")
    return predicates
