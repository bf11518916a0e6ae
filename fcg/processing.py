"""One input on its way through the engine: into a structure, through the search, out as results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import inf
from random import Random
from typing import Any, TypedDict

from fcg.categories import CategorialNetwork
from fcg.chart.phrases import Chart, Hook
from fcg.construction import Direction
from fcg.errors import GrammarError, InputError, Runaway
from fcg.extensions import GoalTest, Units
from fcg.fixes import Repair
from fcg.form import Rendering, Unwritable, character_root, render, token_root, write
from fcg.form.scope import TooSlow, render_scoped
from fcg.inventory import ConstructionInventory, GrammarView
from fcg.logic import (
    PYTHON,
    Backend,
    Lattice,
    Network,
    Predicate,
    Term,
    check_depth,
    equivalent,
    fingerprint,
    fresh,
    rename,
    show,
    variables,
)
from fcg.meaning_roots import meaning_roots
from fcg.node import Node
from fcg.patterns import Context, Unordered, Whole
from fcg.repairs.choosing import mendings
from fcg.repairs.diagnostics import diagnosed
from fcg.result import Result, Status
from fcg.root import MAX_FACTS, Root, TextRoot, check_size
from fcg.search.budget import Budget, LimitReached
from fcg.search.problem import Problem
from fcg.solving import Solver, best_partial, obstacle
from fcg.structure import Features, Structure, stored_value


class Options(TypedDict, total=False):
    seed: int | None  # breaks ties at random, for variety
    goals: Sequence[str | GoalTest]  # in place of the grammar's goal tests
    repairs: bool  # False turns the grammar's repairs off
    max_nodes: int
    max_depth: int
    max_seconds: float
    max_work: int  # steps to the next solution; unlike time, they do not depend on the machine
    backend: Backend
    observer: Callable[[Node], object]  # is called with every node that the search makes


_LIMITS = ("max_nodes", "max_depth", "max_seconds")
_UNREPAIRED: Options = {"repairs": False}


class Processing:
    """One call of a grammar. It is lazy: nothing is searched until a result is asked for."""

    def __init__(
        self,
        grammar: ConstructionInventory,
        direction: Direction,
        given: Any,
        options: Options,
        whole: bool = True,
    ) -> None:
        """Unless `whole`, it does not matter what the grammar demands of the top unit."""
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
        if settings.top and not whole:
            settings = replace(settings, top=())
        self._budget = Budget(settings, options.get("max_work", inf))
        self._later = self._initial_structures(given)
        self._starts = [next(self._later)]  # now, so that bad input is refused now
        self._start = self._starts[0][0]
        self._problem: Problem | None = None
        self._found = 0
        self._repairs: Sequence[Repair] = ()
        self._unwritable: Node | None = None
        self._meanings: dict[int, list[Network]] = {}  # those given so far, by fingerprint
        self._utterances: set[tuple[str, ...]] = set()
        self._first: Network | None = None

    def _initial_structures(self, given: Any) -> Iterator[tuple[Structure, GoalTest | None]]:
        """A meaning with variables can have two, as `fcg.meaning_roots` explains."""
        extensions = self._grammar.extensions
        if self._direction is Direction.FORMULATION:
            if isinstance(given, str):
                given = self._grammar.meaning(given)
        elif extensions.de_render and not isinstance(given, Mapping):
            given = extensions.de_render(given)
            if not isinstance(given, Sequence | Mapping):
                raise InputError(f"de_render must give text, tokens or units, not {given!r:.60}")
        if not isinstance(given, str) and isinstance(given, Mapping):
            yield self._structure_of(given), None
            return
        units = _units(extensions.initial_units)
        if self._direction is Direction.COMPREHENSION:
            yield self._structure(self._de_render(given), units), None
            return
        meaning, names = _predicates(given), self._index.vocabulary.predicates
        shortcuts = (
            [*islice(given.shortcuts(names), MAX_FACTS)] if isinstance(given, Lattice) else ()
        )
        for root, test in meaning_roots(meaning, self._index, shortcuts):
            yield self._structure(root, units), test

    def _de_render(self, utterance: str | Sequence[str]) -> TextRoot:
        words, settings = self._index.vocabulary, self._budget.settings
        if words.uses_characters:
            ordered, adjoining = "precedes" in words.predicates, bool(words.adjoining)
            return character_root(
                utterance, words.lexicon, ordered, adjoining, settings.max_seconds
            )
        kinds = words.predicates if settings.order_facts is None else settings.order_facts
        return token_root(utterance, words.lexicon, kinds)

    def _structure_of(self, given: Mapping[str, Mapping[str, Any]]) -> Structure:
        units = _units(given)
        listed = dict.fromkeys([self._direction.input, *self._index.vocabulary.hashed])
        return self._structure(
            Root.of({f: _predicates(units["root"].pop(f, ())) for f in listed}), units
        )

    def _structure(self, root: Root, units: dict[Term, Features]) -> Structure:
        if missing := [f for f in self._index.vocabulary.hashed if f not in root.facts]:
            root = root.extended(dict.fromkeys(missing, ()))
        return Structure(units, {}, root, root.everything)

    def problems(self) -> Iterator[Problem]:
        """One for each search that the input takes."""
        yield from (self.problem(*start) for start in [*self._starts])
        for start in self._later:
            self._starts.append(start)
            yield self.problem(*start)

    def problem(
        self,
        structure: Structure | None = None,
        test: GoalTest | None = None,
        budget: Budget | None = None,
        categories: CategorialNetwork | None = None,
    ) -> Problem:
        """`test` is one more goal test. A search with a `budget` of its own is not observed."""
        grammar, options, settings = self._grammar, self._options, self._budget.settings
        forward = self._direction is Direction.COMPREHENSION
        goals = options.get(
            "goals", settings.comprehension_goals if forward else settings.formulation_goals
        )
        supplied = {"re-enter-produced-utterance": self._re_enters, **grammar.extensions.goal_tests}
        seed = options.get("seed")
        return Problem(
            self._index,
            categories or grammar.categories,
            grammar.extensions,
            options.get("backend", PYTHON),
            structure or self._start,
            [*goals, test] if test else goals,
            supplied,
            budget or self._budget,
            None if seed is None else Random(seed),
            None if budget else options.get("observer"),
        )

    def nodes(self) -> Iterator[Node]:
        """Every node that passes the goal, at least once."""
        try:
            # A chart with the weak links is large, so the first solution is sought without them.
            floor, categories = self._budget.settings.weak_links, self._grammar.categories
            if floor is not None and (strong := categories.strong(floor)) is not categories:
                self._problem = self.problem(*self._starts[0], categories=strong)
                yield from islice(Solver(self._problem).solutions(), 1)
            for problem in self.problems():
                self._problem = problem
                yield from Solver(problem).solutions()
                if self._budget.reached:
                    return
        except LimitReached:
            return
        except Runaway:
            self._budget.reached = "size"

    def chart(self, hook: Hook | None) -> Chart:
        problem = self.problem()
        if cause := obstacle(problem):
            raise GrammarError(f"this grammar has no chart for the input: {cause}")
        return Chart(problem, hook)

    def count(self) -> int | None:
        """The number of analyses, or None if a limit keeps it from being known."""
        budget = self._budget
        budget.restart_clock()
        try:
            total = sum([Solver(problem).count() for problem in self.problems()])
        except (LimitReached, Runaway):
            budget.reached = budget.reached or "size"
        budget.restart_clock()
        return None if budget.reached else total

    def distinct_nodes(self) -> Iterator[Node]:
        """As `nodes`, but the complete search does not repeat what the dive found."""
        nodes = self.nodes()
        if (first := next(nodes, None)) is None:
            return
        yield first
        self._budget.restart_clock()

        def gist(node: Node) -> tuple[list[str], int]:
            return sorted(cxn.name for cxn in node.applied), node.structure.present

        for node in nodes:
            if first and gist(node) == gist(first) and equivalent(node.meaning, first.meaning):
                first = None
            else:
                yield node
                self._budget.restart_clock()

    def first(self) -> Result:
        """The first solution, or the report that there is none."""
        return next(self.results(), None) or self.summary()

    def results(self) -> Iterator[Result]:
        """The distinct solutions or, if there are none, those of a repaired utterance."""
        budget, root = self._budget, self._start.root
        with suppress(LimitReached):
            yield from self._routine()
            wanted = budget.settings.repairs and self._options.get("repairs", True)
            if wanted and isinstance(root, TextRoot) and not (self._found or budget.reached):
                yield from self._repaired(root)

    def _repaired(self, root: TextRoot) -> Iterator[Result]:
        """The solutions of the first mended utterance that has any."""
        budget = self._budget
        options: Options = {**self._options, **_UNREPAIRED}
        options.pop("observer", None)

        def mended(view: GrammarView, repairs: Sequence[Repair], utterance: Any) -> Processing:
            grammar = view.having([cxn for repair in repairs for cxn in repair.fix.constructions])
            return Processing(grammar, Direction.COMPREHENSION, utterance, options)

        # One view has all the fixes, among which the chart chooses. The other has those on trial.
        offered, tried = GrammarView(self._grammar), GrammarView(self._grammar)
        words = diagnosed(self._grammar, root, budget.check_time)
        for utterance, repairs in mendings(
            lambda repairs: mended(offered, repairs, self._input).problem(budget=budget), words
        ):
            cost = sum([repair.cost for repair in repairs])
            for result in (trial := mended(tried, repairs, utterance)).results():
                result.status, result.input, result.repairs = "repaired", self._input, repairs
                result.weight = None if result.weight is None else round(result.weight - cost, 9)
                self._repairs = repairs
                yield result
            budget.reached = trial._budget.reached
            if self._repairs or budget.reached:
                return
            budget.check_time()

    def _routine(self) -> Iterator[Result]:
        """The distinct solutions that need no repair."""
        self._budget.restart_clock()
        for node in self.nodes():
            result = Result("ok", self._input, nodes=self._budget.nodes, ends=[node])
            if self._direction is Direction.COMPREHENSION:
                result.meaning, result.tokens = node.meaning, self._tokens(node)
                if not self._is_new(result.meaning):
                    continue
            else:
                rendered = self._render(node)
                if rendered is None or tuple(rendered.pieces) in self._utterances:
                    continue
                self._utterances.add(tuple(rendered.pieces))
                result.utterance = rendered.pieces
                result.text = write(rendered, self._budget.settings)
            if self._budget.settings.ranking == "weights":
                result.weight = round((self._problem or self.problem()).weight(node), 9)
            self._found += 1
            yield result
            self._budget.restart_clock()

    def summary(self) -> Result:
        budget = self._budget
        found: Status = "ok" if self._found else "repaired" if self._repairs else "no-solution"
        return Result(
            "limit" if budget.reached else found,
            self._input,
            tokens=self._tokens(None),
            nodes=budget.nodes,
            limit=budget.reached,
            ends=self._ends,
            repairs=self._repairs,
        )

    def _ends(self) -> list[Node]:
        """The nodes that a failure shows. After a limit, no better ones are searched for."""
        reached = self._problem.reached if self._problem else Node(self._start, self._direction)
        if self._unwritable or self._budget.reached:
            return [self._unwritable or reached]
        budget = Budget(self._budget.settings)
        try:
            return best_partial(lambda: self.problem(budget=budget))
        except (LimitReached, Runaway):
            return [reached]

    def _tokens(self, node: Node | None) -> Sequence[str]:
        if not isinstance(root := self._start.root, TextRoot):
            return ()
        return root.words(node.form if node and root.unusual else None)

    def _is_new(self, meaning: Network) -> bool:
        if self._first is None:  # most callers want one solution, and should not pay for this
            self._first = meaning
            return True
        if not self._meanings:
            self._meanings[fingerprint(self._first)] = [self._first]
        similar = self._meanings.setdefault(fingerprint(meaning), [])
        if any(meaning == other or equivalent(meaning, other) for other in similar):
            return False
        similar.append(meaning)
        return True

    def _render(self, node: Node) -> Rendering | None:
        try:
            return rendering(self._grammar, node, self._budget.settings.max_seconds)
        except TooSlow as error:
            self._budget.reached = "time"
            raise LimitReached(str(error)) from None
        except Unwritable:
            self._unwritable = self._unwritable or node
            return None

    def _re_enters(self, node: Node) -> bool:
        """Whether the utterance is understood as part of the input, with no two things confused."""
        rendered = self._render(node) if self._direction is Direction.FORMULATION else None
        if not rendered:
            return False
        hearing = Processing(self._grammar, Direction.COMPREHENSION, rendered.pieces, _UNREPAIRED)
        if (heard := hearing.first().meaning) is None:
            return False
        meant = tuple([term for _, term in self._start.root.facts["meaning"]])
        context = Context(PYTHON, None, self._budget.check_time, {})
        ways = Unordered(tuple(map(Whole, heard))).injections(meant, {}, context)
        return any(len(set(b.values())) == len(b) for b in ways)


def rendering(grammar: ConstructionInventory, node: Node, seconds: float) -> Rendering:
    """The utterance of a node. Raises `Unwritable` if it has none."""
    if custom := grammar.extensions.render:
        if (pieces := custom(node)) is None:
            raise Unwritable("the renderer gives no utterance")
        return Rendering(list(pieces), True)
    if grammar.index(Direction.COMPREHENSION).vocabulary.scoped:
        return render_scoped(node.form, node.structure, grammar.settings.scoping, seconds)
    return render(node.form, seconds)


def _units(given: Units) -> dict[Term, Features]:
    if not given:
        return {"root": {}}
    given = {"root": {}, **given}
    stored = {  # a unit that holds only symbols needs no converting
        name: stored_value(features)
        for name, features in given.items()
        if type(features) is not dict or {*map(type, features.values())} - {str}
    }
    names = {variable: fresh(variable.name) for variable in variables(tuple(stored.values()))}
    return {
        name: dict(rename(stored[name], names) if name in stored else features)  # type: ignore[arg-type]
        for name, features in given.items()
    }


def _predicates(given: Any) -> tuple[Predicate, ...]:
    predicates = tuple(given)
    check_size(len(predicates), "predicates")
    check_depth(predicates)
    try:
        hash(predicates)
    except TypeError:
        predicates = tuple(map(stored_value, predicates))
    for predicate in predicates:
        if type(predicate) is not tuple or not predicate or type(predicate[0]) is not str:
            raise InputError(f"expected a predicate such as (dog x), found {show(predicate)}")
    return predicates
