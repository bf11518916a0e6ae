"""Evaluating a semantic network as a program.

Which arguments are bound at each point does not depend on the scene, so the order of evaluation
is worked out once, and a `Program` then runs in any number of scenes.

>>> from irl import Ontology, Primitive
>>> double = Primitive("double", twice="number", once="number")
>>> _ = double.computes("twice")(lambda scene, once: 2 * once)
>>> _ = double.computes("once")(lambda scene, twice: twice // 2)
>>> x, y = Var("x"), Var("y")
>>> program = Program([("double", x, y), ("double", 12, x)], Ontology([double]))
>>> [(solution[x], solution[y]) for solution in program.solutions(None)]
[(6, 3)]

Only the second predicate has a bound argument, so it runs first, and both run backwards. This is
the evaluation of IRL (Van den Broeck 2008; Spranger et al. 2012), with its order fixed in advance.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

from fcg.logic import Predicate, Term, Text, Var, show
from irl.ontology import Ontology
from irl.primitive import Primitive, Procedure

Solution: TypeAlias = dict[Var, Any]
_Values: TypeAlias = dict[Term, Any]  # of the variables and of the constant arguments
_Step: TypeAlias = tuple[Procedure, Sequence[Term]]


class ProgramError(ValueError):
    """A network names an unknown primitive or entity, has unfit types, or cannot be answered."""


class Program:
    """`given` names variables whose values will be supplied with each evaluation."""

    def __init__(
        self, network: Iterable[Predicate], ontology: Ontology, given: Iterable[Var] = ()
    ) -> None:
        self.network = tuple(network)
        self.ontology = ontology
        self.types: dict[Term, str] = {}  # the most specific type of each argument
        self._values: _Values = {}  # of bind statements and constant arguments
        self._steps: list[_Step] = []
        self._narrowed: dict[Term, None] = {}  # variables whose type `_check_types` must test
        self._consistent = True  # no two bind statements disagree
        pending = []
        for predicate in self.network:
            if predicate[0] == "bind":
                self._bind(predicate)
            else:
                pending.append(predicate)
        self._constants: list[Term] = []
        self.complete = self._schedule([*map(self._primitive, pending)], given)

    def _bind(self, predicate: Predicate) -> None:
        if len(predicate) != 4 or type(predicate[2]) is not Var:
            raise ProgramError(f"expected (bind TYPE ?VARIABLE ENTITY), found {show(predicate)}")
        kind, variable, name = str(predicate[1]), predicate[2], predicate[3]
        value = self._constant(name, kind, predicate)
        if variable in self._values:
            self._consistent &= self._values[variable] == value
            self._declare(variable, kind, predicate)
        else:
            self._values[variable], self.types[variable] = value, kind

    def _constant(self, name: Term, kind: str, predicate: Predicate) -> Any:
        entity = self.ontology.entities.get(name)
        if entity is None:
            if isinstance(name, int | float | Text):
                return name.value if isinstance(name, Text) else name
            raise ProgramError(f"there is no entity {show(name)}, in {show(predicate)}")
        if entity.type != kind and not self.ontology.is_a(entity.type, kind):
            raise ProgramError(
                f"{show(name)} is a {entity.type}, not a {kind}, in {show(predicate)}"
            )
        return entity.value

    def _primitive(self, predicate: Predicate) -> tuple[Primitive, Sequence[Term]]:
        primitive = (
            self.ontology.primitives.get(name) if type(name := predicate[0]) is str else None
        )
        if primitive is None:
            raise ProgramError(f"there is no primitive {show(predicate[0])}, in {show(predicate)}")
        if len(predicate) - 1 != len(primitive.types):
            expected = show((primitive.name, *primitive.arguments))
            raise ProgramError(f"expected {expected}, found {show(predicate)}")
        types, arguments = self.types, predicate[1:]
        for i, kind in enumerate(primitive.types):
            if type(argument := arguments[i]) is not Var:
                if argument not in self._values:
                    self._constants.append(argument)
                self._values[argument] = self._constant(argument, kind, predicate)
            elif types.setdefault(argument, kind) != kind:
                self._declare(argument, kind, predicate)
        return primitive, arguments

    def _declare(self, variable: Var, kind: str, predicate: Predicate) -> None:
        """Notes a further type of a variable. One of the two must be a subtype of the other."""
        known = self.types.setdefault(variable, kind)
        if known == kind:
            return
        if not self.ontology.is_a(known, kind):
            if not self.ontology.is_a(kind, known):
                raise ProgramError(f"{variable} is a {known}, not a {kind}, in {show(predicate)}")
            self.types[variable] = kind
        elif variable in self._values:
            return
        self._narrowed[variable] = None

    def _schedule(
        self, pending: list[tuple[Primitive, Sequence[Term]]], given: Iterable[Var]
    ) -> bool:
        """Orders the primitives, branching as late as possible. False if some can never run."""
        bound, narrowed = {*self._values, *given}, self._narrowed
        while pending:
            if narrowed:
                self._check_types(bound)
            waiting = []
            branching: tuple[Procedure, Any] | None = None
            for item in pending:
                primitive, arguments = item
                mask, bit = 0, 1
                for argument in arguments:
                    if argument in bound:
                        mask |= bit
                    bit += bit
                procedure = primitive.by_bound[mask]
                if procedure is None:
                    waiting.append(item)
                elif procedure.branches or (narrowed and self._unchecked(arguments, bound)):
                    waiting.append(item)
                    if not branching or len(procedure.outputs) < len(branching[0].outputs):
                        branching = procedure, item
                else:
                    self._steps.append((procedure, arguments))
                    bound.update(arguments)
            if len(waiting) == len(pending):
                if not branching:
                    return False
                self._steps.append((branching[0], branching[1][1]))
                bound.update(branching[1][1])
                waiting.remove(branching[1])
            pending = waiting[::-1]  # a network listed from its target backwards takes two passes
        if narrowed:
            self._check_types(bound)
        return True

    def _unchecked(self, arguments: Sequence[Term], bound: set[Term]) -> bool:
        return any(a in self._narrowed and a in bound for a in arguments)

    def _check_types(self, bound: set[Term]) -> None:
        """A value made as a general type is tested before a narrower argument receives it."""
        for variable in [v for v in self._narrowed if v in bound]:
            del self._narrowed[variable]
            if self.ontology.entities_of(self.types[variable]):
                test = partial(_admits, self.ontology, self.types[variable])
                self._steps.append((Procedure(test, (0,), (), False), (variable,)))

    @cached_property
    def target(self) -> Var | None:
        """The one variable that occurs just once, and as an output."""
        outputs: list[Term] = []
        used: set[Term] = set()
        for predicate in self.network:
            outputs += predicate[2:3] if predicate[0] == "bind" else predicate[1:2]
            used.update(predicate[3:] if predicate[0] == "bind" else predicate[2:])
        found = [v for v in outputs if v not in used and type(v) is Var and outputs.count(v) == 1]
        return found[0] if len(found) == 1 else None

    def solutions(self, scene: Any, given: Solution | None = None) -> Iterator[Solution]:
        """Every distinct way to bind all variables in a scene, lazily."""
        if not (self.complete and self._consistent):
            return
        values = self._values.copy()
        if given and any(values.setdefault(v, value) != value for v, value in given.items()):
            return
        stack = [(0, values)]
        while stack:
            done, values = stack.pop()
            for (function, inputs, outputs, branches), arguments in self._steps[done:]:
                done += 1
                # The usual numbers of inputs are spelled out, since unpacking a list is slow.
                if len(inputs) == 2:
                    result = function(
                        scene, values[arguments[inputs[0]]], values[arguments[inputs[1]]]
                    )
                elif len(inputs) == 1:
                    result = function(scene, values[arguments[inputs[0]]])
                else:
                    result = function(scene, *[values[arguments[i]] for i in inputs])
                if branches:
                    found = [(done, b) for b in _branches(result, values, arguments, outputs)]
                    stack += reversed(found)
                    break
                if result is None:
                    break
                if len(outputs) == 1 and (output := arguments[outputs[0]]) not in values:
                    values[output] = result
                elif not _accept(result, values, arguments, outputs):
                    break
            else:
                for constant in self._constants:
                    del values[constant]
                yield values  # type: ignore[misc]  # only variables are left

    def answers(self, scene: Any) -> list[Any]:
        """The distinct values that the target takes. For a network without one, use `solutions`."""
        if (target := self.target) is None:
            raise ProgramError(
                "the network has no target: no single variable occurs only as a first argument"
            )
        if not self.complete:
            raise ProgramError("no order of the network's primitives gives each its inputs")
        answers = []
        for solution in self.solutions(scene):
            if solution[target] not in answers:
                answers.append(solution[target])
        return answers


def _admits(ontology: Ontology, kind: str, scene: Any, value: Any) -> bool:
    return ontology.admits(kind, value)


def _accept(
    result: Any, values: _Values, arguments: Sequence[Term], outputs: Sequence[int]
) -> bool:
    """Binds a procedure's outputs. Those that are bound already must agree."""
    if len(outputs) == 1:
        known = values.setdefault(arguments[outputs[0]], result)
        return known is result or bool(known == result)
    if not outputs:
        return bool(result)
    pairs = zip(outputs, result, strict=True)
    return all(values.setdefault(arguments[i], value) == value for i, value in pairs)


def _branches(
    results: Iterable[Any], values: _Values, arguments: Sequence[Term], outputs: Sequence[int]
) -> Iterator[_Values]:
    for result in dict.fromkeys(results):
        branch = values.copy()
        if _accept(result, branch, arguments, outputs):
            yield branch


def evaluate(network: Iterable[Predicate], ontology: Ontology, scene: Any) -> Iterator[Solution]:
    """Every solution of a network in a scene."""
    return Program(network, ontology).solutions(scene)
