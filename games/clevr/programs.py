"""CLEVR's functional programs as semantic networks, in the shape that the `clevr` grammar uses.

A program is a list of steps, each of which names earlier steps as its inputs (Johnson et al. 2017).

>>> network([{"function": "scene", "inputs": []}, {"function": "count", "inputs": [0]}])
((scene ?scene-1) (bind shape ?shape-1 thing)
 (filter ?set-1 ?scene-1 ?shape-1) (count ?answer-1 ?set-1))
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from fcg import InputError
from fcg.logic import Network, Term, Var, fresh, tidy
from games.clevr.scene import ANY_SHAPE, ATTRIBUTES

# From the scene outwards, which is the reverse of the order of the words.
FILTER_ORDER = ("shape", "material", "color", "size")
MAX_STEPS = 200


def network(program: Sequence[Mapping[str, Any]]) -> Network:
    """The meaning of a program. Each noun phrase has a filter on its noun, if only on "thing"."""
    try:
        translation = _Translation(program)
        translation.value(len(program) - 1)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"this is not a CLEVR program: {error!r}") from None
    return tidy(translation.predicates, {})


class _Translation:
    def __init__(self, program: Sequence[Mapping[str, Any]]) -> None:
        self.program = program
        self.predicates: list[Term] = []
        self.steps = 0

    def step(self, index: int) -> tuple[str, Sequence[int], Sequence[str]]:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise ValueError("it is circular, or far too long")
        if index < 0:
            raise IndexError(f"there is no step {index}")
        step = self.program[index]
        values = step.get("value_inputs") or step.get("side_inputs") or ()
        return step.get("function") or step["type"], step["inputs"], values

    def add(self, name: str, result: str, *arguments: Var) -> Var:
        self.predicates.append((name, variable := fresh(result), *arguments))
        return variable

    def bind(self, kind: str, entity: str) -> Var:
        if type(entity) is not str:
            raise TypeError(f"a {kind} must be a string")
        self.predicates.append(("bind", kind, variable := fresh(kind), entity))
        return variable

    def described(self, index: int) -> Var:
        """A set that a noun phrase describes: a run of filters on some source."""
        filters = []
        while (step := self.step(index))[0].startswith("filter_"):
            filters.append((step[0].removeprefix("filter_"), step[2][0]))
            index = step[1][0]
        if all(attribute != "shape" for attribute, _ in filters):
            filters.append(("shape", ANY_SHAPE))
        result = self.value(index)
        for attribute, value in sorted(filters, key=lambda f: FILTER_ORDER.index(f[0])):
            result = self.add("filter", "set", result, self.bind(attribute, value))
        return result

    def value(self, index: int) -> Var:
        function, inputs, values = self.step(index)
        name, _, attribute = function.partition("_")
        if function == "scene":
            return self.add("scene", "scene")
        if name == "filter":
            return self.described(index)
        if function in ("unique", "count", "exist"):
            return self.add(
                function, "object" if function == "unique" else "answer", self.described(inputs[0])
            )
        if function == "union":
            return self.add(function, "set", *map(self.described, inputs))
        if function == "intersect":  # CLEVR lists the conjunct that is said last first
            return self.add(function, "set", *map(self.value, reversed(inputs)))
        if function == "relate":
            return self.add(
                function, "set", self.value(inputs[0]), self.bind("relation", values[0])
            )
        if attribute not in ATTRIBUTES:
            return self.add(function.replace("_", "-"), "answer", *map(self.value, inputs))
        asked = self.bind("attribute", attribute)
        if name == "equal":
            objects = [self.value(self.step(i)[1][0]) for i in inputs]
            return self.add(
                name, "answer", *(self.add("query", "value", o, asked) for o in objects)
            )
        return self.add(name, "set" if name == "same" else "answer", self.value(inputs[0]), asked)
